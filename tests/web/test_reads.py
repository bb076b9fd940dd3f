"""What the pages and the API say, and that no request to the API ends in a server error."""

import os
import re
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from portfolio.service.reading import attention, browsing
from rebalancer.web import charts
from rebalancer.web.declarations import ACTIONS, READS
from tests.support.commands import rebalancer
from tests.support.console import recent_prices, running_console, write_world
from tests.support.portfolios import returns_by_shares

PRICES = recent_prices()
DAYS = PRICES.index
HALVES = 'objective = "equal_weight"\ntickers = ["A", "B"]\nschedule = "never"\nexecution_lag = 0\n'


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def console(request, tmp_path_factory):
    folder, prices = tmp_path_factory.mktemp("reads"), PRICES.copy()
    prices.loc[DAYS[-1], "H"] *= 3
    config = write_world(
        folder, {"core": HALVES, "careful": "require_approval = true\nmax_unpriced = 0.5"}, prices
    )
    url = f"sqlite:///{folder}/own.db"
    if request.param == "postgres":
        url = request.getfixturevalue("postgres").new_database()
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("REBALANCER_DATABASE_URL", url)
        environment.setenv("REBALANCER_CONFIG", str(config))
        rebalancer("run", "core", "--as-of", DAYS[-100].date())
        rebalancer("run", status=None)
        rebalancer("holdings", "core", "--cash", "1000")
        with running_console(config) as running:
            yield running


def test_a_portfolios_track_is_that_of_its_shares(console):
    track = console.get("/portfolios/core")["track"]
    returns = returns_by_shares(PRICES[["A", "B"]], {DAYS[-100]: {"A": 0.5, "B": 0.5}}, cost_bps=5)
    assert track["days"] == [str(day.date()) for day in DAYS[-100:]]
    assert track["value"] == pytest.approx((1 + returns).cumprod().tolist())
    assert track["realized_risk"][-1] == pytest.approx(returns[-63:].std() * 252**0.5)


def test_the_api_says_what_the_commands_say(console):
    for path, command in (
        ("/portfolios/careful/decisions/2", ("explain", "careful", "--top", 100)),
        ("/portfolios/core/attribution", ("attribution", "core")),
        ("/portfolios/core/risk", ("risk", "core")),
    ):
        assert console.get(path).items() <= rebalancer(*command, "--json").json.items(), path
    [suspect], [finding] = console.get("/prices"), rebalancer("prices", "list", "--json").json
    assert (
        (suspect["ticker"], suspect["day"])
        == (finding["ticker"], finding["day"])
        == ("H", str(DAYS[-1].date()))
    )
    assert console.get("/price", ticker="H")["close"] == pytest.approx(3 * PRICES["H"].iloc[-1])


def test_the_overview_lists_what_needs_a_person_most_pressing_first(console, monkeypatch):
    def concerns():
        return [(each["concern"], each["portfolio"]) for each in console.get("/overview")["matters"]]

    assert [each for each in concerns() if each[0] != "doubt"] == [
        ("proposal", "careful"),
        ("suspect prices", "careful"),
        ("off targets", "core"),
    ]
    later = attention.now() + timedelta(days=7)
    monkeypatch.setattr(attention, "now", lambda: later)
    assert concerns()[1:3] == [("missed run", "careful"), ("missed run", "core")]


def test_paging_gives_each_row_once(console, monkeypatch):
    monkeypatch.setattr(browsing, "PAGE_ROWS", 2)
    first = console.get("/runs")
    second = console.get("/runs", before=first["older"])
    assert ([row["id"] for row in first["rows"] + second["rows"]], second["older"]) == ([3, 2, 1], None)


def test_a_slow_page_is_worked_out_again_after_a_change(console):
    before = console.get("/accounts/core")["holdings"]["cash"]
    rebalancer("flow", "core", "250")
    assert console.get("/accounts/core")["holdings"]["cash"] == before + 250


def test_the_api_describes_every_read_and_action(console):
    paths = console.anonymous().get("/openapi.json").json()["paths"]
    assert {f"/api{each.path}" for each in READS} | {
        f"/api/actions/{name}" for name in ACTIONS
    } <= paths.keys()


