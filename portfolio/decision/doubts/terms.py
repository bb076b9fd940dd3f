"""Doubts about a corporate action whose terms the prices do not bear out."""

from collections.abc import Iterator

from portfolio.files.corporate_action import ENDINGS, ActionKind
from portfolio.market.doubt import MATERIAL, Cause, Doubt, ruling
from portfolio.market.history import History, Status
from portfolio.units import Vector

_RECENT_DAYS = 63
# The likeliest cause of the one doubt here that leaves share counts and targets beyond question.
AS_TRADED = "the closes are as traded"


def action_doubts(history: History, day: int, since: int, *weights: Vector) -> Iterator[Doubt]:
    """About actions after the row `since`, in what any of the `weights` hold.

    A ticker that has ended still has a weight only in targets that rest on those terms, however old.
    """
    for (row, column, _, action, _), share, problem, guessed in history.misfits:
        has_ended = action.kind in ENDINGS and history.status[day, column] == Status.ENDED
        if row > day or not (has_ended or row > max(since, day - _RECENT_DAYS)):
            continue
        if share * max(abs(each[column]) for each in weights) < MATERIAL:
            continue
        about = Cause.ACTION, action.ticker, action.day, f"On {action.day}, {action}. {problem}"
        if guessed:
            is_split = action.kind == ActionKind.SPLIT
            terms = {key: value for key in ("into", "ratio", "cash") if (value := getattr(action, key))}
            words = (
                [action.ratio] if is_split else [word for key in terms for word in (f"--{key}", terms[key])]
            )
            command = ruling(action.kind.replace("_", "-"), action.ticker, action.day, *words, "--unadjusted")
            yield Doubt(*about, AS_TRADED, command)
        elif action.kind not in ENDINGS:
            yield Doubt(*about)
        elif (column, row) not in history.accepted:
            yield Doubt(
                *about, "it is right all the same", ruling("accept", action.ticker, history.days[row].date())
            )
