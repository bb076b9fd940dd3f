"""From the names in a view to the weights that it speaks of."""

import numpy as np

from portfolio.allocation.benchmark import Benchmark
from portfolio.errors import InputError
from portfolio.files.views import Basket, View
from portfolio.units import Mask, Vector
from portfolio.validation import suggest


class Picks:
    """A side of a view has weights that sum to 1: as given, or else in the benchmark's proportions.

    Where the benchmark would leave a name out, they are equal.
    """

    def __init__(self, benchmark: Benchmark) -> None:
        self._market, self._weights = benchmark.view, benchmark.weights
        self._tickers = np.array(self._market.tickers, dtype=object)

    def of(self, view: View) -> tuple[Vector, str | None]:
        """Its weights, or the first name that has no ticker in the day's risk model."""
        members = {name: self._members(name) for name in view.names}
        lacking = next((name for name, mask in members.items() if not mask.any()), None)
        if lacking:
            return np.zeros(len(self._weights)), lacking
        pick = self._side(view.assets, members)
        return (pick - self._side(view.versus, members) if view.versus else pick), None

    def _side(self, basket: Basket, members: dict[str, Mask]) -> Vector:
        held = [self._weights * members[name] for name in basket]
        parts = np.array(
            [each if each.any() else members[name] for each, name in zip(held, basket, strict=True)]
        )
        shares = np.array(list(basket.values())) if isinstance(basket, dict) else np.sum(held, axis=1)
        shares = shares if shares.all() else np.ones(len(shares))
        return shares / shares.sum() @ (parts / parts.sum(axis=1, keepdims=True))

    def _members(self, name: str) -> Mask:
        market = self._market
        is_ticker, group = name in market.all_tickers, market.group_members(name)
        if not is_ticker and group is None:
            hint = (
                "Join names with +."
                if "," in name
                else suggest(name, [*market.all_tickers, *market.group_names])
            )
            raise InputError(f"views: '{name}' is neither a ticker of the portfolio nor a group. {hint}")
        if is_ticker and group is not None and not np.array_equal(group, self._tickers == name):
            raise InputError(f"views: '{name}' is both a ticker and a group. Rename the group.")
        return self._tickers == name if group is None else group
