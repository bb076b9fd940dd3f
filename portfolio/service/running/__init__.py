"""The job: which portfolios it covers, its two steps, where they run, and how they end."""
