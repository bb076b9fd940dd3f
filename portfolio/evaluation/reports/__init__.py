"""Self-contained HTML reports."""

from portfolio.evaluation.reports.pages import backtest_page, comparison_page, portfolio_page

__all__ = ["backtest_page", "comparison_page", "portfolio_page"]
