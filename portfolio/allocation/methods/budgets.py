"""Turns `risk_budgets`, by ticker or group, into each ticker's share of risk on one date."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from portfolio.errors import InfeasibleError, InputError
from portfolio.market.directory import Directory, Named, names_of
from portfolio.units import Indices, Mask, Vector
from portfolio.wording import first_few

# Thirds written as 0.33 or 0.334 still make a whole.
_ROUNDING = 0.0101
_NOTHING = 1e-9


class Shares(NamedTuple):
    """Each ticker's share of risk, and the number of the budget that it draws on."""

    by_ticker: Vector
    budgets: Indices

    def restoring(self, contributions: Vector, can_rise: Mask, can_fall: Mask) -> Vector:
        """By ticker, the factor on its share that makes up for the others of its budget that bounds hold."""
        total = partial(np.bincount, self.budgets)
        wanted, carried = total(self.by_ticker), total(contributions)
        by_free = total(np.where(can_rise & can_fall, contributions, 0.0))
        adjustable = by_free > 0
        if not adjustable.any():
            return np.ones(len(contributions))
        lacking = wanted * carried[adjustable].sum() / wanted[adjustable].sum() - carried
        # A budget whose tickers are all at bounds moves only if that would free one.
        can_leave = np.where(lacking > 0, total(can_rise), total(can_fall)) > 0
        change = np.divide(lacking, by_free, out=np.sign(lacking) * can_leave, where=adjustable)
        return np.clip(1 + change, 0.5, 2.0)[self.budgets]


class Budgets:
    """A ticker's budget is part of its group's, where both are named."""

    def __init__(self, given: Mapping[str, float], known: Directory) -> None:
        self._shares: dict[Named, float] = {}
        with names_of("risk_budgets"):
            for name, share in given.items():
                if (named := known.ticker_or_group(name)) in self._shares:
                    raise InputError(f"{named.label} is named twice. Keep one.")
                self._shares[named] = share
        self._doubts = [note for name in given for note in known.doubts_about(name)]
        self._own = {each.label: share for each, share in self._shares.items() if each.grouping is None}
        self._groups = [each for each in self._shares if each.grouping is not None]
        grouped = frozenset[str]().union(*(group.tickers for group in self._groups))
        self._loose = [each for each in self._shares if each.grouping is None and each.label not in grouped]
        self._total = math.fsum(self._shares[part] for part in self._groups + self._loose)

    def check(self, tickers: Sequence[str]) -> None:
        """Refuse budgets that could not all be met even if every one of `tickers` were eligible."""
        seen: dict[str, Named] = {}
        known = set(tickers)
        for part in self._groups + self._loose:
            for ticker in sorted(part.tickers & known):
                if (other := seen.setdefault(ticker, part)) != part:
                    raise InputError(
                        f"risk_budgets: {ticker} is in both '{other}' and '{part}'. "
                        "Name groups that do not overlap."
                    )
            if (inside := part.total(self._own)) > self._shares[part] + _NOTHING:
                raise InputError(
                    f"risk_budgets: the tickers named within {part.label} take {inside:g}, which is more "
                    f"than its {self._shares[part]:g}. Each is a share of the whole portfolio's risk."
                )
        if self._total > 1 + _ROUNDING or (self._total < 1 - _ROUNDING and len(seen) == len(tickers)):
            raise InputError(
                f"risk_budgets sum to {self._total:g}. They are shares of the risk, so make them sum to 1, "
                "or to less if other tickers are to share the rest."
            )

    def shares(self, tickers: Sequence[str], risky: Mask) -> tuple[Shares, list[str]]:
        """Shares that sum to 1 over the `risky` ones, and what a reader should know about them."""
        own = np.array([self._own.get(ticker, np.nan) for ticker in tickers])
        shares, unnamed = np.where(risky, np.nan_to_num(own), 0.0), risky & np.isnan(own)
        budgets = np.arange(len(tickers))
        for number, group in enumerate(self._groups, start=len(tickers) + 1):
            members = group.among(tickers) & risky
            unnamed &= ~members
            budgets[members] = number
            shares[members] = _divided(self._shares[group], own[members])
        carriers, notes = set(compress(tickers, shares.tolist())), list(self._doubts)
        parts = (part for part in self._groups + self._loose if self._shares[part])
        unused = [part.label for part in parts if carriers.isdisjoint(part.tickers)]
        budgets[unnamed] = len(tickers)
        if (rest := 1 - self._total) > _NOTHING:
            shares[unnamed] = _divided(rest, own[unnamed])
            unused += ["the unnamed tickers"] * (rest > _ROUNDING and not unnamed.any())
        elif unnamed.any():
            names = first_few(compress(tickers, unnamed))
            notes.append(f"risk_budgets leave no risk for the tickers that they do not name: {names}.")
        if not shares.any():
            raise InfeasibleError("No eligible ticker with any risk has a risk budget above 0.")
        if unused:
            notes.append(
                f"No eligible ticker can carry the risk budget of {first_few(unused)}, "
                "so the other budgets grow in proportion."
            )
        return Shares(shares / shares.sum(), budgets), notes

    def to_close(self, tickers: Sequence[str], weights: Vector, least: float) -> Mask:
        """Some of the smallest `weights` under `least` of each shared budget, but never its last."""
        sharing = (weights > 0) & np.array([ticker not in self._own for ticker in tickers])
        pools = [group.among(tickers) for group in self._groups]
        closing = np.zeros(len(tickers), bool)
        for pool in (*pools, ~np.any([closing, *pools], axis=0)):
            members = np.flatnonzero(pool & sharing)
            # Rounding must not break a tie, or the job and a backtest could choose differently.
            sizes = weights[members].round(9)
            small, spare = np.count_nonzero(sizes < least), len(members) - int(sizes.sum() / least)
            # Those that stay grow, so it goes by steps.
            count = min(max(math.ceil(spare / 2), math.ceil(small / 8)), small, max(len(members) - 1, 0))
            closing[members[np.argsort(sizes, kind="stable")[:count]]] = True
        return closing

    def missed(self, tickers: Sequence[str], risky: Mask, carried: Vector) -> list[str]:
        """A note on the budgets that the `carried` shares of risk miss by over a point, the worst first."""
        wanted = self.shares(tickers, risky)[0].by_ticker
        has, asks = (dict(zip(tickers, each.tolist(), strict=True)) for each in (carried, wanted))
        gaps = {part: abs(part.total(has) - part.total(asks)) for part in self._shares}
        worst = sorted((part for part in gaps if gaps[part] > _ROUNDING), key=lambda part: -gaps[part])
        words = [f"{part.label} {part.total(has):z.1%} for {part.total(asks):.1%}" for part in worst]
        return [f"These shares of risk miss their budgets: {first_few(words)}."] * bool(words)


def _divided(budget: float, own: Vector) -> Vector:
    """Those without a budget of their `own` share the rest equally. If there are none, the others fill it."""
    without, taken = np.isnan(own), float(np.nansum(own))
    if without.any():
        rest = budget - taken
        return np.where(without, rest / np.count_nonzero(without) if rest > _NOTHING else 0.0, own)
    return own * (budget / taken) if taken else own
