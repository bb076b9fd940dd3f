"""Doubts about large moves: those that misvalue a position, and those that steer the weights."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from portfolio.decision.decide import decide
from portfolio.decision.result import Decision
from portfolio.errors import RebalancerError
from portfolio.files.corporate_action import ADJUSTMENTS
from portfolio.market.doubt import MATERIAL, Cause, Doubt, ruling
from portfolio.market.history import History, Status, UnconfirmedMove
from portfolio.market.screen.clues import is_large_jump
from portfolio.market.screen.worksheet import HOLD_DAYS
from portfolio.units import TRADING_DAYS

_FEW_TICKERS = 40
_MORE_VOLATILE = 1.1


def misvalues(move: UnconfirmedMove, weight: float) -> bool:
    """Whether a position of this weight would be materially another without the move."""
    return abs(weight) * abs(1 - 1 / move.ratio) >= MATERIAL


def steering_moves(decision: Decision, moves: Sequence[UnconfirmedMove]) -> list[UnconfirmedMove]:
    """Those of the moves without which the decision, made again, gives materially other weights."""
    history, moves = decision.market.history, _contenders(decision, moves)
    cells = [(move.row + _days_held_back(history, move), move.column) for move in moves]
    if not cells:
        return []
    market = replace(decision.market, history=history.ignoring(cells))
    try:
        other = decide(market, decision.day, decision.strategy, decision.current, warm=decision.targets)
    except RebalancerError:
        return list(moves)
    gaps = np.abs(other.targets - decision.targets)
    own = [move for move in moves if gaps[move.column] >= MATERIAL]
    # A held weight may stay put at a limit while the move pushes the others about.
    return own or [max(moves, key=lambda move: gaps[move.column])][: int(gaps.max() >= 2 * MATERIAL)]


def _days_held_back(history: History, move: UnconfirmedMove) -> int:
    suspect = history.status[move.row :, move.column][: HOLD_DAYS + 1] == Status.SUSPECT
    return int(suspect.argmin())


def _contenders(decision: Decision, moves: Sequence[UnconfirmedMove]) -> Sequence[UnconfirmedMove]:
    """Deciding again is slow among many tickers. There it is for moves in a position, and for split-sized
    ones in a ticker that is about as calm as some position."""
    positions = np.abs(decision.targets) >= MATERIAL
    if len(decision.columns) <= _FEW_TICKERS:
        return moves
    moves = [move for move in moves if positions[move.column] or is_large_jump(move.ratio)]
    if not (moves and positions.any()):
        return []
    recent = decision.market.history.booked[max(decision.day - TRADING_DAYS, 0) : decision.day + 1]
    # Medians, which the move itself does not touch.
    swings = np.median(np.abs(recent[:, [*(move.column for move in moves), *positions.nonzero()[0]]]), axis=0)
    most = _MORE_VOLATILE * swings[len(moves) :].max()
    return [move for move, own in zip(moves, swings.tolist(), strict=False) if own <= most]


def doubt_about(history: History, move: UnconfirmedMove) -> Doubt:
    ticker, day = history.tickers[move.column], history.days[move.row].date()
    detail = f"{ticker} moved by {move.ratio - 1:+.1%} on {day}"
    if move.swapped_with is not None:
        detail += (
            f", to the price of {history.tickers[move.swapped_with]}, which took its price: the two may "
        )
        detail += "be swapped. Mend that at the source."
        return Doubt(Cause.SWAP, ticker, day, detail, "the move is real", ruling("accept", ticker, day))
    for row, column, _, action, _ in history.events:
        if (row, column) == (move.row, move.column) and action.kind in ADJUSTMENTS:
            detail += f", even after the {action}. Check those terms."
            return Doubt(Cause.MOVE, ticker, day, detail, "they are right", ruling("accept", ticker, day))
    detail += ", and no volume, market move or corporate action bears that out."
    if move.split is None:
        return Doubt(Cause.MOVE, ticker, day, detail, "the move is real", ruling("accept", ticker, day))
    new, old = Fraction(move.split).limit_denominator(100).as_integer_ratio()
    command = ruling("split", ticker, day, new if old == 1 else f"{new}:{old}")
    return Doubt(Cause.MOVE, ticker, day, detail, f"it split {new} for {old}", command)
