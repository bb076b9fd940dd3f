"""What every limit offers: rows for the solvers, and apart from them, a measure of finished weights."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import ClassVar

import numpy as np

from portfolio.allocation.feature import Feature
from portfolio.allocation.limits import Row
from portfolio.allocation.measure import Measure
from portfolio.allocation.universe import Universe
from portfolio.errors import InputError
from portfolio.market.directory import Directory, Named
from portfolio.units import Vector
from portfolio.validation import suggest


class Constraint(Feature):
    """`measure` must share no arithmetic with `rows`: it is the check on them.

    watched_as: its label in the metric of drifted positions; None if only trades can breach it.
    watches_unheld: prices alone can breach it for a ticker that is not held.
    reads_returns: it looks at the window, so even given weights need a history under it.
    waived_by: the fallback under which a decision may exceed it.
    ticker_keys: its keys that list tickers, or map them to values. They follow a rename.
    """

    watched_as: ClassVar[str | None] = None
    watches_unheld: ClassVar[bool] = False
    reads_returns: ClassVar[bool] = False
    waived_by: ClassVar[str | None] = None
    ticker_keys: ClassVar[tuple[str, ...]] = ()

    @property
    def in_force(self) -> bool:
        """By default, when any key of its own is set."""
        own_keys = type(self).model_fields.keys() - Feature.model_fields.keys()
        values = (getattr(self, key) for key in own_keys)
        return any(
            bool(value) if isinstance(value, Collection | bool) else value is not None for value in values
        )

    def on(self, universe: Universe) -> "Constraint":
        """The constraint for one date, if it must first be worked out."""
        return self

    def rows(self, universe: Universe) -> Iterable[Row]:
        raise NotImplementedError

    def measure(self, universe: Universe, weights: Vector) -> Iterable[Measure]:
        raise NotImplementedError

    def notes(self, universe: Universe) -> Iterable[str]:
        """Sentences on any part of it that cannot apply on this date, which would otherwise go unseen."""
        return ()

    def sizes(self) -> Mapping[str, Iterable[float]]:
        """Its values that are weights or sums of them, by key, so that a percentage can be refused."""
        return {}

    def limited_groups(self, known: Directory) -> Iterable[Named]:
        """The groups that it limits. An eligible ticker needs a group in each of their groupings."""
        return ()

    def check_names(self, known: Directory) -> None:
        self.limited_groups(known)


def unit_of(loadings: Vector) -> float:
    """What to divide a user's loadings by, since the solvers' tolerances suit those near 1."""
    largest = float(np.abs(loadings).max())
    return 1.0 if largest == 0 or 0.1 <= largest <= 10 else largest


def require_known(key: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in sorted(set(names).difference(known)):
        raise InputError(f"{key}: '{name}' is not in the universe. {suggest(name, known)}")


ANY = (-math.inf, math.inf)
