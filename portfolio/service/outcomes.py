"""How a run can end."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from portfolio.errors import Advice
from portfolio.service.decisions import DecisionSummary


class Outcome(StrEnum):
    PUBLISHED = "published"
    UNCHANGED = "unchanged"  # nothing was due
    PROPOSED = "proposed"  # awaits approval, as the portfolio always requires
    HELD = "held"  # awaits approval, because it breaches a guard
    FROZEN = "frozen"  # was due, but is frozen
    REFUSED = "refused"  # dated too early or too late
    WAITING = "waiting"  # too much lacks a good price
    FAILED = "failed"


# The job did its work, even if a person must now act.
SUCCESSES = (Outcome.PUBLISHED, Outcome.UNCHANGED, Outcome.PROPOSED, Outcome.HELD, Outcome.FROZEN)
FAILURES = (Outcome.WAITING, Outcome.FAILED)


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

    @property
    def exit_status(self) -> int:
        if self.outcome in (Outcome.PUBLISHED, Outcome.UNCHANGED, Outcome.PROPOSED):
            return 0
        return 2 if self.bad_input else 1
