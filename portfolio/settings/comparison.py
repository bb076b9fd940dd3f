"""Which candidates a comparison runs, and when."""

from datetime import datetime
from typing import Annotated, Self

from cronsim import CronSim, CronSimError
from pydantic import Field, field_validator, model_validator

from portfolio.allocation.mandates import MandateName
from portfolio.covariance import ESTIMATORS, Estimator
from portfolio.validation import Settings

MAX_CANDIDATES = 1000


class CompareSettings(Settings):
    """Left out, `estimators` is all of them with the portfolio's own; the other lists are just its own.

    cron: when `serve` runs the comparison, in UTC.
    """

    estimators: tuple[Estimator, ...] = ()
    windows: tuple[Annotated[int, Field(ge=10, le=25_000)], ...] = ()
    mandates: tuple[MandateName, ...] = ()
    cron: str | None = None

    @field_validator("cron")
    @classmethod
    def _valid_cron(cls, cron: str | None) -> str | None:
        if cron is not None and not _ever_fires(cron):
            raise ValueError(
                f"{cron!r} is no cron schedule of five fields. Saturdays at 06:00 is '0 6 * * 6'"
            )
        return cron

    @model_validator(mode="after")
    def _few_enough(self) -> Self:
        count = len(self.estimators or ESTIMATORS) * (len(self.windows) or 1) * (len(self.mandates) or 1)
        if count > MAX_CANDIDATES:
            raise ValueError(f"that is {count:,} candidates; the limit is {MAX_CANDIDATES:,}. List fewer")
        return self


def _ever_fires(cron: str) -> bool:
    try:
        return len(cron.split()) == 5 and any(CronSim(cron, datetime.now()))
    except CronSimError:
        return False
