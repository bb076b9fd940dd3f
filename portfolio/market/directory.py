"""What the names in a portfolio's keys stand for: a ticker, or a group of one of its groupings."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from portfolio.describing import any_of, table_of, written_as
from portfolio.errors import InputError
from portfolio.files.group_names import group_key
from portfolio.market.places import Places
from portfolio.market.renames import Names
from portfolio.units import Indices, Mask
from portfolio.validation import suggest
from portfolio.wording import either

EVERY_GROUP = "*"
_TICKER = "ticker"
Value = TypeVar("Value")


@dataclass(frozen=True)
class Named:
    """A group, or with no `grouping`, one ticker. Two names for the same thing give equal values."""

    grouping: str | None
    label: str
    tickers: frozenset[str] = field(compare=False)

    def among(self, tickers: Sequence[str]) -> Mask:
        return np.fromiter(map(self.tickers.__contains__, tickers), bool, len(tickers))

    def total(self, by_ticker: Mapping[str, float]) -> float:
        return math.fsum(map(by_ticker.get, self.tickers, repeat(0.0)))

    def __str__(self) -> str:
        return f"{self.grouping or _TICKER}:{self.label}"


@dataclass(frozen=True, eq=False)
class Grouping:
    """One way to sort tickers, such as by sector. `spare_labels` are groups that may have no ticker here."""

    name: str
    by_ticker: Mapping[str, str]
    spare_labels: Collection[str] = ()

    def labels(self, tickers: Sequence[str]) -> list[str | None]:
        return list(map(self.by_ticker.get, tickers))

    def places(self, tickers: Sequence[str]) -> Indices:
        """Where each ticker's group stands among `groups`; -1 if it has none."""
        return self._places.of(tickers)

    @cached_property
    def _places(self) -> Places:
        groups = enumerate(self.groups.values())
        return Places({ticker: place for place, group in groups for ticker in group.tickers})

    @cached_property
    def groups(self) -> dict[str, Named]:
        """By `group_key`, in its order."""
        members = defaultdict[str, set[str]](set, {label: set() for label in self.spare_labels})
        for ticker, label in self.by_ticker.items():
            members[label].add(ticker)
        groups: dict[str, Named] = {}
        for label in sorted(members, key=group_key):
            # Decisions of release 0.1.0 stored a group in all its spellings.
            key = group_key(label)
            others = groups[key].tickers if key in groups else frozenset()
            groups[key] = Named(self.name, label, others.union(members[label]))
        return groups


