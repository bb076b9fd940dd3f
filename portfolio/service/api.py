"""A live portfolio or an account from Python, with the answers that a backtest gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from portfolio.decision.arguments.days import Day, parse_day
from portfolio.research.attribution import Attributable, Attribution
from portfolio.research.record import PortfolioRecord
from portfolio.research.risk import Risk
from portfolio.service.analysis.attribution import attribution_of
from portfolio.service.analysis.risk import risk_report
from portfolio.service.reading.live_record import live_record
from portfolio.service.workspace import Workspace
from portfolio.validation import as_path, wrong_type


@dataclass(frozen=True, repr=False)
class Live(Attributable):
    """A portfolio or an account of the job. Each answer is read from the database when it is asked for."""

    workspace: Workspace
    name: str
    account: bool = False

    def attribution_report(
        self, start: Day | None = None, end: Day | None = None, by: Sequence[str] | None = None
    ) -> Attribution:
        span = _date(start, "start"), _date(end, "end")
        return attribution_of(self.workspace, self.name, *span, by, account=self.account)

    def risk(
        self,
        as_of: Day | None = None,
        *,
        targets: bool = False,
        shocks: Mapping[str, Any] | None = None,
        capital: float | None = None,
    ) -> Risk:
        """What its positions can lose or, with `targets`, its latest targets."""
        asked: dict[str, Any] = {"targets": targets, "shocks": shocks, "capital": capital}
        return risk_report(self.workspace, self.name, _date(as_of, "as_of"), account=self.account, **asked)

    @property
    def is_account(self) -> bool:
        return self.account or self.name not in self.workspace.config.portfolios

    def record(self) -> PortfolioRecord:
        """What a portfolio's report shows."""
        stored = live_record(self.workspace.database, self.name)
        return replace(stored, attribution=self.attribution_report, risk=self.risk)

    def __repr__(self) -> str:
        return f"Live({self.name!r})"


def live(name: str, config: Path | str | None = None, *, account: bool = False) -> Live:
    """Open a portfolio or an account that the job runs, to ask for its attribution and its risk.

    name: Its name in the configuration.
    config: The configuration's path, by default rebalancer.toml.
    account: If true, a portfolio's name means its own account, and not its model.
    """
    if not isinstance(name, str):
        raise wrong_type("name", "the name of a portfolio or an account", name)
    workspace = Workspace.open(None if config is None else as_path("config", config))
    workspace.config.account(name)
    return Live(workspace, name, account)


def _date(day: Day | None, name: str) -> date | None:
    return None if day is None else parse_day(day, name).date()
