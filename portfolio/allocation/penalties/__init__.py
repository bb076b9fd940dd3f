"""Penalties on the size of positions, with the strength fixed, chosen on held-out days or set by a count."""

from portfolio.allocation.penalties.held_out import held_out_strength
from portfolio.allocation.penalties.holdings import limit_holdings
from portfolio.allocation.penalties.path import PenaltyPath, penalty_ladder
from portfolio.allocation.penalties.penalty import Penalty
from portfolio.allocation.result import Record
from portfolio.allocation.solvers.problem import Problem
from portfolio.allocation.universe import Universe
from portfolio.units import Vector


def solve_penalised(
    problem: Problem, penalty: Penalty, universe: Universe, warm: Vector | None, record: Record
) -> Vector:
    """Writes the strength to `record`; one that is there already stands in for a held-out choice."""
    path = PenaltyPath(problem, penalty, record, warm)
    if most := problem.limits.max_holdings:
        weakest = 0.0 if penalty.strength == "auto" else penalty.strength
        return limit_holdings(path, most, weakest, record)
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
