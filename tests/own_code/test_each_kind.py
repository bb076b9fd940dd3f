"""The manual's example of each kind, through every interface, against a separate calculation."""

import json
from pathlib import Path

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest

import portfolio
import portfolio.errors
from tests.support.commands import rebalancer
from tests.support.portfolios import TICKERS, query

DAYS = ["2023-01-31", "2023-02-28", "2023-03-31"]
WINDOW = 100


def least(objective, *limits):
    weights = cp.Variable(len(TICKERS), nonneg=True)
    constraints = [cp.sum(weights) == 1, *(limit(weights) for limit in limits)]
    cp.Problem(cp.Minimize(1e4 * objective(weights)), constraints).solve(
        cp.CLARABEL, tol_gap_abs=1e-12, tol_gap_rel=1e-12
    )
    return weights.value


def variance(returns):
    return lambda weights: cp.quad_form(weights, np.cov(returns.T))


def damped(returns):
    scales = np.where(np.eye(len(TICKERS)), 1, 0.7)
    return least(lambda weights: cp.quad_form(weights, np.cov(returns.T) * scales))


def inverse_volatility(returns):
    return (1 / returns.std() / (1 / returns.std()).sum()).to_numpy()


def reversal(returns):
    daily = -0.1 * returns.to_numpy()[-10:].sum(axis=0) / 252
    return least(lambda weights: 2 * variance(returns)(weights) - daily @ weights)


def few_volatile(returns):
    volatile = np.argsort(returns.std().to_numpy())[4:]
    return least(variance(returns), lambda weights: cp.sum(weights[volatile]) <= 0.01)


KINDS = {
    "estimator": ({"estimator": {"name": "mine:damped", "keep": 0.7}}, damped),
    "objective": ({"objective": "mine:inverse_volatility"}, inverse_volatility),
    "forecast of returns": (
        {
            "objective": "mean_variance",
            "risk_aversion": 2,
            "expected_returns": {"name": "mine:reversal", "days": 10},
        },
        reversal,
    ),
    "constraint": ({"constraints": [{"name": "mine:few_volatile", "most": 0.01}]}, few_volatile),
    "price source": ({}, lambda returns: least(variance(returns))),
}


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {as_toml(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(as_toml, value))}]" if isinstance(value, list) else json.dumps(value)


def in_order(weights):
    return pd.Series(weights).reindex(TICKERS, fill_value=0.0).to_numpy()


@pytest.fixture(params=KINDS)
def case(request, prices):
    keys, reference = KINDS[request.param]
    keys = {"estimator": "sample", "window": WINDOW, "tickers": TICKERS} | keys
    given = "mine:warehouse" if request.param == "price source" else "prices.parquet"
    source = f'source = "{given}"' if ":" in given else f'source = "files"\npath = "{given}"'
    lines = [f"{key} = {as_toml(value)}" for key, value in keys.items()]
    Path("rebalancer.toml").write_text("\n".join(["[prices]", source, "[portfolios.core]", *lines]))
    expected = {day: reference(prices.pct_change().loc[:day].tail(WINDOW)) for day in DAYS}
    return request.param, given, keys, expected


def test_it_works_from_python(case, prices):
    kind, given, keys, expected = case
    given = given if ":" in given else prices
    decision = portfolio.optimize(given, as_of=DAYS[0], **keys)
    assert in_order(decision.weights) == pytest.approx(expected[DAYS[0]], abs=1e-6)
    assert [code.kind for code in decision.code] == [kind]

    span = {"start": DAYS[0], "end": "2023-04-14"}
    result = portfolio.backtest(given, **span, **keys)
    assert result.weights[TICKERS].to_numpy() == pytest.approx(np.array([*expected.values()]), abs=1e-6)
    ranking = portfolio.compare(given, estimators=[keys["estimator"], "qis"], workers=1, **span, **keys)
    [risk] = ranking.table["realized_risk"][ranking.table["current"]]
    assert risk == pytest.approx(result.returns.std() * 252**0.5)