@dataclass(frozen=True, eq=False)
class Directory:
    """A group is `Japan`, or with its grouping, `country:Japan`. A name that is unknown is an InputError.

    first_leads: a name that the first grouping has means that group, whichever others have it too.
    knows_every_group: without it, an unknown name is a group of the first grouping that has no ticker.
    """

    tickers: Collection[str]
    groupings: tuple[Grouping, ...] = ()
    names: Names = field(default_factory=Names)
    first_leads: bool = False
    knows_every_group: bool = True

    def grouping(self, name: str | None = None) -> Grouping:
        """The first without a `name`."""
        if not self.groupings:
            raise InputError("needs `groups`. Set groups to a file that gives each ticker's group.")
        found = self.groupings[0] if name is None else self._grouping(name)
        if found is None:
            known = [each.name for each in self.groupings]
            raise InputError(f"'{name}' is not a grouping. {suggest(name, known)}")
        return found

    def by_group(
        self, given: Mapping[str, Value], eligible: Collection[str] | None = None
    ) -> dict[Named, tuple[str, Value]]:
        """Each group that `given` has a value for, with a name for messages.

        `sector:*` is a default for the groups of that grouping, or for those with an `eligible` ticker.
        """
        named: dict[Named, tuple[str, Value]] = {}
        defaults: dict[Grouping, tuple[str, Value]] = {}
        for name, value in given.items():
            grouping, entry = self._every_group(name), (name, value)
            other, _ = (
                defaults.setdefault(grouping, entry)
                if grouping
                else named.setdefault(self.group(name), entry)
            )
            if other != name:
                raise InputError(f"'{other}' and '{name}' are one group. Keep one.")
        present = None if eligible is None or not defaults else set(eligible)
        for grouping, (name, value) in defaults.items():
            for group in grouping.groups.values():
                if present is None or not present.isdisjoint(group.tickers):
                    named.setdefault(group, (str(group) if ":" in name else group.label, value))
        return named

    def doubts_about(self, name: str) -> list[str]:
        """A note, if the group `name` was taken from the first grouping though another has it too."""
        found = [] if self._ticker(name) else self._groups_called(name)
        return [
            f"'{name}' is taken as '{found[0]}', not '{other}'. Say which you mean." for other in found[1:]
        ]

    def _every_group(self, name: str) -> Grouping | None:
        """The grouping for which `name` is a default, as `sector:*` is; None for any other name."""
        qualifier, _, label = name.rpartition(":")
        if label.strip() != EVERY_GROUP:
            return None
        if not qualifier and len(self.groupings) > 1:
            choices = either([f"'{each.name}:{EVERY_GROUP}'" for each in self.groupings])
            raise InputError(f"'{name}' could mean several groupings. Write {choices}.")
        return self.grouping(qualifier or None)

    def group(self, name: str) -> Named:
        first, found = self.grouping(), self._groups_called(name)
        if len(found) == 1 or (found and self.first_leads and found[0].grouping == first.name):
            return found[0]
        if found:
            raise _ambiguous(name, found)
        if not self.knows_every_group:
            return Named(first.name, name, frozenset())
        raise self._unknown(name, ())

    def ticker_or_group(self, name: str) -> Named:
        """A ticker may go by an earlier name, and `ticker:GOLD` tells it from a group."""
        qualifier, _, rest = name.partition(":")
        if name not in self._tickers and group_key(qualifier) == _TICKER:
            if (ticker := self._ticker(rest.strip())) is None:
                raise self._unknown(rest.strip(), self.tickers)
            return ticker
        ticker, groups = self._ticker(name), self._groups_called(name)
        if ticker is None:
            if not groups:
                raise self._unknown(name, self.tickers)
            return self.group(name)
        if rivals := [each for each in groups if each.label == name and each.tickers != ticker.tickers]:
            raise _ambiguous(name, [ticker, *rivals])
        return ticker

    def _groups_called(self, name: str) -> list[Named]:
        """Every group that `name` could mean."""
        key = group_key(name)
        qualifier, _, label = key.partition(":")
        qualified = self._grouping(qualifier)
        if qualified is not None and label in qualified.groups:
            return [qualified.groups[label]]
        return [each.groups[key] for each in self.groupings if key in each.groups]

    def _grouping(self, name: str) -> Grouping | None:
        return next((each for each in self.groupings if group_key(each.name) == group_key(name)), None)

    def _ticker(self, name: str) -> Named | None:
        ticker = self.names.current(name)
        return Named(None, ticker, frozenset({ticker})) if ticker in self._tickers else None

    @cached_property
    def _tickers(self) -> frozenset[str]:
        return frozenset(self.tickers)

    def _unknown(self, name: str, tickers: Collection[str]) -> InputError:
        if self._grouping(name):
            return InputError(f"'{name}' is a grouping. Name one of its groups, as '{name}:GROUP'.")
        groups = [group for each in self.groupings for group in each.groups.values()]
        known = {*tickers, *(str(group) if ":" in name else group.label for group in groups)}
        no_groups = "" if self.groupings else " If it is a group, set `groups`."
        return InputError(f"'{name}' is not in the universe. {suggest(name, known)}{no_groups}")


@written_as(lambda flat: table_of(any_of(flat["additionalProperties"], flat)))
def qualified(given: Any) -> Any:
    """A table by name, in which `country.Japan` of TOML, a table within it, becomes `country:Japan`."""
    if not isinstance(given, Mapping | pd.Series):
        return given
    flat: dict[str, Any] = {}
    for name, value in given.items():
        inner = (
            {f"{name}:{label}": each for label, each in value.items()}
            if isinstance(value, Mapping)
            else {str(name): value}
        )
        for twice in inner.keys() & flat.keys():
            raise ValueError(f"'{twice}' is given twice. Keep one.")
        flat |= inner
    return flat


@contextmanager
def names_of(key: str) -> Iterator[None]:
    """Says in which key a name was at fault."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{key}{' ' if str(error).startswith('needs') else ': '}{error}") from None


def _ambiguous(name: str, meanings: Sequence[Named]) -> InputError:
    choices = either([f"'{each}'" for each in meanings])
    return InputError(f"'{name}' has several meanings. Write {choices}.")
