"""What share counts need from a history: prices as traded, splits, dividends and other actions."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pandas as pd

from portfolio.files.corporate_action import ActionKind
from portfolio.market.facts import is_split_sized
from portfolio.market.history import Event, History, Status, as_traded
from portfolio.units import TRADING_DAYS, Matrix

_SPLIT_TOLERANCE = 0.02
# A large dividend or a spin-off also takes up to half off a close, and may come near any simple ratio.
_SMALL_SPLIT_TOLERANCE = 0.002
# A close that changes by more, with no return and no listed split, is likelier to have gone to or from pence.
_LARGEST_INFERRED_SPLIT = 60
# Shares are split or consolidated in lots of these sizes. The last two are for dividends paid in shares.
_OLD_SHARES = (1, 2, 3, 4, 5, 10, 20, 100)
_LARGEST_SHARE_DIVIDEND = 1.1
# A smaller gap between a day's total return and its change of price is rounding.
_LEAST_DIVIDEND = 5e-5
_NOISE_DAYS, _NOISE_DAYS_AHEAD = 60, 5


@dataclass(frozen=True)
class ShareEvent:
    """What each share of `ticker` that was held the day before `row` turns into.

    kind: that of a corporate action, or "dividend". kept: the shares of `ticker` itself.
    uncounted: the value of shares that were handed out, but that the source does not name.
    unexplained: the factor by which its close fell with no return or known split.
    """

    row: int
    ticker: str
    kind: str
    words: str = ""
    kept: Fraction = Fraction(1)
    into: str | None = None
    ratio: Fraction = Fraction(0)
    cash: float = 0.0
    uncounted: float = 0.0
    unexplained: float = 1.0


def trusted_closes(history: History) -> pd.DataFrame:
    assert history.quotes.close is not None
    closes = as_traded(history.quotes.close, history.rewritings)
    return closes.where(np.isin(history.status, (Status.GOOD, Status.PAUSED, Status.NO_RATE)))


def changed_unit(history: History) -> set[str]:
    """Tickers whose close moved a hundredfold or so in the last year, with no return or split to match.

    Their returns are right, but nothing tells which of the two levels a share trades at.
    """
    falls = _beyond_returns(history, _listed_splits(history))
    factors = _unexplained_factors(history, falls).iloc[-TRADING_DAYS:].prod()
    return set(factors.index[~factors.between(1 / _LARGEST_INFERRED_SPLIT, _LARGEST_INFERRED_SPLIT)])


def share_events(history: History, after_row: int, *, infer: bool) -> list[ShareEvent]:
    """Oldest first. `infer` takes a simple ratio for a split, for a source that may not list them."""
    handed_out = (
        _hand_out(history, each)
        for each in history.events
        if each.action.kind not in (ActionKind.SPLIT, ActionKind.RENAME)
    )
    listed = _listed_splits(history)
    falls = _beyond_returns(history, listed)
    dividends = _dividends(history, listed.to_numpy(), falls, after_row)
    # Terms are for the shares of the day before, so a split comes last on its day.
    events = [*handed_out, *dividends, *_splits(history, listed.to_numpy(), falls, infer=infer)]
    return sorted((each for each in events if each.row > after_row), key=lambda each: each.row)


def split_by(row: int, ticker: str, listed: Fraction, factor: float, *, infer: bool) -> ShareEvent:
    """`factor` is how far the close fell beyond its return and the `listed` split."""
    inferred = _nearest_split(factor) if infer and factor != 1 else None
    ratio = listed * (inferred or 1)
    words = f"split {ratio.numerator} for {ratio.denominator}" if ratio != 1 else ""
    return ShareEvent(row, ticker, ActionKind.SPLIT, words, ratio, unexplained=1.0 if inferred else factor)


def exact_ratio(factor: float) -> Fraction | None:
    """The ratio of which a vendor's factor is the rounding, as 0.3333 is of 1 for 3. None if there is none.

    Vendors list spin-offs as splits too, with the factor that the price fell by, such as 1.253.
    """
    decimals = len(f"{factor:.7f}".rstrip("0").partition(".")[2])
    rounding = max(0.5 * 10.0**-decimals if decimals > 1 else 0.0, 1e-4 * factor) * (1 + 1e-9)
    size = max(factor, 1 / factor)
    lots = _OLD_SHARES if factor < _LARGEST_SHARE_DIVIDEND else _OLD_SHARES[:-1]
    simple = [Fraction(round(size * old), old) ** (1 if factor > 1 else -1) for old in lots]
    if factor < 1:
        simple.append(Fraction(str(factor)).limit_denominator(20))
    simple.sort(key=lambda ratio: min(ratio.numerator, ratio.denominator))
    # 0.15 is 3 for 20, although it is also how 1 for 6.5 would be rounded.
    exact = (ratio for ratio in simple if abs(ratio - factor) <= 1e-9 * factor)
    rounded = (ratio for ratio in simple if abs(ratio - factor) <= rounding and ratio != 1)
    return next(exact, None) or next(rounded, None)


def _splits(history: History, listed: Matrix, falls: pd.DataFrame, *, infer: bool) -> Iterator[ShareEvent]:
    unexplained = _unexplained_factors(history, falls).to_numpy()
    stated = {(each.action.kind, each.row, each.column) for each in history.events}
    for row, column in np.argwhere((listed != 1) | (unexplained != 1)).tolist():
        ticker, factor, ratio = history.tickers[column], float(listed[row, column]), None
        # No spin-off raises the price, so a factor below 1 is always a consolidation.
        is_split = factor < 1 or (ActionKind.SPLIT, row, column) in stated
        if factor != 1 and (is_split or (ActionKind.SPIN_OFF, row, column) not in stated):
            ratio = exact_ratio(factor) or (Fraction(f"{factor:.12g}") if is_split else None)
            if ratio is None:
                words = f"something was spun off on {history.days[row]:%Y-%m-%d}: import holdings to count it"
                worth = _last_close(history, row + 1, ticker) * (factor - 1)
                yield ShareEvent(row, ticker, ActionKind.SPIN_OFF, words, uncounted=worth)
        fall = float(unexplained[row, column])
        may_be_paid = 1 < fall < 2 and _nearest_split(fall, _SMALL_SPLIT_TOLERANCE) is None
        yield split_by(row, ticker, ratio or Fraction(1), fall, infer=infer and not may_be_paid)


def _dividends(history: History, splits: Matrix, falls: pd.DataFrame, after_row: int) -> Iterator[ShareEvent]:
    """A dividend shows as a total return above the change in the close."""
    factors = falls.fillna(1.0)
    # Rounded or revised closes leave gaps of both signs, and a dividend only one.
    noise = (1 - factors).mask(is_split_sized(factors.to_numpy()), 0.0).clip(lower=0)
    ahead = noise[::-1].rolling(_NOISE_DAYS_AHEAD, min_periods=1).max()[::-1]
    noise = np.maximum(noise.rolling(_NOISE_DAYS, min_periods=1).max(), ahead).to_numpy()
    gaps = factors.to_numpy()
    paid = (gaps - 1 > np.maximum(_LEAST_DIVIDEND, 3 * noise)) & ~is_split_sized(gaps)
    paid[: after_row + 1] = False
    for row, column, *_ in (*history.transfers, *(e for e in history.events if e.action.kind == "spin_off")):
        paid[row, column] = False
    closes = trusted_closes(history).ffill().to_numpy()
    rows, columns = np.nonzero(paid)
    # Vendors add it to the day's close, or like Yahoo take it off the one before. The right way gives
    # a round sum.
    added = (gaps[paid] - 1) * closes[paid] * splits[paid]
    taken_off = (1 - 1 / gaps[paid]) * closes[rows - 1, columns]
    for row, column, one, other in zip(
        *(each.tolist() for each in (rows, columns, added, taken_off)), strict=True
    ):
        ticker, amount = history.tickers[column], round(other if abs(one - round(one, 6)) > 1e-9 else one, 6)
        yield ShareEvent(row, ticker, "dividend", f"{amount:g} for each share of {ticker}", cash=amount)


def _hand_out(history: History, event: Event) -> ShareEvent:
    ticker, action = history.tickers[event.column], event.action
    into, ratio, cash = None, Fraction(0), action.cash or 0.0
    if action.into and action.ratio:
        into = action.into if event.into is None else history.tickers[event.into]
        simple = exact_ratio(action.ratio) if len(str(action.ratio)) > 7 else None
        ratio = simple if simple and abs(simple / action.ratio - 1) < 1e-5 else Fraction(str(action.ratio))
    if action.kind == ActionKind.SPIN_OFF and into:
        cash = 0.0
    elif action.kind == ActionKind.MERGER and not (cash or into):
        cash = _last_close(history, event.row, ticker)
    kept = Fraction(action.kind == ActionKind.SPIN_OFF)
    return ShareEvent(event.row, ticker, action.kind, str(action), kept, into, ratio, cash)


def _last_close(history: History, before_row: int, ticker: str) -> float:
    return float(trusted_closes(history)[ticker].iloc[:before_row].dropna().iloc[-1:].sum())


def _listed_splits(history: History) -> pd.DataFrame:
    """Each split on the first trusted close that shows it, and 1 on other days."""
    assert history.quotes.splits is not None
    so_far = history.quotes.splits.fillna(1.0).cumprod().where(trusted_closes(history).notna()).ffill()
    return (so_far / so_far.shift()).fillna(1.0)


def _beyond_returns(history: History, listed: pd.DataFrame) -> pd.DataFrame:
    """How far each close fell beyond its return and any listed split."""
    shares_per_unit = (np.cumprod(1 + history.local, axis=0) / trusted_closes(history)).ffill()
    return shares_per_unit / shares_per_unit.shift() / listed


def _unexplained_factors(history: History, falls: pd.DataFrame) -> pd.DataFrame:
    """The same, but 1 where a dividend or a spin-off may explain it."""
    unexplained = is_split_sized(falls.to_numpy())
    for event in history.events:
        unexplained[event.row, event.column] &= event.action.kind != ActionKind.SPIN_OFF
    return falls.where(unexplained, 1.0)


def _nearest_split(ratio: float, tolerance: float = _SPLIT_TOLERANCE) -> Fraction | None:
    size = max(ratio, 1 / ratio)
    if not size <= _LARGEST_INFERRED_SPLIT:
        return None
    simple = Fraction(size).limit_denominator(4 if size < 2 else 2)
    return None if abs(size / simple - 1) > tolerance else simple if ratio > 1 else 1 / simple