def test_schemathesis_finds_no_server_error(console):
    """Each operation gets valid and invalid requests, and some that name what exists."""
    headers = {"Authorization": f"Bearer {console.token('fuzzer', 'approver')}"}
    schema = schemathesis.openapi.from_url(f"{console.url}/openapi.json")
    real = {"name": "core", "portfolio": "careful", "account": "core", "ticker": "H", "decision": 2}
    checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
    for operation in (each.ok() for each in schema.get_all_operations()):
        cases = st.one_of(
            [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]
        )
        examples = (
            1 if "submission_id" in operation.path else int(os.environ.get("REBALANCER_API_EXAMPLES", 8))
        )

        @given(cases, st.booleans())
        @settings(max_examples=examples, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        def answers_properly(case, names_what_exists):
            for values in (case.path_parameters, case.query, case.body):
                if names_what_exists and isinstance(values, dict):
                    values.update({key: real[key] for key in real.keys() & values.keys()})
            case.call_and_validate(headers=headers, checks=checks)

        answers_properly()


@given(st.lists(st.none() | st.floats(-1e6, 1e6).map(lambda value: round(value, 4)), min_size=2, max_size=40))
def test_a_chart_keeps_every_known_point_inside_its_frame(values):
    days = [date(2020, 1, 1) + timedelta(days=9 * number) for number in range(len(values))]
    drawn = charts.over_time("<b>", days, {"<i>": values})
    points = np.array(re.findall(r"[ML](-?[\d.]+) (-?[\d.]+)", drawn), float).reshape(-1, 2)
    known = [value for value in values if value is not None]
    assert len(points) == len(known)
    assert ((points >= 0) & (points <= 1000)).all()
    assert (np.diff(points[np.argsort(known, kind="stable"), 1]) <= 0).all()
    assert not re.search("<[bi]>", drawn)


def test_the_return_is_drawn_beside_the_benchmarks(home, monkeypatch):
    # The module's console may still be running on a database and a configuration of its own.
    for name in ("REBALANCER_DATABASE_URL", "REBALANCER_CONFIG"):
        monkeypatch.delenv(name, raising=False)
    Path("index.csv").write_text(f"date,ticker,weight\n{DAYS[0].date()},A,0.8\n{DAYS[0].date()},B,0.2\n")
    config = write_world(".", {"core": HALVES + 'benchmark = "index.csv"', "plain": HALVES}, PRICES)
    rebalancer("run", "--as-of", DAYS[-10].date())
    rebalancer("run")
    worth = (PRICES[["A", "B"]] / PRICES.iloc[0][["A", "B"]] @ [0.8, 0.2])[-10:]
    with running_console(config) as console:
        track = console.get("/portfolios/core")["track"]
        core, plain = (console.api("viewer").get(f"/portfolios/{name}").text for name in ("core", "plain"))
    assert track["benchmark_value"] == pytest.approx((worth / worth.iloc[0]).tolist())
    assert '<span class="series1">Benchmark</span>' in core
    assert '<span class="series1">Market (' in plain


def test_a_shock_may_be_written_in_percent_as_on_the_command_line(console):
    percent, fraction = (console.get("/portfolios/core/risk", shock=text) for text in ("A=-20%", "A=-0.2"))
    assert percent["shocks"] == fraction["shocks"] != []


def test_an_account_that_is_added_to_their_file_is_listed_at_once(home):
    accounts = Path("accounts.csv")
    accounts.write_text("account,portfolio\nann,core\n")
    config = write_world(
        Path.cwd(), {"core": HALVES}, PRICES, top='sqlite = "own.db"\naccounts_file = "accounts.csv"'
    )
    with running_console(config) as console:
        for _ in range(2):
            assert [each["name"] for each in console.get("/accounts")] == ["ann", "core"]
        accounts.write_text("account,portfolio\nann,core\nbob,core\n")
        assert [each["name"] for each in console.get("/accounts")] == ["ann", "bob", "core"]
