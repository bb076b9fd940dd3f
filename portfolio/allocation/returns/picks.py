"""From the names in a view to the weights that it speaks of."""

import numpy as np

from portfolio.allocation.benchmark import Benchmark
from portfolio.errors import InputError
from portfolio.files.views import Basket, View
from portfolio.market.directory import names_of
from portfolio.units import Mask, Vector


class Picks:
    """A side of a view has weights that sum to 1: as given, or else in the benchmark's proportions.

    Where the benchmark would leave a name out, they are equal.
    """

    def __init__(self, benchmark: Benchmark) -> None:
        self._market, self._weights = benchmark.view, benchmark.weights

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
        with names_of("views"):
            try:
                return self._market.directory.ticker_or_group(name).among(self._market.tickers)
            except InputError as error:
                raise InputError(f"{error} Join names with +." if "," in name else str(error)) from None
