"""Stored prices: fetching them, reading them as a market, and ruling on the suspect ones."""
