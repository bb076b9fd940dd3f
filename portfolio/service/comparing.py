"""Comparing the candidates of a configured portfolio."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from portfolio.api import parse_span
from portfolio.research.comparison import Plan, Ranking, plan_comparison
from portfolio.service.research import research_evidence
from portfolio.settings.comparison import CompareSettings
from portfolio.settings.configuration import Config
from portfolio.store.comparisons import store_comparison
from portfolio.store.database import open_database


class CompareJob:
    """Each of `lists` that is not empty replaces that of the portfolio's `compare` table."""

    def __init__(
        self, config: Config, name: str, lists: Mapping[str, Any], start: date | None, end: date | None
    ) -> None:
        self.config, self.name, self.start, self.end = config, name, start, end
        self.lists = {key: values for key, values in lists.items() if values}
        self._settings = CompareSettings.parse(dict(config.portfolio(name).compare or {}) | self.lists)

    def plan(self) -> Plan:
        evidence = research_evidence(self.config, self.name)
        span = parse_span(self.start, self.end)
        return plan_comparison(evidence, self.config.portfolio(self.name), self._settings, *span)

    def store(self, ranking: Ranking) -> None:
        result = ranking.to_dict()
        with open_database(self.config.sqlite).write(f"comparison {self.name}") as session:
            store_comparison(session, self.name, result)
