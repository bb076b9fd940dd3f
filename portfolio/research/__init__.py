"""Backtests, their measures, comparisons and the market's network."""
