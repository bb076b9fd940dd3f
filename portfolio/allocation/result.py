"""What the optimiser hands back."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from portfolio.allocation.limits import Limits
from portfolio.allocation.measure import Measure
from portfolio.units import Vector

TURNOVER_CAP_EXCEEDED = "turnover_cap_exceeded"
RISK_TARGET_MISSED = "risk_target_missed"
ALL_CASH = "all_cash"
TRADES_SPREAD, LIMITS_DEFERRED = "trades_spread", "limits_deferred"
# In a note, it is replaced once the final weights have been measured.
BINDING = "<the binding limits>"


@dataclass(frozen=True, eq=False)
class Allocation:
    """Checked weights. `notes` are sentences for people, `fallbacks` fixed codes for metrics."""

    weights: Vector
    notes: tuple[str, ...]
    fallbacks: tuple[str, ...]
    penalty_strength: float | None
    limits: Limits = field(repr=False)
    measures: Sequence[Measure] = field(default=(), repr=False)

    @property
    def exceeds_turnover_cap(self) -> bool:
        return TURNOVER_CAP_EXCEEDED in self.fallbacks

    @property
    def binding(self) -> tuple[str, ...]:
        """The limits that the weights press against."""
        tickers, invested = self.limits.tickers, self.limits.invested
        found = [words for measure in self.measures for words in measure.binding(tickers, invested)]
        # The forecast jumps where a position opens, so the cash may leave it a little short of the target.
        return tuple(dict.fromkeys(found + ["risk_target"] * (invested < 1)))

    def noting(self, *notes: str) -> "Allocation":
        return replace(self, notes=(*self.notes, *notes)) if notes else self

    def falling_back(self, code: str, note: str) -> "Allocation":
        """Each fallback is noted once."""
        if code in self.fallbacks:
            return self
        return replace(self, notes=(*self.notes, note), fallbacks=(*self.fallbacks, code))

    def checked(self, measures: Sequence[Measure], first_notes: Sequence[str]) -> "Allocation":
        """With the measures that the check took."""
        measured = Allocation(
            self.weights, self.notes, self.fallbacks, self.penalty_strength, self.limits, measures
        )
        if not (first_notes or self.notes):
            return measured
        causes = ("; ".join(measured.binding) or "fixed exposures") if BINDING in "".join(self.notes) else ""
        notes = (note.replace(BINDING, causes) for note in self.notes)
        return replace(measured, notes=(*first_notes, *notes))


@dataclass
class Record:
    """Collects what a reader of the decision should know about how it was solved."""

    notes: list[str] = field(default_factory=list)
    fallbacks: list[str] = field(default_factory=list)
    penalty_strength: float | None = None

    def limits_broke(self, what: str) -> None:
        """Which of them did is filled in once the final weights have been measured."""
        if (note := f"Limits break {what} ({BINDING}).") not in self.notes:
            self.notes.append(note)

    def fall_back(self, code: str, note: str) -> None:
        if code not in self.fallbacks:
            self.fallbacks.append(code)
            self.notes.append(note)
