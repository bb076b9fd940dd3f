"""What the optimiser hands back."""

from dataclasses import dataclass, field

from portfolio.allocation.limits import Limits
from portfolio.units import Vector

TURNOVER_CAP_EXCEEDED = "turnover_cap_exceeded"


@dataclass(frozen=True, eq=False)
class Allocation:
    """Checked weights. `notes` are sentences for people, `fallbacks` fixed codes for metrics."""

    weights: Vector
    notes: tuple[str, ...]
    fallbacks: tuple[str, ...]
    penalty_strength: float | None
    limits: Limits = field(repr=False)

    @property
    def exceeds_turnover_cap(self) -> bool:
        return TURNOVER_CAP_EXCEEDED in self.fallbacks

    @property
    def binding(self) -> tuple[str, ...]:
        """The limits that the weights press against."""
        return self.limits.binding(self.weights / self.limits.invested)


@dataclass
class Record:
    """Collects what a reader of the decision should know about how it was solved."""

    notes: list[str] = field(default_factory=list)
    fallbacks: list[str] = field(default_factory=list)
    penalty_strength: float | None = None

    def fall_back(self, code: str, note: str) -> None:
        if code not in self.fallbacks:
            self.fallbacks.append(code)
            self.notes.append(note)