def test_it_works_in_the_commands_the_job_and_replay(case):
    kind, given, keys, expected = case
    settings = [word for key, value in keys.items() for word in ("--set", f"{key}={as_toml(value)}")]
    optimised = rebalancer("optimize", given, "--as-of", DAYS[0], *settings, "--json").json
    assert in_order(optimised["weights"]) == pytest.approx(expected[DAYS[0]], abs=1e-6)

    for day in DAYS:
        [report] = rebalancer("run", "--as-of", day, "--json").json
        assert in_order(report["decision"]["weights"]) == pytest.approx(expected[day], abs=1e-6)
    [code] = rebalancer("weights", "core", "--json").json["code"]
    assert (code["kind"], code["name"][:5]) == (kind, "mine:")
    assert code["name"] in rebalancer("explain", "core").out
    assert [each["differences"] for each in rebalancer("replay", "core", "--all", "--json").json] == [[]] * 3

    rebalancer("run", "--as-of", "2023-04-14")
    span = ("--start", DAYS[0], "--end", "2023-04-14", "--json")
    tested = [day["return"] for day in rebalancer("backtest", *span).json["daily"]]
    assert query("SELECT daily_return FROM track_day ORDER BY day")["daily_return"].tolist() == pytest.approx(
        tested
    )
    ranking = rebalancer(
        "compare", "--estimator", as_toml(keys["estimator"]), "--estimator", "qis", *span
    ).json
    [own] = [row for row in ranking["ranking"] if row["current"]]
    assert own["realized_risk"] == pytest.approx(np.std(tested, ddof=1) * 252**0.5)


def test_worker_processes_find_the_code_and_tell_lambdas_apart(prices):
    estimators = ["mine:damped", lambda returns: returns.cov(), lambda returns: np.diag(returns.var())]
    alone, shared = (
        portfolio.compare(prices, estimators=estimators, window=WINDOW, workers=workers).table
        for workers in (1, 2)
    )
    pd.testing.assert_frame_equal(shared, alone)
    assert alone["estimator"].nunique() == alone["realized_risk"].nunique() == 3


def test_workers_that_are_used_again_take_the_code_of_the_present_folder(prices, monkeypatch):
    for name, matrix in (("first", "returns.cov()"), ("second", "np.diag(returns.var())")):
        Path(name).mkdir()
        monkeypatch.chdir(name)
        Path("models.py").write_text(f"import numpy as np\ndef risk(returns): return {matrix}")
        alone, shared = (
            portfolio.compare(prices, estimators=["models:risk", "qis"], window=WINDOW, workers=workers).table
            for workers in (1, 2)
        )
        assert len(alone) == 2
        pd.testing.assert_frame_equal(shared, alone)


def test_a_module_of_the_same_name_earlier_on_the_path_is_never_run_in_its_place(prices, monkeypatch):
    Path("twin.py").write_text("def risk(returns): return returns.cov()")
    monkeypatch.syspath_prepend(Path.cwd())
    portfolio.optimize(prices, estimator="twin:risk")
    Path("other").mkdir()
    monkeypatch.chdir("other")
    Path("twin.py").write_text("def risk(returns): return 2 * returns.cov()")
    with pytest.raises(portfolio.errors.PluginError, match="Rename it"):
        portfolio.optimize(prices, estimator="twin:risk")


def test_an_entry_point_gives_a_short_name_and_its_packages_version(prices, tmp_path, monkeypatch):
    installed = tmp_path / "site-packages"
    (record := installed / "quant-1.4.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: quant\nVersion: 1.4\n")
    (record / "top_level.txt").write_text("quant\n")
    (record / "entry_points.txt").write_text("[rebalancer.estimators]\nplain = quant:plain\n")
    (installed / "quant.py").write_text("def plain(returns):\n    return returns.cov()\n")
    monkeypatch.syspath_prepend(installed)

    decision, built_in = (portfolio.optimize(prices, estimator=name) for name in ("plain", "sample"))

    assert decision.weights.to_numpy() == pytest.approx(built_in.weights.to_numpy())
    assert decision.forecast_risk == pytest.approx(built_in.forecast_risk)
    assert (decision.code[0].name, decision.code[0].version[:11]) == ("plain", "1.4, source")
    with pytest.raises(portfolio.errors.InputError, match="Did you mean 'plain'"):
        portfolio.optimize(prices, estimator="plian")


def test_it_serves_in_a_blend_and_in_the_choice_of_a_penalty(prices):
    returns = prices.pct_change().dropna()
    blend = {"name": "blend", "parts": {"mine:damped": 1, "sample": 1}}
    expected = returns.cov() * np.where(np.eye(len(TICKERS)), 1, 0.75)
    pd.testing.assert_frame_equal(portfolio.estimate_covariance(returns, blend), expected)

    last_days = []
    portfolio.optimize(
        prices,
        window=WINDOW,
        penalty="l2",
        estimator=lambda frame: last_days.append(frame.index[-1]) or frame.cov(),
    )
    assert last_days == [prices.index[-1], prices.index[-21]]
