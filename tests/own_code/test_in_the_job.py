"""Who may name code, whose run it can fail, and what the record keeps of it."""

import importlib
import sys
from pathlib import Path

import pandas as pd
import pytest
from prefect.settings import PREFECT_API_URL, temporary_settings
from sqlalchemy import text

import portfolio
from flows import configuration
from flows.compare import compare
from portfolio.errors import InputError
from portfolio.store.database import open_database
from tests.support.commands import rebalancer, rebalancer_process
from tests.support.portfolios import TICKERS, all_rows, configure, query, track

OWN = 'objective = "mine:inverse_volatility"'
TRAP = "from pathlib import Path\nPath('sprung').touch()\ndef estimator(returns): return returns.cov()\n"


def run(day, *arguments, status=0):
    reports = rebalancer("run", "--as-of", day, "--json", *arguments, status=status).json
    return {report["portfolio"]: report for report in reports}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (
            "def weights(view, inputs):\n    print('so far')\n    return 1 / 0",
            "line 3 of broken.py: ZeroDivisionError",
        ),
        ("raise SystemExit(0)", "cannot be loaded at line 1 of broken.py: SystemExit"),
        ("def weights(:", "SyntaxError"),
        ("import no_such_library", "No module named 'no_such_library'"),
        ("weights = 3", "is a int, not a function"),
        ("", "has no weights"),
    ],
)
def test_its_failure_fails_only_its_portfolio_whose_record_goes_on(prices, source, cause):
    Path("broken.py").write_text("def weights(view, inputs): return {'A': 1}")
    configure('objective = "broken:weights"', other="")
    run("2023-01-31")
    Path("broken.py").write_text(source)

    reports = run("2023-02-28", status=1)

    assert [report["outcome"] for report in reports.values()] == ["failed", "published"]
    assert cause in reports["core"]["message"]
    assert rebalancer("weights", "core", "--json").json["as_of"] == "2023-01-31"
    assert track()["daily_return"].iloc[-1] == pytest.approx(prices["A"].pct_change()["2023-02-28"])


def test_a_source_that_fails_for_some_tickers_fails_only_their_portfolio(prices):
    Path("vendor.py").write_text(
        "import mine\ndef closes(tickers, start, end, key):\n"
        "    assert 'A' not in tickers, 'HTTP 500'\n    return mine.warehouse(tickers, start, end)"
    )
    source = 'source = { name = "vendor:closes", key = "s3cret" }'
    configure('tickers = ["A", "B"]', source=source, other='tickers = ["B", "C"]')
    reports = run("2023-01-31", status=1)
    assert [report["outcome"] for report in reports.values()] == ["failed", "published"]
    assert "HTTP 500" in reports["core"]["message"]
    assert "s3cret" not in str(all_rows())


def test_a_module_named_like_an_installed_one_is_refused(prices):
    Path("tasks.py").write_text("def weights(view, inputs): return {'A': 1}")
    configure('objective = "tasks:weights"')
    assert "name of another module" in run("2023-01-31", status=1)["core"]["message"]


def test_an_edit_shows_in_the_next_decision_and_in_the_replay_of_the_last(prices):
    configure(OWN)
    first = run("2023-01-31")["core"]["decision"]
    Path("mine.py").write_text(Path("mine.py").read_text().replace("** -0.5", "** -1.0"))
    second = run("2023-02-28")["core"]["decision"]

    versions = [decision["code"][0]["version"] for decision in (first, second)]
    assert len(set(versions)) == 2
    changes = rebalancer("explain", "core", "--json").json["changed_settings"]
    assert changes == {"the objective mine:inverse_volatility": versions}
    old, new = rebalancer("replay", "core", "--all", "--json", status=1).json
    assert old["differences"]
    assert versions[0] in old["changed_code"][0]
    assert (new["differences"], new["changed_code"]) == ([], [])


