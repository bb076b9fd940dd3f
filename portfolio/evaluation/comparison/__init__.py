"""Estimators, windows and mandates side by side on the same days."""

from portfolio.evaluation.comparison.plan import Batch, Outcome, Plan, plan_comparison
from portfolio.evaluation.comparison.ranking import Ranking
from portfolio.evaluation.comparison.running import run_batch, run_comparison

__all__ = ["Batch", "Outcome", "Plan", "Ranking", "plan_comparison", "run_batch", "run_comparison"]
