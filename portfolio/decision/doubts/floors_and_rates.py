"""Doubts about a floor that a decision cannot keep, and about an exchange rate that leaps."""

from collections.abc import Iterator

import numpy as np

from portfolio.allocation.methods.fixed import WEIGHTS_LEFT_IN_CASH
from portfolio.decision.doubts.moves import misvalues
from portfolio.decision.given_weights import target_weights
from portfolio.decision.result import Decision
from portfolio.market.data import MarketData
from portfolio.market.doubt import MATERIAL, Cause, Doubt, ruling
from portfolio.market.history import Status
from portfolio.units import Vector


def floor_doubts(decision: Decision) -> Iterator[Doubt]:
    """A position that `bounds` asks for, and that goes because its ticker is no longer eligible."""
    tickers = decision.market.history.tickers
    for ticker in decision.strategy.policy.required_positions:
        column = tickers.index(ticker)
        if decision.current[column] and not decision.targets[column]:
            reason = decision.eligibility.reason(column)
            detail = f"bounds asks for a position in {ticker}, but it is sold on {decision.as_of}: {reason}."
            yield Doubt(Cause.FLOOR, ticker, decision.as_of, detail)


def cash_doubts(decision: Decision, last_targets: Vector) -> Iterator[Doubt]:
    """A given weight that cannot be bought, when that leaves more in cash than the last targets did."""
    if WEIGHTS_LEFT_IN_CASH not in decision.allocation.fallbacks:
        return
    history = decision.market.history
    given = target_weights(decision.market).on(history.dates[decision.day], history.tickers).weights
    lacking = np.abs(given) * ~(decision.eligibility.free | decision.kept_mask)
    invested_less = np.abs(last_targets).sum() - np.abs(decision.targets).sum()
    # At the edge of the bands, cash is wherever it has drifted.
    is_new = invested_less >= MATERIAL if decision.aim is None else last_targets[lacking > 0].any()
    if lacking.sum() >= MATERIAL and (is_new or not last_targets.any()):
        column = int(np.where(last_targets != 0, lacking + (lacking > 0), lacking).argmax())
        ticker, reason = history.tickers[column], decision.eligibility.reason(column)
        detail = f"weights asks for {given[column]:.1%} in {ticker}, "
        detail += f"but on {decision.as_of} that stays in cash: {reason}."
        detail += " To invest it, change `weights`." * bool(
            history.status[decision.day, column] == Status.ENDED
        )
        yield Doubt(Cause.FLOOR, ticker, decision.as_of, detail)


def rate_doubts(market: MarketData, day: int, since: int, weights: Vector) -> Iterator[Doubt]:
    """Leaps after the row `since` in the rates that these weights are valued at."""
    pairs, days = market.conversion.pairs, market.history.days
    if pairs is None:
        return
    today = pairs.row_of(days[day].date())
    for move in pairs.unconfirmed_moves:
        pair, moved_on = pairs.tickers[move.column], pairs.days[move.row]
        if not (days[max(since, 0)] < moved_on <= days[day] and today < move.explained_on):
            continue
        through = {code for code, legs in market.conversion.legs.items() if pair in dict(legs)}
        if misvalues(move, np.abs(weights[[each.currency in through for each in market.instruments]]).sum()):
            detail = f"The rate {pair} moved by {move.ratio - 1:+.1%} on {moved_on.date()}."
            detail += " If that is an error, correct it at its source, or rule `reject`."
            command = ruling("accept", pair, moved_on.date())
            yield Doubt(Cause.MOVE, pair, moved_on.date(), detail, "the move is real", command)