def test_the_database_alone_cannot_name_code(prices):
    configure()
    run("2023-01-31")
    Path("trap.py").write_text(TRAP)
    with open_database().write() as session:
        session.connection().execute(
            text("UPDATE decision SET settings = replace(settings, 'ledoit_wolf', :code)"),
            {"code": "trap:estimator"},
        )

    assert "--code trap:estimator" in rebalancer("replay", "core", status=2).err
    for command in ("report", "explain", "weights", "status"):
        rebalancer(command, "core")
    assert not Path("sprung").exists()
    assert "differs" in rebalancer("replay", "core", "--code", "trap:estimator", status=1).out


def test_a_flows_form_cannot_name_code_but_the_command_line_can_through_the_same_flow(prices, prefect_api):
    configure()
    Path("trap.py").write_text(TRAP)
    blend = {"name": "blend", "parts": {"qis": 1, "trap:estimator": 1}}
    with temporary_settings({PREFECT_API_URL: prefect_api}):
        for estimator in ("trap:estimator", {"name": "trap:estimator", "user_code": None}, blend):
            with pytest.raises(InputError, match="only the configuration file and the command line"):
                compare("core", estimators=[estimator], workers=1)
    assert not Path("sprung").exists()

    arguments = ("compare", "--store", "--estimator", "qis,mine:damped", "--workers", 1)
    rebalancer_process(*arguments, PREFECT_API_URL=prefect_api)
    assert set(query("SELECT estimator FROM latest_comparison")["estimator"]) == {"qis", "mine:damped"}


def test_a_deployment_runs_no_code_for_a_file_that_a_form_passes_off_as_its_configuration(
    prices, monkeypatch
):
    configure(OWN)
    Path("uploads").mkdir()
    for name in ("uploads/rebalancer.toml", "prices.csv", "second.toml"):
        Path(name).write_text(Path("rebalancer.toml").read_text())
    monkeypatch.setenv("PREFECT__RUNTIME__DEPLOYMENT__ID", "a deployment")

    for name in (None, "second.toml"):
        assert configuration.open_workspace(name).config.portfolio("core").objective.user_code
    for name in ("uploads/rebalancer.toml", "prices.csv"):
        with pytest.raises(InputError, match="runs code only for"):
            configuration.open_workspace(name)


def test_drift_past_a_constraint_is_measured(prices):
    Path("limit.py").write_text(
        "import portfolio\ndef floor(view):\n"
        "    return portfolio.Exposure({t: t == 'H' for t in view.tickers}, 0.5, 0.5)"
    )
    configure(f'tickers = {TICKERS}\nconstraints = ["limit:floor"]')
    weights = run("2023-01-31")["core"]["decision"]["weights"]
    run("2023-02-21")

    values = (prices.loc["2023-02-21"] / prices.loc["2023-02-01"]).mul(pd.Series(weights))
    [line] = [line for line in rebalancer("metrics").out.splitlines() if 'limit="own"' in line]
    assert float(line.split()[-1]) == pytest.approx(abs(values["H"] / values.sum() - 0.5))


def test_broken_code_shows_before_a_rebalance_is_due(prices):
    configure(OWN)
    run("2023-01-31")
    configure('objective = { name = "mine:inverse_volatility", power = 2 }')
    assert "has no option power" in run("2023-02-01", status=1)["core"]["message"]


def test_the_version_is_of_the_code_that_ran_with_all_that_it_imports(prices, monkeypatch):
    Path("sizes.py").write_text("FIRST = 0.6")
    Path("tilt.py").write_text(
        "import sizes\ndef weights(*_): return {'A': sizes.FIRST, 'B': 1 - sizes.FIRST}"
    )
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    imported = importlib.import_module("tilt").weights

    def decided(objective):
        decision = portfolio.optimize(prices, objective=objective)
        return decision.weights["A"], decision.code[0].version

    by_callable, by_name = decided(imported), decided("tilt:weights")
    Path("sizes.py").write_text("FIRST = 0.7")

    assert decided(imported) == by_callable
    weight, version = decided("tilt:weights")
    assert (by_name[0], weight) == (0.6, 0.7)
    assert version != by_name[1]
