"""Estimators, windows and mandates side by side on the same days."""

from portfolio.evaluation.comparison.plan import Batch, Candidate, Outcome, plan_batches
from portfolio.evaluation.comparison.ranking import Ranking
from portfolio.evaluation.comparison.running import run_batch, run_batches, run_comparison

__all__ = [
    "Batch",
    "Candidate",
    "Outcome",
    "Ranking",
    "plan_batches",
    "run_batch",
    "run_batches",
    "run_comparison",
]
