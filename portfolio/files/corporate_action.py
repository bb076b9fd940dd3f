"""A corporate action, as a source, a file or an operator states it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from portfolio.errors import InputError
from portfolio.validation import suggest


class ActionKind(StrEnum):
    SPLIT = "split"
    SPIN_OFF = "spin_off"
    RENAME = "rename"
    MERGER = "merger"
    WRITE_OFF = "write_off"


# Those that a vendor may allow for in the earlier closes.
ADJUSTMENTS = (ActionKind.SPLIT, ActionKind.SPIN_OFF)
ENDINGS = (ActionKind.MERGER, ActionKind.WRITE_OFF)
# The sets of terms that each kind may have, and the same in words.
_TERMS: dict[ActionKind, tuple[tuple[set[str], ...], str]] = {
    ActionKind.SPLIT: (({"ratio"},), "a ratio alone: new shares for each old one"),
    ActionKind.SPIN_OFF: (
        ({"into", "ratio"}, {"cash"}, {"into", "ratio", "cash"}),
        "the new ticker (into) with its shares for each one held (ratio), or their value (cash)",
    ),
    ActionKind.RENAME: (({"into"},), "the new ticker (into) alone"),
    ActionKind.MERGER: (
        ({"into", "ratio"}, {"cash"}, {"into", "ratio", "cash"}, set()),
        "the buyer (into) with its shares for each one held (ratio), or cash, or both",
    ),
    ActionKind.WRITE_OFF: ((set(),), "no ratio, cash or other ticker"),
}


@dataclass(frozen=True)
class CorporateAction:
    """`day` is the first trading day under the new terms: the ex-date, or the first day without the share.

    ratio: for each share held, the new shares of a split, or the shares of `into`.
    cash: for each share held, what a merger pays, or what the spun-off shares are worth.
    adjusted: whether the closes already allow for a split or a spin-off; None leaves that to the prices.
    Shares are counted as they were the day before. A merger with no terms pays the last close.
    """

    ticker: str
    day: date
    kind: ActionKind
    ratio: float | None = None
    cash: float | None = None
    into: str | None = None
    adjusted: bool | None = None

    def __post_init__(self) -> None:
        if self.kind not in _TERMS:
            raise InputError(
                f"{self.kind!r} is not a corporate action. {suggest(str(self.kind), ActionKind)}"
            )
        object.__setattr__(self, "kind", ActionKind(self.kind))
        subject = f"The {self.kind.replace('_', '-')} of {self.ticker} on {self.day}"
        allowed, words = _TERMS[self.kind]
        if {term for term in ("ratio", "cash", "into") if getattr(self, term) is not None} not in allowed:
            raise InputError(f"{subject} needs {words}.")
        if not all(0 < amount < math.inf for amount in (self.ratio, self.cash) if amount is not None):
            raise InputError(f"{subject} needs amounts above zero.")
        if self.adjusted is not None and self.kind not in ADJUSTMENTS:
            raise InputError(f"{subject} cannot be adjusted for: that is for splits and spin-offs.")
        if self.into == self.ticker:
            raise InputError(f"{subject} must name another ticker than its own.")

    def __str__(self) -> str:
        terms = [f"{self.cash:g} in cash"] if self.cash else []
        if self.ratio:
            terms.insert(0, f"{self.ratio:g} {self.into or 'shares'}")
        said = f"{self.kind.replace('_', '-')} of {self.ticker}"
        if self.kind == ActionKind.RENAME:
            return f"{said} to {self.into}"
        return f"{said}: {' and '.join(terms)} for each share" if terms else said


def combined(*lists: Iterable[CorporateAction]) -> tuple[CorporateAction, ...]:
    """Where two lists tell of one event, the later list is believed."""

    def event(action: CorporateAction) -> tuple[object, ...]:
        if action.kind in ENDINGS:
            return action.ticker, action.day.year
        return action.ticker, action.day, action.kind, action.kind == ActionKind.SPIN_OFF and action.into

    return tuple({event(action): action for actions in lists for action in actions}.values())
