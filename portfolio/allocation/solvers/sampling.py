"""Chooses the few names that best stand in for many, by exchanging those held for others.

Second-order estimates rank every exchange at once, and only the best are solved exactly. So each step meets
all the limits and lowers the objective, and the end is a local optimum.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from portfolio.allocation.limits import SLACK
from portfolio.allocation.result import Record
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.linear import nearest_feasible
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError, Problem
from portfolio.allocation.solvers.tracking import within_tracking
from portfolio.units import Indices, Mask, Matrix, Vector

# Each round of thinning closes this share of the positions.
_THINNING = 0.2
# The search ends when so many of the best single exchanges have failed in a row.
_PATIENCE = 8
_MOST_ROUNDS = 400
# In average variances: a gain that may be only rounding.
_NO_GAIN = 1e-12
_NEAR_CAP = 0.02

# From the weights, how much replacing one name must lower the objective.
Hurdle = Callable[[Vector], float]


def sample(problem: Problem, record: Record, hurdle: Hurdle = lambda _: 0.0) -> Vector:
    """The best weights found with at most `max_holdings` positions. It starts from the names held."""
    limits = problem.limits
    if limits.tracking is None:
        return _Exchanges(problem, record, hurdle).run()

    def optimum(priced: Problem, _start: Vector | None) -> Vector:
        return sample(priced, record)

    weights = sample(replace(problem, limits=replace(limits, tracking=None)), record, hurdle)
    if limits.tracking_excess(weights) <= 0:
        return weights
    # The names change by leaps, so they are settled first. Their weights then take up what room is left.
    weights = within_tracking(problem, optimum, None, near=_NEAR_CAP)
    return solve(replace(problem, limits=limits.closing(weights == 0)), weights, record)


class _Exchanges:
    def __init__(self, problem: Problem, record: Record, hurdle: Hurdle) -> None:
        limits = problem.limits
        self._problem, self._record, self._hurdle = problem, record, hurdle
        self._most = limits.max_holdings or len(limits.current)
        self._compulsory = limits.compulsory
        self._variances = problem.risk.diagonal()
        self._scale = problem.average_variance

    def run(self) -> Vector:
        limits = self._problem.limits
        unlimited = solve(self._problem, None, self._record)
        if np.count_nonzero(unlimited) <= self._most:
            return unlimited
        held = (limits.current != 0) | self._compulsory
        weights = self._among(held, limits.current) if limits.current.any() else None
        for start in (weights, unlimited):
            if start is not None and (thinned := self._thinned(start)) is not None:
                return self._improved(thinned)
        target = limits.current if limits.max_traded < math.inf else unlimited
        nearest = nearest_feasible(limits, target, self._most)
        if nearest is None:
            raise NoFeasibleWeightsError(math.inf)
        return self._improved(self._solve(nearest != 0, nearest))

    def _solve(self, names: Mask, start: Vector) -> Vector:
        return solve(replace(self._problem, limits=self._problem.limits.closing(~names)), start, self._record)

    def _among(self, names: Mask, start: Vector) -> Vector | None:
        try:
            return self._solve(names, start)
        except NoFeasibleWeightsError:
            return None

    def _thinned(self, weights: Vector) -> Vector | None:
        """Closes the positions with the least risk, and lets the rest make up for them, by rounds."""
        needed, share = self._compulsory.copy(), _THINNING
        while (count := np.count_nonzero(weights)) > self._most:
            spare = np.flatnonzero((weights != 0) & ~needed)
            if np.count_nonzero(needed) > self._most or not len(spare):
                return None
            # Even a riskless position is as hard to replace as a typical one of a tenth its size.
            sizes = weights[spare] ** 2 * np.maximum(self._variances[spare] / self._scale, 0.01)
            closing = spare[_ascending(sizes)[: min(math.ceil(share * count), count - self._most)]]
            names = weights != 0
            names[closing] = False
            if (fewer := self._among(names, weights)) is not None:
                weights, share = fewer, min(2 * share, _THINNING)
            elif len(closing) == 1:
                needed[closing] = True
            else:
                share = len(closing) // 2 / count * (1 - SLACK)
        return weights

    def _improved(self, weights: Vector) -> Vector:
        """Makes several exchanges at once for as long as that works."""
        value, batch = self._problem.value(weights), 1
        for _ in range(_MOST_ROUNDS):
            hurdle, failures = self._hurdle(weights), 0
            gains, held = self._gains(weights, hurdle)
            while moves := _best_moves(gains, batch, self._most - len(held)):
                rows, entering = np.array(moves).T
                leaving = held[rows[rows < len(held)]]
                names = weights != 0
                names[leaving], names[entering] = False, True
                trial = self._among(names, weights)
                enough = value - hurdle * len(leaving) - _NO_GAIN * self._scale
                if trial is not None and (reached := self._problem.value(trial)) < enough:
                    weights, value, batch = trial, reached, len(moves) + 1 + len(moves) // 2
                    break
                if len(moves) == 1:
                    gains[moves[0]], failures = 0.0, failures + 1
                    if failures == _PATIENCE:
                        return weights
                batch = max(len(moves) // 2, 1)
            else:
                break
        return weights

    def _gains(self, weights: Vector, hurdle: float) -> tuple[Matrix, Indices]:
        """What buying each column's asset in place of each row's position would gain, and those positions.

        The last row sells nothing. The limits that bind are taken to go on binding.
        """
        problem, limits, scale = self._problem, self._problem.limits, self._scale
        held = np.flatnonzero(weights)
        exposures = limits.rows @ weights
        rows = limits.rows[np.minimum(exposures - limits.row_low, limits.row_high - exposures) < SLACK]
        count = len(held)
        sides = np.vstack([problem.risk.rows(held) / scale, rows])
        system = np.zeros((len(sides), len(sides)))
        system[:, :count], system[:count, count:] = sides[:, held], rows[:, held].T
        # The rows may repeat each other among so few names, and an asset may be riskless.
        system[np.diag_indices(len(sides))] += np.where(np.arange(len(sides)) < count, 1e-9, -1e-9)
        inverse = np.linalg.inv(system)
        responses = inverse @ sides
        curvatures = np.maximum(self._variances / scale - np.vecdot(sides.T, responses.T), 1e-9)

        slopes = (problem.risk.times(weights) + problem.linear) / scale
        inside = held[(limits.lower < weights)[held] & (weights < limits.upper)[held]]
        trades = weights - limits.current
        if np.abs(trades).sum() > limits.max_traded - SLACK:
            # A cap on turnover that binds acts as a cost, at the rate that the trades made gain by it.
            inside = inside[trades[inside] != 0]
            prices = np.linalg.lstsq(np.vstack([rows, np.sign(trades)])[:, inside].T, slopes[inside])[0]
            problem = replace(problem, trading_cost=np.maximum(problem.trading_cost, -prices[-1] * scale))
            slopes -= prices[:-1] @ rows
        else:
            slopes -= np.linalg.lstsq(rows[:, inside].T, slopes[inside])[0] @ rows
        bought = limits.clip(-slopes / curvatures) * (weights == 0)
        entry = -bought * (slopes + curvatures * bought / 2)

        left = weights[held, None] - responses[:count] * bought
        freedom = np.maximum(inverse.diagonal()[:count, None], 0) + responses[:count] ** 2 / curvatures
        exits = left**2 / (2 * np.maximum(freedom, 1e-12))
        exits[self._compulsory[held]] = np.inf
        costs = partial(_costs_of_moving, problem, weights)
        exits += (costs(0 * weights)[held, None] + hurdle) / scale
        entry = np.where(bought != 0, entry - costs(bought) / scale, -np.inf)
        return entry - np.vstack([exits, np.zeros(len(weights))]), held


def _costs_of_moving(problem: Problem, weights: Vector, moved: Vector) -> Vector:
    return problem.costs_by_asset(moved) - problem.costs_by_asset(weights)


def _best_moves(gains: Matrix, most: int, room: int) -> list[tuple[int, int]]:
    """Rows and columns of the greatest gains, no two with the same asset. Spare room is filled first."""
    last = len(gains) - 1
    if room > 0 and gains[last].max() > _NO_GAIN:
        best = _ascending(-np.maximum(gains[last], 0))[: min(most, room)]
        return [(last, column) for column in best.tolist() if gains[last, column] > _NO_GAIN]
    moves: list[tuple[int, int]] = []
    taken = np.zeros(gains.shape[1], bool)
    tops = np.maximum(gains[:last].max(axis=1, initial=0.0), 0)
    for row in _ascending(-tops)[: min(most, np.count_nonzero(tops > _NO_GAIN))].tolist():
        column = int(_ascending(-np.where(taken, 0.0, np.maximum(gains[row], 0)))[0])
        if gains[row, column] > _NO_GAIN and not taken[column]:
            moves.append((row, column))
            taken[column] = True
    return moves


def _ascending(scores: Vector) -> Indices:
    """Rounding must not break a tie, or the job and a backtest could choose differently."""
    return np.argsort((scores / (np.abs(scores).max(initial=0.0) or 1.0)).round(7), kind="stable")
