"""What methods, constraints and costs have in common: keys of their own, needs, and refusals."""

import math
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, ClassVar

from pydantic import AfterValidator, Field, PlainSerializer

from portfolio.allocation.mandates import DEFAULT_MANDATE, MANDATES, Mandate, MandateName
from portfolio.market.directory import Directory
from portfolio.validation import Settings

if TYPE_CHECKING:
    from portfolio.allocation.policy import Policy


class Need(StrEnum):
    """What a decision computes only if some feature asks for it."""

    COVARIANCE = "covariance"
    EXPECTED_RETURNS = "expected_returns"
    BETAS = "betas"
    BENCHMARK = "benchmark"


class Feature(Settings):
    """A subclass's fields are its keys in a portfolio's table. Weights and exposures are fractions.

    tracks: it chooses weights for their low tracking error in the window, which flatters that.
    """

    tracks: ClassVar[bool] = False

    mandate: MandateName = Field(
        DEFAULT_MANDATE,
        description="What the portfolio may hold before any limit is set: whether it can sell short, what "
        "its weights sum to, and whether its beta is 0. See docs/allocation.md#mandates.",
    )

    @property
    def terms(self) -> Mandate:
        """What the mandate allows."""
        return MANDATES[self.mandate]

    @property
    def needs(self) -> frozenset[Need]:
        return frozenset()

    def refusal(self, policy: "Policy") -> str | None:
        """Why it does not go with the rest of `policy`, and the way out."""
        return None

    def check_names(self, known: Directory) -> None:
        """Refuse a name that is in no file: a typing slip would silently lift a limit."""


def _ordered(interval: tuple[float, float]) -> tuple[float, float]:
    low, high = interval
    if not low <= high or low == math.inf or high == -math.inf:
        raise ValueError(f"give [low, high] with low at most high, not [{low:g}, {high:g}]")
    return interval


def _spell_infinity(number: float) -> float | str:
    """JSON has no infinity, and pydantic spells it out only when it writes the text itself."""
    return {math.inf: "Infinity", -math.inf: "-Infinity"}.get(number, number)


Unbounded = Annotated[float, PlainSerializer(_spell_infinity, when_used="json")]
Interval = Annotated[tuple[Unbounded, Unbounded], AfterValidator(_ordered)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]
