"""Objectives, estimators, windows and mandates side by side on the same days."""

from portfolio.research.comparison.plan import Batch, Outcome, Plan, plan_comparison
from portfolio.research.comparison.ranking import Ranking
from portfolio.research.comparison.running import run_batch, run_comparison

__all__ = ["Batch", "Outcome", "Plan", "Ranking", "plan_comparison", "run_batch", "run_comparison"]
