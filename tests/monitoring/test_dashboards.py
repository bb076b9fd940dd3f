"""There is no Grafana here. These tests fill in its variables and macros, and run its queries themselves."""

import json
import re
import time
from contextlib import closing
from datetime import datetime
from decimal import Decimal
from itertools import combinations, product

import pandas as pd
import psycopg
import pytest

from monitoring.exporter import serving_metrics
from monitoring.grafana import scales
from monitoring.grafana.generate import FOLDER, dashboard_files
from portfolio.store.database import open_database
from tests.support.commands import rebalancer
from tests.support.monitoring import ROOT, alert_rules, prometheus, read_yaml
from tests.support.servers import free_port, wait_for

DASHBOARDS = {path.stem: json.loads(path.read_text()) for path in sorted(FOLDER.glob("*.json"))}
SOURCES = {
    each["type"]: each
    for each in read_yaml(FOLDER.parent / "provisioning/datasources/rebalancer.yml")["datasources"]
}
POSTGRES = "grafana-postgresql-datasource"
DEMO = ROOT / "deployments/stack/demo/rebalancer.toml"


class Grafana:
    def __init__(self, ask_prometheus, reader):
        self._ask, self._reader = ask_prometheus, reader

    def sql(self, text, portfolio, since="0d"):
        end = pd.Timestamp.now("UTC")
        start = end - pd.Timedelta(days=int(since[:-1]) * {"d": 1, "y": 365}[since[-1]])
        span = " AND ".join(f"'{moment:%Y-%m-%dT%H:%M:%S.%fZ}'" for moment in (start, end))
        text = re.sub(r"\$__timeFilter\((\w+)\)", rf"\1 BETWEEN {span}", text)
        text = text.replace("${portfolio:sqlstring}", f"'{portfolio}'")
        assert "$" not in text
        cursor = self._reader.execute(text)
        rows = [[float(cell) if isinstance(cell, Decimal) else cell for cell in row] for row in cursor]
        return pd.DataFrame(rows, columns=[column.name for column in cursor.description])

    def series(self, target, portfolio):
        query = target["expr"].replace("$portfolio", portfolio)
        assert "$" not in query
        if target["instant"]:
            return self._ask("query", query=query)
        return self._ask("query_range", query=query, start=time.time() - 60, end=time.time(), step=1)

    def table(self, panel, portfolio):
        """Live series after the merge and organize transformations."""
        frames = []
        for target in panel["targets"]:
            value = f"Value #{target['refId']}" if len(panel["targets"]) > 1 else "Value"
            found = self.series(target, portfolio)
            assert found, target["expr"]
            frames.append(pd.DataFrame({**each["metric"], value: float(each["value"][1])} for each in found))
        merged = frames[0]
        for frame in frames[1:]:
            merged = merged.merge(frame, how="outer", on="portfolio", validate="1:1")
        organize = panel["transformations"][1]["options"]
        kept = merged.drop(columns=[name for name in organize["excludeByName"] if name != "Time"])
        assert set(kept) == set(organize["renameByName"])
        return kept.rename(columns=organize["renameByName"])


@pytest.fixture(scope="module")
def grafana(postgres, tmp_path_factory):
    """The stack's demo in Postgres, read through the provisioned role, and a Prometheus that scrapes it."""
    url, port = postgres.new_database(), free_port()
    config = tmp_path_factory.mktemp("demo") / "rebalancer.toml"
    config.write_text(DEMO.read_text())
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("REBALANCER_DATABASE_URL", url)
        environment.setenv("REBALANCER_READER_PASSWORD", "reads")
        rebalancer("grant-reader", "--config", config)
        rebalancer("seed", "--config", config)
        # Uninvested money puts an account off its targets.
        for account in ("pension", "hedge"):
            rebalancer("flow", account, "1000000", "--config", config)
        database = open_database()
    with (
        closing(database),
        psycopg.connect(url, user=SOURCES[POSTGRES]["user"], password="reads", autocommit=True) as reader,
        serving_metrics(database, "127.0.0.1", port),
        prometheus(tmp_path_factory.mktemp("prometheus"), port) as ask,
    ):
        wait_for(lambda: ask("query", query='ALERTS{severity="info"} offset 2s'), "the first alerts")
        yield Grafana(ask, reader)


def panel_named(dashboard, title):
    return next(panel for panel in DASHBOARDS[dashboard]["panels"] if panel["title"] == title)


def check_table(panel, frame):
    overrides = [each for each in panel["fieldConfig"]["overrides"] if each["matcher"]["id"] == "byName"]
    assert {each["matcher"]["options"] for each in overrides} <= set(frame)
    with_units = {each["matcher"]["options"] for each in overrides if each["properties"][0]["id"] == "unit"}
    assert with_units == set(frame.select_dtypes("number"))
    assert frame[list(with_units)].notna().any().all()


def check_bars(_panel, frame):
    assert isinstance(frame.iloc[0, 0], str)
    assert frame.iloc[:, 0].is_unique
    assert frame.select_dtypes("number").shape[1] == frame.shape[1] - 1 >= 1
    assert frame.notna().all().all()


