"""Stopping trading, and letting it go on."""

from dataclasses import dataclass
from typing import Any, Self

from pydantic import Field, model_validator

from portfolio.service.deciding import freezing
from portfolio.service.reading.status import portfolio_statuses
from portfolio.signature import Signature
from rebalancer.web.declarations import Name, SignedAction
from rebalancer.web.site import Site


@dataclass(frozen=True)
class _DatabaseOnly:
    """In place of a workspace, so that a wrong setting cannot stop a freeze."""

    database: Any


@dataclass(frozen=True)
class FreezeEffect:
    """`portfolios` are those that it touches, and `in_force` their freezes afterwards."""

    portfolios: list[str]
    in_force: list[str]


class OnFreeze(SignedAction):
    effect = "freeze"

    portfolio: Name | None = None
    ticker: Name | None = Field(None, description="Only this ticker. Leave it empty for all of them.")
    everything: bool = Field(False, title="Every portfolio and every ticker")

    @model_validator(mode="after")
    def _has_one_scope(self) -> Self:
        if self.everything == bool(self.portfolio or self.ticker):
            raise ValueError("Name a portfolio, a ticker or both; or else choose everything")
        return self

    def prepare(self, site: Site, by: Signature) -> _DatabaseOnly:
        return _DatabaseOnly(site.database)

    def summary(self) -> str:
        return freezing.freeze_scope(self.portfolio or "", self.ticker or "")

    def home(self) -> str:
        return f"/portfolios/{self.portfolio}" if self.portfolio else "/"

    def essence(self, result: FreezeEffect) -> Any:
        return result.portfolios

    def _effect(self, subject: _DatabaseOnly) -> FreezeEffect:
        touched = [each for each in portfolio_statuses(subject.database, self.portfolio) if each.active]
        freezes = {freeze for each in touched for freeze in each.freezes}
        return FreezeEffect([each.portfolio for each in touched], sorted(freezes))


class Freeze(OnFreeze):
    """Stop trading a portfolio, a ticker or everything, until the freeze is lifted."""

    name, title = "freeze", "Freeze"

    def perform(self, subject: _DatabaseOnly, by: Signature) -> FreezeEffect:
        freezing.freeze(subject.database, self.portfolio or "", self.ticker or "", by)
        return self._effect(subject)


class Unfreeze(OnFreeze):
    """Lift a freeze, named as it was made."""

    name, title = "unfreeze", "Unfreeze"

    def perform(self, subject: _DatabaseOnly, by: Signature) -> FreezeEffect:
        freezing.unfreeze(subject.database, self.portfolio or "", self.ticker or "", by)
        return self._effect(subject)
