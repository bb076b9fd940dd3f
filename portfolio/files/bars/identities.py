"""One column for each instrument, where a code such as PERMNO or ISIN stands beside the ticker.

A listing is one pair of ticker and code, and a column of the panel that comes in.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np

from portfolio.errors import InputError
from portfolio.files.corporate_action import ActionKind, CorporateAction
from portfolio.files.layouts.panel import Panel, disagree
from portfolio.units import Indices, Mask, Matrix

# These codes change with a reverse split or a new domicile. So many of their characters name the issuer.
_ISSUER_LENGTHS = {"ISIN US": 6, "ISIN CA": 6, "ISIN IN": 5, "ISIN": None, "CUSIP ": 6, "SEDOL": None}
_MOST_DAYS_MISSED = 2
_LONGEST_PAUSE = np.timedelta64(35, "D")


def by_identity(panel: Panel) -> tuple[Panel, list[CorporateAction]]:
    """Each instrument under its latest ticker, with its latest code; and its changes of ticker."""
    if not any(panel.identities):
        return panel, []
    if all(panel.tickers) and len(set(panel.tickers)) == len(set(panel.identities)) == len(panel.tickers):
        return panel, []
    listings = _Listings(panel)
    instruments = listings.instruments()
    spells = [listings.spells(members) for members in instruments]
    codes = [
        next(filter(None, (panel.identities[at] for at in members[::-1])), "") for members in instruments
    ]
    names = _names(spells, codes)
    renames = [
        CorporateAction(own[old], panel.days[first].item(), ActionKind.RENAME, into=own[new])
        for own, held in zip(names, spells, strict=True)
        for (old, _, _), (new, first, _) in pairwise(held)
    ]
    tickers = [own[held[-1][0]] for own, held in zip(names, spells, strict=True)]
    shared = {code for code, users in _grouped(enumerate(codes)).items() if len(users) > 1}
    currencies = {
        ticker: panel.currencies[panel.tickers[at]]
        for ticker, members in zip(tickers, instruments, strict=True)
        for at in members
        if panel.tickers[at] in panel.currencies
    }
    joined = replace(
        panel,
        tickers=tickers,
        identities=["" if code in shared else code for code in codes],
        values={role: _joined(matrix, instruments) for role, matrix in panel.values.items()},
        currencies=currencies,
    )
    return joined, renames


# A ticker, with the first and last row of a run of prices under it.
_Spell = tuple[str, int, int]


class _Listings:
    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._prices = next(iter(panel.values.values()))
        self._is_priced = ~np.isnan(self._prices)
        # A row without a price still tells when its listing lived.
        is_present = np.logical_or.reduce([~np.isnan(matrix) for matrix in panel.values.values()])
        is_present = np.where(self._is_priced.any(axis=0), self._is_priced, is_present)
        self._first = is_present.argmax(axis=0)
        self._last = len(panel.days) - 1 - is_present[::-1].argmax(axis=0)
        self._members = {at: [at] for at in range(len(panel.tickers))}

    def instruments(self) -> list[list[int]]:
        """The listings of each instrument, the latest last."""
        tickers, codes = self._panel.tickers, self._panel.identities
        whole = [at for at in np.argsort(self._first, kind="stable").tolist() if tickers[at] and codes[at]]
        by_code = _grouped((at, codes[at]) for at in whole)
        by_ticker = _grouped((at, tickers[at]) for at in whole)
        for same in by_code.values():
            if len(same) > 1 and self._take_turns(same):
                for other in same[1:]:
                    self._join(same[0], other)
        for same in by_ticker.values():
            for earlier, later in pairwise(same):
                if self._continues(earlier, later):
                    self._join(earlier, later)
        for at in set(self._members) - set(whole):
            if others := by_ticker.get(tickers[at]) or by_code.get(codes[at]):
                agreeing = [other for other in others if self._agree(at, other)]
                self._join(at, self._nearest(at, agreeing or others))
        distinct = {min(members): members for members in self._members.values()}
        for members in distinct.values():
            for one, other in combinations(members, 2):
                if (conflicts := self._conflicts(one, other)).any():
                    both = (" ".join(filter(None, (tickers[at], codes[at]))) for at in (one, other))
                    raise InputError(
                        f"{self._panel.source}: {' and '.join(both)} seem to be one instrument, but have "
                        f"different values on {self._panel.days[conflicts.argmax()]}. Remove one, or give "
                        "each row its own ticker and code."
                    )
        return [sorted(members, key=self._last.__getitem__) for _, members in sorted(distinct.items())]

    def spells(self, members: list[int]) -> list[_Spell]:
        """The tickers of an instrument in their order."""
        named = [at for at in members if self._panel.tickers[at]] or members
        rows = np.flatnonzero(self._is_priced[:, named].any(axis=1))
        if len(named) == 1 or not len(rows):
            return [(self._panel.tickers[named[-1]], self._first[named[-1]], self._last[members[-1]])]
        # On a day under two tickers, the one that lasts longer counts.
        latest_first = named[::-1]
        tickers = np.array([self._panel.tickers[at] for at in latest_first])
        held = tickers[self._is_priced[:, latest_first][rows].argmax(axis=1)]
        starts: Indices = np.flatnonzero(np.r_[True, held[1:] != held[:-1]])
        return [
            (str(held[start]), rows[start], rows[stop - 1]) for start, stop in pairwise([*starts, len(rows)])
        ]

    def _take_turns(self, same: list[int]) -> bool:
        """Whether a code's tickers follow one another. One share may also trade in two places at once."""
        currencies = {self._panel.currencies.get(self._panel.tickers[at]) for at in same} - {None}
        return (
            len(currencies) < 2
            and len(set(self._last[same])) == len(same)
            and all(self._agree(*pair) for pair in combinations(same, 2))
            and len(self.spells(sorted(same, key=self._last.__getitem__))) < 2 * len(same)
        )

    def _continues(self, earlier: int, later: int) -> bool:
        """Whether a ticker's new code is of the same instrument."""
        old, new = self._panel.identities[earlier], self._panel.identities[later]
        is_same_scheme = old.split()[0] == new.split()[0]
        if (is_same_scheme and not old.startswith(tuple(_ISSUER_LENGTHS))) or not self._agree(earlier, later):
            return False
        last, first = self._last[earlier], self._first[later]
        lives_on = self._last[self._members[earlier]].max() > last
        if lives_on or self._first[self._members[later]].min() < first:
            return False
        pause = self._panel.days[first] - self._panel.days[last]
        return _issuer(old) == _issuer(new) or (
            first - last - 1 <= _MOST_DAYS_MISSED and pause <= _LONGEST_PAUSE
        )

    def _agree(self, one: int, other: int) -> bool:
        return not self._conflicts(one, other).any()

    def _conflicts(self, one: int, other: int) -> Mask:
        return disagree(self._prices[:, one], self._prices[:, other])

    def _nearest(self, at: int, others: list[int]) -> int:
        apart = np.maximum(self._first[others] - self._last[at], self._first[at] - self._last[others])
        return others[int(apart.argmin())]

    def _join(self, one: int, other: int) -> None:
        members = list(dict.fromkeys(self._members[one] + self._members[other]))
        self._members.update(dict.fromkeys(members, members))


