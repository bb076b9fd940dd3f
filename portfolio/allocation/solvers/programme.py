"""A linear programme over the limits, in one HiGHS model that grows until it holds all that matters.

A tail's risk depends on few days, and its optimum holds few assets. So the model starts with those that a
guess points to. After each solve it gains the days that lose more than it knows of, the tangents of curves
that are passed and of impact that is underpaid, and the pieces whose price is wrong. When there are none, the
answer is that of the whole.
"""

import math
from typing import Any

import numpy as np

from portfolio.allocation.limits import Band
from portfolio.allocation.solvers.pieces import Pieces
from portfolio.allocation.solvers.problem import Problem
from portfolio.allocation.tails import Tail
from portfolio.errors import SolverError
from portfolio.units import Indices, Matrix, Vector

_TOLERANCE = 1e-10
_DUST = 1e-11
# Above the tolerance, within which HiGHS would pass the same tangent again.
_UNPAID = 3e-10
_FIRST_PIECES, _FEWEST_ENTERING = 40, 15
_FIRST_DAYS, _DAYS_A_ROUND = 1.5, 0.6
_MOST_ROUNDS = 5000
# A weight this large has no bound. It keeps the model bounded until it has the rows that would.
_ENDLESS = 1e5
_LARGEST_WEIGHT = 100.0
_MOST_NODES = 100
_OPTIONS: dict[str, Any] = {
    "output_flag": False,
    "presolve": "off",
    "simplex_scale_strategy": 0,
    "simplex_dual_edge_weight_strategy": 1,
    "primal_feasibility_tolerance": _TOLERANCE,
    "dual_feasibility_tolerance": _TOLERANCE,
    "small_matrix_value": 1e-12,
    "mip_max_nodes": _MOST_NODES,
    "mip_rel_gap": 0.05,
}
# Tangents that are nearly parallel can stall the quick settings.
_RESCUES: tuple[dict[str, Any], ...] = (
    {"simplex_scale_strategy": 2, "dual_feasibility_tolerance": 1e-8},
    {"solver": "ipm", "primal_feasibility_tolerance": 1e-9},
)
_NONE: Indices = np.zeros(0, int)


class UnboundedError(SolverError):
    """The objective falls without end as leverage grows."""


