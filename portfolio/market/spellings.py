"""Tickers that a user's table spells otherwise than the prices do, so that their rows would be lost."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from unicodedata import normalize

import numpy as np
import pandas as pd

from portfolio.errors import InputError
from portfolio.files.corporate_action import ActionKind, CorporateAction
from portfolio.files.quotes import Quotes
from portfolio.market.eligibility import GRACE_DAYS
from portfolio.market.renames import related_tickers
from portfolio.market.screen.clues import is_large_jump

# What a day's own move may add to the jump of a split.
_USUAL_MOVE = 0.1


def require_same_spelling(key: str, listed: Collection[str], tickers: Collection[str]) -> None:
    """A file may cover other tickers than the prices do, but not the same ones under another spelling."""
    listed = set(listed)
    unlisted = {_plain(ticker): ticker for ticker in tickers if ticker not in listed}
    for name in sorted(listed.difference(tickers)):
        if _plain(name) in unlisted:
            raise _spelt_otherwise(key, name, unlisted[_plain(name)])
    if listed and listed.isdisjoint(tickers):
        raise InputError(f"{key}: none of its tickers, such as '{min(listed)}', has prices. Name them alike.")


def refuse_second_spellings(key: str, listed: Collection[str], tickers: Collection[str]) -> None:
    """A row under a second spelling would be lost, and an older number would stand in its place."""
    known = {ticker.casefold(): ticker for ticker in tickers}
    for name in sorted(set(listed).difference(tickers)):
        if ticker := known.get(normalize("NFKC", name).casefold().rstrip(".")):
            raise _spelt_otherwise(key, name, ticker)


def refuse_misspelt_actions(stated: Sequence[CorporateAction], quotes: Quotes) -> None:
    """A file may cover the whole market, so a ticker without prices is a slip only if another shows it."""
    if not stated:
        return
    prices = quotes.adjusted
    priced = set(prices.columns[prices.notna().any()])
    neighbours = defaultdict(list)
    for ticker in sorted(priced):
        for shortened in _less_a_character(ticker):
            neighbours[shortened].append(ticker)
    renames = [each for each in quotes.actions if each.kind == ActionKind.RENAME]
    on_record = {(each.ticker, each.day) for each in quotes.actions}
    for action in stated:
        name = action.into if action.ticker in priced else action.ticker
        if name is None or name in priced:
            continue
        for ticker in sorted({each for key in _less_a_character(name) for each in neighbours.get(key, ())}):
            is_respelt = _plain(name) == _plain(ticker)
            is_slip = is_respelt or (name == action.ticker and _shows(prices[ticker], action))
            if not is_slip or (ticker, action.day) in on_record or name in related_tickers([ticker], renames):
                continue
            if is_respelt:
                raise _spelt_otherwise("actions", name, ticker)
            raise InputError(
                f"actions: there are no prices for '{name}', but those of '{ticker}' show its "
                f"{action.kind.replace('_', '-')} of {action.day}. Correct the ticker, or add a row for "
                f"{ticker}."
            )


def _shows(prices: pd.Series, action: CorporateAction) -> bool:
    """Whether the prices jump by the split on its day, or else end there."""
    values, row = prices.to_numpy(float), prices.index.searchsorted(pd.Timestamp(action.day))
    if not 0 < row < len(values) or not values[row - 1] > 0 or action.kind == ActionKind.SPIN_OFF:
        return False
    if action.kind == ActionKind.SPLIT:
        ratio = action.ratio or 1.0
        return is_large_jump(ratio) and bool(abs(values[row] / values[row - 1] * ratio - 1) < _USUAL_MOVE)
    return bool(len(values) - row > GRACE_DAYS and np.isnan(values[row:]).all())


def _less_a_character(ticker: str) -> set[str]:
    """Two tickers share one of these if a character is added, changed or moved."""
    plain = _plain(ticker)
    return {plain[:at] + plain[at + 1 :] for at in range(len(plain) + 1)} - {""}


def _plain(ticker: str) -> str:
    """BRK.B is brk-b, and 0700 is 700."""
    return re.sub(r"[\s./_-]+", ".", ticker.strip()).casefold().lstrip("0")


def _spelt_otherwise(key: str, name: str, ticker: str) -> InputError:
    return InputError(f"{key}: '{name}' is '{ticker}' in the prices. Spell them alike.")
