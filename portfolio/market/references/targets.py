"""The weights that the objective `fixed` holds. What they leave of 1 is cash."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from portfolio.errors import InputError
from portfolio.market.references.weights import DatedWeights
from portfolio.validation import suggest

# Six weights of 0.167 still mean a whole portfolio.
ROUNDING = 0.0025


def is_cash(name: str) -> bool:
    return name.upper() == "CASH"


@dataclass(frozen=True, eq=False)
class TargetWeights(DatedWeights):
    """An entry CASH states the cash, unless the prices have a ticker of that name."""

    description = (
        "For the objective `fixed`, the target weights as fractions by ticker, or a file of "
        "them, which may be dated. See docs/fixed-weights.md."
    )
    is_strict = True

    def to_buy(self, priced: Callable[[], Collection[str]]) -> list[str]:
        """The tickers that ever have a weight."""
        named = (
            name
            for name, used in zip(self.tickers, np.count_nonzero(self._weights, axis=0), strict=False)
            if used
        )
        return [name for name in named if not is_cash(name) or name in priced()]

    def check_names(self, tickers: Collection[str]) -> None:
        for name in sorted(set(self.to_buy(lambda: tickers)).difference(tickers)):
            raise InputError(f"{self.key}: there are no prices for '{name}'. {suggest(name, tickers)}")

    def check_sizes(self, universe: Collection[str], most_net: float, *, long_only: bool) -> None:
        """Limits bend weights that break them, but these breaches can only be slips."""
        names, weights = self.tickers, self._weights[:-1, :-1]
        cash = np.array([is_cash(name) and name not in universe for name in names])
        for name in sorted(set(self.to_buy(lambda: universe)).difference(universe)):
            raise InputError(f"{self.key}: '{name}' is not among `tickers`. Add it, or leave `tickers` out.")
        for row, column in np.argwhere((weights < 0) & ~cash) if long_only else ():
            raise self._fault(
                row,
                f"{names[column]} has {weights[row, column]:g}, and the mandate is long_only. "
                'Set mandate = "long_short" to sell short.',
            )
        totals, nets = weights.sum(axis=1), weights @ ~cash
        states_cash = ~np.isnan(self._standing[:-1, :-1][:, cash]).all(axis=1)
        for row in np.flatnonzero(states_cash & (np.abs(totals - 1) > ROUNDING)):
            raise self._fault(row, f"with CASH they must add up to 1, not {totals[row]:g}.")
        for row in np.flatnonzero(nets > most_net + ROUNDING):
            raise self._fault(
                row,
                f"they add up to {nets[row]:g}, which is more than {most_net:g}. Give fractions, such as 0.6 "
                f"for 60%. To borrow the rest, set net_band = [1, {nets[row]:g}].",
            )

    @cached_property
    def changes(self) -> Any:
        """The dates whose weights differ from those before them."""
        weights = self._weights[:-1]
        return self._stamps[1:][(weights[1:] != weights[:-1]).any(axis=1)]

    def stated_on(self, day: pd.Timestamp) -> dict[str, float]:
        weights = self._weights[self.row_on(day)].tolist()
        return {name: round(each, 12) for name, each in zip(self.tickers, weights, strict=False) if each}

    def _in_force(self) -> pd.DataFrame:
        totals = np.nansum(self.frame.to_numpy(), axis=1)
        rounded_up = (totals > 1 + 1e-12) & (totals <= 1 + ROUNDING)
        return self.frame.div(np.where(rounded_up, totals, 1.0), axis=0) if rounded_up.any() else self.frame

    def _fault(self, row: Any, problem: str) -> InputError:
        when = f" of {self.dates[row]}" if self.dates[row] else ""
        return InputError(f"{self.key}{when}: {problem}")
