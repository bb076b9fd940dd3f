"""The application: it parses what a person asks for, calls `portfolio.service`, and shows the result."""
