"""How a run can end."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from portfolio.errors import Advice
from portfolio.market.doubt import Doubt
from portfolio.service.reading.decisions import DecisionSummary
from portfolio.store.tables import PortfolioState


class Outcome(StrEnum):
    PUBLISHED = "published"
    UNCHANGED = "unchanged"  # nothing was due
    PROPOSED = "proposed"  # awaits approval, as the portfolio always requires
    HELD = "held"  # awaits approval, because it breaches a guard or is in doubt
    FROZEN = "frozen"  # was due, but is frozen
    REFUSED = "refused"  # dated too early or too late
    WAITING = "waiting"  # too much lacks a good price, or the fetch was not believed
    FAILED = "failed"


# The job did its work, even if a person must now act.
SUCCESSES = (Outcome.PUBLISHED, Outcome.UNCHANGED, Outcome.PROPOSED, Outcome.HELD, Outcome.FROZEN)
FAILURES = (Outcome.WAITING, Outcome.FAILED)


@dataclass(frozen=True)
class Restatement:
    """`days` returns changed, from `first_day` on. The two values are those of `last_day`."""

    first_day: date
    last_day: date
    days: int
    value_before: float
    value_after: float

    @property
    def size(self) -> float:
        return self.value_after / self.value_before - 1

    def __str__(self) -> str:
        return (
            f"The track record is restated on {self.days} {'day' if self.days == 1 else 'days'} from "
            f"{self.first_day}: its value on {self.last_day} goes from {self.value_before:.4f} to "
            f"{self.value_after:.4f} ({self.size:+.2%})."
        )

    @classmethod
    def latest(cls, state: PortfolioState) -> "Restatement | None":
        if (stored := state.restatement) is None:
            return None
        first, last = date.fromisoformat(stored["first_day"]), date.fromisoformat(stored["last_day"])
        return cls(first, last, stored["days"], stored["value_before"], stored["value_after"])


@dataclass(frozen=True)
class RunReport:
    """One portfolio's run."""

    portfolio: str
    as_of: date | None
    outcome: Outcome
    message: str
    decision: DecisionSummary | None = None
    bad_input: bool = False
    advice: Advice | None = None
    doubts: tuple[Doubt, ...] = ()
    restatement: Restatement | None = None

    @property
    def exit_status(self) -> int:
        if self.outcome in (Outcome.PUBLISHED, Outcome.UNCHANGED, Outcome.PROPOSED):
            return 0
        return 2 if self.bad_input else 1