def _grouped(keyed: Iterable[tuple[int, str]]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for position, key in keyed:
        groups[key].append(position)
    return groups


def _issuer(code: str) -> str:
    lengths = (len(start) + n for start, n in _ISSUER_LENGTHS.items() if n and code.startswith(start))
    return code[: next(lengths, None)]


def _names(spells: list[list[_Spell]], codes: list[str]) -> list[dict[str, str]]:
    """For each instrument, a name for each of its tickers. Only the last to use a ticker keeps it bare."""
    last_rows: dict[str, dict[int, int]] = defaultdict(dict)
    for instrument, held in enumerate(spells):
        for ticker, _, last in held:
            last_rows[ticker][instrument] = last
    names: list[dict[str, str]] = [{} for _ in spells]
    for ticker, users in last_rows.items():
        for instrument, last in users.items():
            is_bare = ticker and sum(other >= last for other in users.values()) == 1
            suffix = "" if is_bare else codes[instrument].partition(" ")[2]
            names[instrument][ticker] = "-".join(filter(None, (ticker, suffix)))
    return names


def _joined(matrix: Matrix, instruments: list[list[int]]) -> Matrix:
    joined = matrix[:, [members[-1] for members in instruments]]
    for column, members in enumerate(instruments):
        for at in members[-2::-1]:
            np.copyto(joined[:, column], matrix[:, at], where=np.isnan(joined[:, column]))
    return joined
