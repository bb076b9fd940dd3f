"""The ways in which attribution and risk sort tickers, and the names by which a user asks for one."""

from collections.abc import Collection, Sequence

import numpy as np

from portfolio.errors import InputError
from portfolio.files.group_names import group_key
from portfolio.market.data import MarketData
from portfolio.units import Matrix
from portfolio.validation import suggest, wrong_type

TICKER, GROUP, SIDE, FACTOR, CURRENCY = _BUILT_IN = ("ticker", "group", "side", "factor", "currency")
SPECIFIC, NO_GROUP = "specific", "no group"
_FEWEST_FOR_FACTORS = 20


def groupings_of(market: MarketData) -> dict[str, list[str]]:
    """Each column's group, by grouping. One that is called as a built-in breakdown is `group:NAME`."""
    found = {}
    for place, grouping in enumerate(market.directory.groupings):
        labels = {ticker: group.label for group in grouping.groups.values() for ticker in group.tickers}
        key = group_key(grouping.name)
        is_taken = key in _BUILT_IN and (key != GROUP or place > 0)
        found[f"{GROUP}:{grouping.name}" if is_taken else grouping.name] = [
            labels.get(ticker, NO_GROUP) for ticker in market.history.tickers
        ]
    return found


def doubts_about_factors(market: MarketData) -> list[str]:
    count = np.count_nonzero(market.universe)
    if count >= _FEWEST_FOR_FACTORS:
        return []
    return [f"The factors are read from a universe of only {count}, so go by ticker or by group."]


def membership(labels: Sequence[str]) -> tuple[list[str], Matrix]:
    """The labels once each, and a matrix of tickers by those that sums within them."""
    names, places = np.unique(labels, return_inverse=True)
    return names.tolist(), (places[:, None] == np.arange(len(names))).astype(float)


def chosen_breakdown(by: object, offered: Collection[str]) -> str:
    """The one of those `offered` that `by` names. `group` names the first grouping."""
    if not isinstance(by, str):
        raise wrong_type("by", 'a name such as "ticker"', by)
    known = {group_key(name): name for name in offered}
    key = group_key(by)
    if key == GROUP:
        for name in offered:
            if name == GROUP or name not in _BUILT_IN:
                return name
        raise InputError("by: there are no groups. Set `groups` to a file that gives each ticker's group.")
    if found := known.get(key) or known.get(key.removeprefix(f"{GROUP}:")):
        return found
    raise InputError(f"by: {by!r:.60} is not on offer. {suggest(by, {*offered, GROUP})}")
