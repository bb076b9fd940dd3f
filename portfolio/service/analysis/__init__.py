"""Backtests, comparisons, attribution and risk. None of it changes a live portfolio."""