def check_lines(_panel, frame):
    assert isinstance(frame["time"].iloc[0], datetime)
    assert frame["time"].is_monotonic_increasing
    if "metric" in frame:
        assert frame.shape[1] == 3, "Grafana names series by `metric` only among three columns"
        wide = frame.pivot(index="time", columns="metric")
    else:
        wide = frame.set_index("time")
    assert wide.index.is_unique
    assert wide.select_dtypes("number").shape == wide.shape
    assert (wide.count() >= 2).all()
    assert wide.index[-1] - wide.index[0] > pd.Timedelta(days=330), "charts are full on the first day"


def check_live(panel, target, found):
    assert len(found) == 1 if panel["type"] == "stat" else len(found) > 1
    assert target["instant"] == (panel["type"] != "timeseries")
    points = [point for each in found for point in each.get("values") or [each["value"]]]
    assert all(abs(float(value)) < float("inf") for _, value in points)
    if panel["type"] != "stat":
        label = target["legendFormat"].strip("{}")
        assert len({each["metric"][label] for each in found}) == len(found)


def check_panel(grafana, dashboard, panel, portfolio):
    target = panel["targets"][0]
    assert (target["format"] == "table") == (panel["type"] in ("table", "barchart"))
    if "rawSql" in target:
        since = panel.get("timeFrom", dashboard["time"]["from"].removeprefix("now-"))
        frame = grafana.sql(target["rawSql"], portfolio, since)
        assert not frame.empty
        {"table": check_table, "barchart": check_bars, "timeseries": check_lines}[panel["type"]](panel, frame)
    elif panel["type"] == "table":
        check_table(panel, grafana.table(panel, portfolio))
    else:
        check_live(panel, target, grafana.series(target, portfolio))


@pytest.mark.parametrize(
    ("name", "title"),
    [(name, panel["title"]) for name, each in DASHBOARDS.items() for panel in each["panels"]],
)
def test_the_panel_gets_data_of_the_shape_it_needs(grafana, name, title):
    for portfolio in ("core", "neutral"):
        check_panel(grafana, DASHBOARDS[name], panel_named(name, title), portfolio)


def test_the_overview_and_the_charts_agree_on_each_portfolio(grafana):
    overview = grafana.table(panel_named("overview", "Portfolios"), "").set_index("Portfolio")
    chart = panel_named("portfolio", "Forecast against realised risk")["targets"][0]["rawSql"]

    assert overview["Prices"].to_dict() == {"core": "simulated", "neutral": "simulated"}
    assert overview["Health"].max() < 2
    for name, risk in overview["Realised risk"].items():
        assert grafana.sql(chart, name, "2y")["Realised, 21 days"].iloc[-1] == pytest.approx(risk)


def test_a_portfolio_that_trades_every_day_has_365_of_them_a_year(grafana):
    query = panel_named("estimators", "Portfolios side by side")["targets"][0]["rawSql"]
    columns = "portfolio, active, simulated, mandate, estimator, window_days, '24/7' AS calendar"
    as_coins = f"WITH portfolio_overview AS (SELECT {columns} FROM portfolio_overview) {query}"
    shares, coins = (grafana.sql(each, "", "2y").iloc[0] for each in (query, as_coins))

    assert coins["Realised risk"] == pytest.approx(shares["Realised risk"] * (365 / 252) ** 0.5)
    assert coins["Costs a year"] == pytest.approx(shares["Costs a year"] * 365 / 252)
    assert 1 + coins["Return a year"] == pytest.approx((1 + shares["Return a year"]) ** (365 / 252))


def test_variables_list_the_portfolios_and_find_the_form(grafana):
    variables = {each["name"]: each["query"] for each in DASHBOARDS["portfolio"]["templating"]["list"]}

    assert list(grafana.sql(variables["portfolio"], "")["portfolio"]) == ["core", "neutral"]
    assert grafana.sql(variables["form"], "core").squeeze().endswith("=manual-rebalance")


def test_the_committed_json_is_current():
    committed = {path.name: path.read_text() for path in FOLDER.iterdir()}
    assert committed == dashboard_files(), "run `python -m monitoring.grafana`"


@pytest.mark.parametrize("dashboard", DASHBOARDS.values(), ids=DASHBOARDS)
def test_panels_are_described_provisioned_and_do_not_overlap(dashboard):
    for panel in dashboard["panels"]:
        defaults = panel["fieldConfig"]["defaults"]
        assert all((panel["description"], defaults["unit"], defaults["thresholds"]["steps"]))
        for source in (each["datasource"] for each in (panel, *panel["targets"])):
            assert SOURCES[source["type"]]["uid"] == source["uid"]
    boxes = [panel["gridPos"] for panel in dashboard["panels"]]
    cells = [set(product(range(b["x"], b["x"] + b["w"]), range(b["y"], b["y"] + b["h"]))) for b in boxes]
    assert all(box["x"] + box["w"] <= 24 for box in boxes)
    assert not any(one & other for one, other in combinations(cells, 2))
    used = set(re.findall(r"\$\{?([a-z]+)", json.dumps(dashboard)))
    assert used == {each["name"] for each in dashboard["templating"].get("list", [])}


def test_red_is_where_the_alerts_fire():
    rules = alert_rules()
    for alert, scale in {"Drawdown": scales.DRAWDOWN, "RiskAboveForecast": scales.FORECAST_ERROR}.items():
        assert scale.colours[float(rules[f"Rebalancer{alert}"]["expr"].splitlines()[0].split()[-1])] == "red"
