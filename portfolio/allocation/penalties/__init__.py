"""Penalties on the size of positions, with the strength fixed, chosen on held-out days or set by a count."""

from portfolio.allocation.penalties.held_out import held_out_strength
from portfolio.allocation.penalties.holdings import limit_holdings
from portfolio.allocation.penalties.path import PenaltyPath, penalty_ladder
from portfolio.allocation.result import Record
from portfolio.allocation.settings import AllocationSettings, Penalty
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.problem import Problem
from portfolio.allocation.universe import Universe
from portfolio.units import Vector


def solve_penalised(
    problem: Problem, settings: AllocationSettings, universe: Universe, warm: Vector | None, record: Record
) -> Vector:
    """Writes the strength to `record`; one that is there already stands in for a held-out choice."""
    penalty = settings.penalty or Penalty(name="lq")
    if penalty.name == "l1" and settings.mandate == "long_only" and settings.net_band is None:
        record.notes.append("Penalty l1 does nothing under long_only, where the sizes of positions sum to 1.")
        return solve(problem, warm, record)
    path = PenaltyPath(problem, penalty, record, warm)
    if settings.max_holdings:
        weakest = 0.0 if penalty.strength == "auto" else penalty.strength
        return limit_holdings(path, settings.max_holdings, weakest, record)
    if penalty.strength != "auto":
        record.penalty_strength = penalty.strength
        return path.at(penalty.strength)
    strength = record.penalty_strength
    if strength is None:
        strength = held_out_strength(problem, penalty, universe, record)
    # The whole window can empty a market-neutral portfolio at a strength that its first part did not.
    while not (weights := path.at(strength)).any() and strength > 0:
        strength = strength / 2 if strength > penalty_ladder(penalty.name)[0] else 0.0
    record.penalty_strength = strength
    return weights
