"""The portfolio that a research command studies. Heavy imports wait until they are needed."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from portfolio.errors import InputError
from rebalancer.cli import options
from rebalancer.cli.output import progress_bar

if TYPE_CHECKING:
    from portfolio.decision import Evidence
    from portfolio.research.backtest import Backtest
    from portfolio.research.comparison import Ranking
    from portfolio.service.comparing import CompareJob
    from portfolio.settings.configuration import Config
    from portfolio.settings.strategy import Strategy


@dataclass(frozen=True)
class Subject:
    config: "Config"
    config_path: Path
    name: str

    @classmethod
    def load(cls, config_path: Path | None, name: str | None, settings: list[str] | None = None) -> Self:
        """`settings`, as KEY=VALUE, replace the portfolio's own."""
        from portfolio.settings.configuration import load_config
        from portfolio.settings.toml_file import find_config

        config = load_config(config_path)
        if name is None and len(config.portfolios) > 1:
            raise InputError(f"Name the portfolio: one of {', '.join(config.portfolios)}.")
        name = next(iter(config.portfolios)) if name is None else name
        own = config.portfolio(name)
        changes = options.portfolio_keys(settings)
        changed = own.parse({key: getattr(own, key) for key in own.model_fields_set} | changes)
        return cls(config.model_copy(update={"portfolios": {name: changed}}), find_config(config_path), name)

    @property
    def strategy(self) -> "Strategy":
        return self.config.portfolio(self.name)

    @property
    def simulated(self) -> bool:
        return self.config.prices.source == "simulated"

    def evidence(self) -> "Evidence":
        from portfolio.service.research import research_evidence

        return research_evidence(self.config, self.name)

    def backtest(self, start: date | None, end: date | None) -> "Backtest":
        from portfolio.api import parse_span
        from portfolio.research.backtest import run_backtest

        with progress_bar("Backtesting") as on_progress:
            return run_backtest(self.evidence(), self.strategy, *parse_span(start, end), on_progress)

    def compare_job(self, lists: Mapping[str, Any], start: date | None, end: date | None) -> "CompareJob":
        from portfolio.service.comparing import CompareJob

        return CompareJob(self.config, self.name, lists, start, end)

    def compare(
        self, lists: Mapping[str, Any], start: date | None, end: date | None, workers: int | None
    ) -> "Ranking":
        from portfolio.research.comparison import run_comparison

        with progress_bar("Comparing") as on_progress:
            return run_comparison(self.compare_job(lists, start, end).plan(), workers, on_progress)

    def write_report(self, result: "Backtest | Ranking", path: Path) -> None:
        from portfolio.research.api import report

        report(result, path, name=self.name, simulated=self.simulated)

    def write_live_report(self, path: Path) -> None:
        from portfolio.reports.live import live_record
        from portfolio.reports.pages import portfolio_page
        from portfolio.research.export import write_text
        from portfolio.store.database import open_database

        with open_database(self.config.sqlite).read() as session:
            record = live_record(session, self.name)
        write_text(path, portfolio_page(record, self.name))
