"""Queries of the two data sources. The uids are those in provisioning/datasources."""

from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any, Literal

from grafana_foundation_sdk.builders import dashboard, prometheus
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.cog.runtime import UnknownDataquery
from grafana_foundation_sdk.models.common import DataSourceRef
from grafana_foundation_sdk.models.dashboard import VariableRefresh
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

PROMETHEUS = DataSourceRef("prometheus", "rebalancer-prometheus")
POSTGRES = DataSourceRef("grafana-postgresql-datasource", "rebalancer-postgres")
# Grafana quotes the name for SQL, and escapes it by itself inside a PromQL string.
CHOSEN_ROWS = "portfolio = ${portfolio:sqlstring}"
CHOSEN_SERIES = 'portfolio="$portfolio"'

Shape = Literal["now", "table", "time_series"]


@dataclass(frozen=True)
class Live:
    """PromQL. `legend` names each series, as in {{portfolio}}."""

    expression: str
    legend: str = "__auto"
    source = PROMETHEUS

    def target(self, ref_id: str, shape: Shape) -> Builder[Any]:
        query = prometheus.Dataquery().ref_id(ref_id).datasource(self.source).expr(self.expression)
        query.format(PromQueryFormat.TABLE if shape == "table" else PromQueryFormat.TIME_SERIES)
        query.legend_format(self.legend)
        return query.range() if shape == "time_series" else query.instant()


@dataclass(frozen=True)
class History:
    """SQL on the views."""

    sql: str
    source = POSTGRES

    def target(self, ref_id: str, shape: Shape) -> Builder[Any]:
        return _SqlTarget(
            refId=ref_id,
            datasource=self.source,
            editorMode="code",
            rawQuery=True,
            rawSql=_one_line(self.sql),
            format="time_series" if shape == "time_series" else "table",
        )


Query = Live | History


class _SqlTarget(Builder[UnknownDataquery]):
    """The SDK has no builder for Postgres."""

    def __init__(self, **fields: Any) -> None:
        self._fields = fields

    def build(self) -> UnknownDataquery:
        return UnknownDataquery(self._fields)


def targets(queries: list[Query], shape: Shape) -> list[Builder[Any]]:
    return [query.target(ref_id, shape) for ref_id, query in zip(ascii_uppercase, queries, strict=False)]


def sql_variable(name: str, sql: str) -> dashboard.QueryVariable:
    variable = dashboard.QueryVariable(name).datasource(POSTGRES).query(_one_line(sql))
    return variable.refresh(VariableRefresh.ON_DASHBOARD_LOAD).allow_custom_value(False)


def portfolio_variable() -> dashboard.QueryVariable:
    sql = "SELECT portfolio FROM portfolio_overview ORDER BY active DESC, portfolio"
    return sql_variable("portfolio", sql).label("Portfolio")


def _one_line(sql: str) -> str:
    return " ".join(sql.split())
