"""The mandates: what a portfolio may hold before any limit is set."""

import math
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator

from portfolio.describing import written_as
from portfolio.validation import suggest


@dataclass(frozen=True)
class Mandate:
    """`sizes` is the range of one weight, and `sizes_in_words` says it."""

    net: float
    max_gross: float
    beta_neutral: bool = False
    sizes: tuple[float, float] = (-math.inf, math.inf)
    sizes_in_words: str = ""
    objective: str = "min_variance"

    @property
    def long_only(self) -> bool:
        return self.sizes[0] >= 0


DEFAULT_MANDATE = "long_only"
MANDATES = {
    "long_only": Mandate(1.0, math.inf, sizes=(0.0, math.inf), sizes_in_words="no weight below 0"),
    "long_short": Mandate(1.0, 2.0, sizes=(-1.0, 1.0), sizes_in_words="weights within ±100%"),
    "beta_neutral": Mandate(1.0, 4.0, beta_neutral=True),
    "market_neutral": Mandate(0.0, 2.0, beta_neutral=True, objective="mean_variance"),
}


@written_as({"enum": list(MANDATES)})
def _known(name: str) -> str:
    if name not in MANDATES:
        raise ValueError(f"{name!r} is not valid. {suggest(name, MANDATES)}")
    return name


MandateName = Annotated[str, AfterValidator(_known)]