class Programme:
    """Minimises the problem's returns and costs, plus the risk of `tail`. Its own `risk` is not read.

    A column is a piece's move away from the resting weights. The first rows are those of `Pieces`. Each later
    one is a vector over the assets, or a tangent of one asset's impact.
    """

    def __init__(self, problem: Problem, tail: Tail | None = None) -> None:
        import highspy

        limits = self._limits = problem.limits
        pieces = self._pieces = Pieces(problem)
        self._tail, self._status = tail, highspy.HighsModelStatus
        held_back = problem.charges_trades or limits.max_traded < math.inf
        self._rest = limits.clip(limits.current * held_back)
        position = self._rest[pieces.asset].clip(pieces.start, pieces.end)
        self._low, self._high = pieces.start - position, pieces.end - position
        cost = np.broadcast_to(problem.linear, len(self._rest))[pieces.asset] + pieces.slope
        self._unit = (np.abs(cost).max(initial=0.0) if tail is None else tail.typical_loss) or 1.0
        self._cost = cost / self._unit
        self._absent = self._low < self._high
        self._rows: Matrix = np.zeros((0, len(self._rest)))
        self._pieces_in, self._their_columns = _NONE, _NONE
        self._their_rows = np.arange(len(pieces.low))
        self._column_of_day: dict[int, int] = {}
        self._spans: set[tuple[int, int]] = set()
        self._model: Any = highspy.Highs()
        self._set(_OPTIONS)
        exposures = pieces.exposures(self._rest)
        self._add_to_model(
            pieces.low - exposures, pieces.high - exposures, np.zeros((len(exposures), 0)), _NONE
        )
        # The tail's threshold. Without a tail it stands idle, so that the model is never empty.
        self._add_columns(np.array([float(tail is not None)]), -math.inf, math.inf)
        self._impact = None if problem.impact is None else problem.impact / self._unit
        if self._impact is not None:
            self._impact_columns = self._add_columns(np.ones(len(self._rest)), 0.0, math.inf)

    def solve(self) -> Vector | None:
        """None if the limits conflict."""
        if np.count_nonzero(self._limits.lower > self._limits.upper):
            return None
        if self._tail is None:
            self._add_pieces(np.flatnonzero(self._absent))
        else:
            self._start_from_a_guess(self._tail)
        return self._grow()

    def solve_holding_at_most(self, most: int) -> Vector | None:
        """Within 5% of the best, or the best that a short search finds."""
        if self.solve() is None:
            return None
        from scipy import sparse

        limits, size = self._limits, len(self._rest)
        held = self._add_columns(np.zeros(size), 0.0, 1.0)
        self._model.setOptionValue("presolve", "on")
        self._model.changeColsIntegrality(size, held, np.ones(size, np.uint8))
        moves = sparse.eye_array(size, format="csc")[:, self._pieces.asset[self._pieces_in]]
        reach = min(limits.max_gross, _LARGEST_WEIGHT)
        for sign, bound in ((1, limits.upper), (-1, -limits.lower)):
            links = sparse.hstack([sign * moves, sparse.diags_array(-bound.clip(0, reach))], format="csr")
            columns = np.concatenate([self._their_columns, held])[links.indices]
            ends = np.full(size, -math.inf), -sign * self._rest
            self._model.addRows(size, *ends, links.nnz, links.indptr[:-1], columns, links.data)
        self._model.addRow(-math.inf, most, size, held, np.ones(size))
        weights = self._grow()
        return (
            None if weights is None else weights * (np.array(self._model.getSolution().col_value)[held] > 0.5)
        )

    def _grow(self) -> Vector | None:
        model, status, reined_in = self._model, self._status, False
        for rounds in range(_MOST_ROUNDS):
            outcome, solution = self._run(), model.getSolution()
            if outcome in (status.kUnbounded, status.kUnboundedOrInfeasible) and not reined_in:
                reined_in = True
                self._rein_in()
            elif outcome == status.kInfeasible:
                if not self._absent.any():
                    return None
                self._add_pieces(np.flatnonzero(self._absent))
            elif outcome == status.kOptimal or (outcome == status.kSolutionLimit and solution.value_valid):
                values = np.array(solution.col_value)
                weights = self._weights(values)
                entering = self._mispriced(np.array(solution.row_dual)) if self._absent.any() else _NONE
                days = self._add_unknown_days(weights, values)
                tangents = self._limits.tangents(weights, rounds)
                underpaid = self._underpaid(weights, values)
                if not (len(entering) or days or tangents or len(underpaid)):
                    if reined_in and np.abs(weights).max() > _ENDLESS / 2:
                        raise UnboundedError("The objective has no least value. Set max_gross.")
                    return weights
                self._add_tangents(tangents)
                self._add_pieces(entering)
                self._charge_impact(underpaid, weights)
            else:
                break
        raise SolverError(f"HiGHS could not solve the limits: {model.modelStatusToString(outcome)}.")

    def _run(self) -> Any:
        model = self._model
        model.run()
        for options in _RESCUES:
            if model.getModelStatus() not in (
                self._status.kUnknown,
                self._status.kSolveError,
                self._status.kNotset,
            ):
                break
            model.clearSolver()
            self._set(options)
            model.run()
        return model.getModelStatus()

    def _set(self, options: dict[str, Any]) -> None:
        for option, value in options.items():
            self._model.setOptionValue(option, value)

    def _start_from_a_guess(self, tail: Tail) -> None:
        """From the weights held, never from an earlier solve, so that a tie always falls the same way."""
        limits, assets = self._limits, self._pieces.asset
        held = bool(limits.current.any())
        guess = limits.current if held else np.full(len(self._rest), 1 / len(self._rest))
        promise = -tail.at(guess)[1][assets] / self._unit - self._cost
        away = (limits.current - self._rest)[assets]
        wanted = np.where(away > 0, self._high > 0, (away < 0) & (self._low < 0))
        order = np.argsort(
            np.where(wanted, -np.inf, np.where(self._high > 0, -promise, np.inf)), kind="stable"
        )
        to_fill = 2 * (limits.net.low - self._rest.sum())
        filling = int(np.cumsum(self._high[order]).searchsorted(to_fill))
        first = order[: max(_FIRST_PIECES, filling, np.count_nonzero(wanted) + _FEWEST_ENTERING)]
        self._add_pieces(first[self._absent[first]])
        if not held:
            guess = np.bincount(assets[first], minlength=len(guess)).astype(float)
        losses, origins = tail.losses(guess)
        days = np.argsort(-losses, kind="stable")[: math.ceil(_FIRST_DAYS * tail.days) + 5]
        self._add_days(days, origins[days])

    def _weights(self, values: Vector) -> Vector:
        moves = np.bincount(self._pieces.asset[self._pieces_in], values[self._their_columns], len(self._rest))
        weights, limits = self._rest + moves, self._limits
        for point in (limits.current, limits.lower, limits.upper, 0.0):
            weights = np.where(np.abs(weights - point) < _DUST, point, weights)
        return limits.clip(weights)

    def _mispriced(self, duals: Vector) -> Indices:
        pieces, first, duals = self._pieces, len(self._pieces.low), duals[self._their_rows]
        prices = self._cost - duals[:first] @ pieces.loadings - (duals[first:] @ self._rows)[pieces.asset]
        gains = np.maximum(-prices * (self._high > 0), prices * (self._low < 0)) * self._absent
        entering = np.flatnonzero(gains > _TOLERANCE)
        return _largest(entering, gains, max(_FEWEST_ENTERING, len(self._pieces_in) // 3))

    def _add_unknown_days(self, weights: Vector, values: Vector) -> int:
        if self._tail is None:
            return 0
        losses, origins = self._tail.losses(weights)
        unknown = losses / self._unit - values[0]
        unknown[list(self._column_of_day)] -= values[list(self._column_of_day.values())]
        days = np.flatnonzero(unknown > _TOLERANCE)
        days = days[
            [span not in self._spans for span in zip(origins[days].tolist(), days.tolist(), strict=True)]
        ]
        days = _largest(
            days, unknown, max(math.ceil(_DAYS_A_ROUND * self._tail.days), len(self._spans) // 4, 10)
        )
        if len(days):
            self._add_days(days, origins[days])
        return len(days)

    def _add_days(self, days: Indices, origins: Indices) -> None:
        """A day's loss is at most the threshold plus that day's excess, which has a column of its own."""
        assert self._tail is not None
        self._spans.update(zip(origins.tolist(), days.tolist(), strict=True))
        new = [day for day in days.tolist() if day not in self._column_of_day]
        columns = self._add_columns(np.full(len(new), 1 / self._tail.days), 0.0, math.inf)
        self._column_of_day.update(zip(new, columns.tolist(), strict=True))
        own = np.array([(0, self._column_of_day[day]) for day in days.tolist()], int)
        self._add_rows(self._tail.loadings(days, origins) / self._unit, 0.0, own)

    def _underpaid(self, weights: Vector, values: Vector) -> Indices:
        """The assets whose trades have more impact than the model has charged."""
        if self._impact is None:
            return _NONE
        due = self._impact * np.abs(weights - self._limits.current) ** 1.5
        return np.flatnonzero(due - values[self._impact_columns] > _UNPAID * np.maximum(due, 1.0))

    def _charge_impact(self, assets: Indices, weights: Vector) -> None:
        """At least its tangent at these weights. Such a row is sparse, so every piece in it must be there."""
        if self._impact is None or not len(assets):
            return
        from scipy import sparse

        self._add_pieces(np.flatnonzero(self._absent & np.isin(self._pieces.asset, assets)))
        trades = (weights - self._limits.current)[assets]
        slopes = 1.5 * self._impact[assets] * np.sign(trades) * np.sqrt(np.abs(trades))
        ceilings = slopes * (trades / 3 + (self._limits.current - self._rest)[assets])
        moves = sparse.csr_array((slopes, assets, np.arange(len(assets) + 1)), (len(assets), len(weights)))
        rows = sparse.hstack(
            [moves[:, self._pieces.asset[self._pieces_in]], -sparse.eye_array(len(assets))], format="csr"
        )
        columns = np.concatenate([self._their_columns, self._impact_columns[assets]])[rows.indices]
        floors = np.full(len(assets), -math.inf)
        self._model.addRows(len(assets), floors, ceilings, rows.nnz, rows.indptr[:-1], columns, rows.data)

    def _add_tangents(self, tangents: list[Band]) -> None:
        if tangents:
            rows, ceilings = (
                np.array([band.loadings for band in tangents]),
                np.array([band.high for band in tangents]),
            )
            self._add_rows(rows, ceilings, np.zeros((len(rows), 0), int))

    def _add_rows(self, rows: Matrix, ceilings: Vector | float, relieved_by: Indices) -> None:
        """rows · w, less the columns that each is `relieved_by`, is at most its ceiling."""
        self._rows = np.concatenate([self._rows, rows])
        self._their_rows = np.concatenate([self._their_rows, self._model.getNumRow() + np.arange(len(rows))])
        entries = np.hstack(
            [rows.take(self._pieces.asset[self._pieces_in], axis=1), -np.ones(relieved_by.shape)]
        )
        columns = np.hstack([np.tile(self._their_columns, (len(rows), 1)), relieved_by])
        self._add_to_model(np.full(len(rows), -math.inf), ceilings - rows @ self._rest, entries, columns)

    def _add_to_model(self, low: Vector, high: Vector, entries: Matrix, columns: Indices) -> None:
        self._model.addRows(len(low), low, high, *_packed(entries, columns))

    def _add_pieces(self, which: Indices) -> None:
        if not len(which):
            return
        entries = np.concatenate(
            [self._pieces.loadings[:, which], self._rows[:, self._pieces.asset[which]]]
        ).T
        columns = self._add_columns(self._cost[which], self._low[which], self._high[which], entries)
        self._absent[which] = False
        self._pieces_in = np.concatenate([self._pieces_in, which])
        self._their_columns = np.concatenate([self._their_columns, columns])

    def _add_columns(
        self, costs: Vector, low: Vector | float, high: Vector | float, entries: Matrix | None = None
    ) -> Indices:
        count, first = len(costs), self._model.getNumCol()
        entries = np.zeros((count, 0)) if entries is None else entries
        rows = np.tile(self._their_rows[: entries.shape[1]], (count, 1))
        self._model.addCols(count, costs, np.full(count, low), np.full(count, high), *_packed(entries, rows))
        return np.arange(first, first + count)

    def _rein_in(self) -> None:
        self._low, self._high = np.maximum(self._low, -_ENDLESS), np.minimum(self._high, _ENDLESS)
        ends = self._low[self._pieces_in], self._high[self._pieces_in]
        self._model.changeColsBounds(len(self._pieces_in), self._their_columns, *ends)


def _packed(entries: Matrix, places: Indices) -> tuple[int, Indices, Indices, Vector]:
    """Dense rows as HiGHS takes them. It drops the zeros."""
    return (
        entries.size,
        np.arange(len(entries)) * entries.shape[1],
        places.ravel(),
        entries.ravel(),
    )


def _largest(indices: Indices, values: Vector, most: int) -> Indices:
    return indices if len(indices) <= most else indices[values[indices].argpartition(-most)[-most:]]
