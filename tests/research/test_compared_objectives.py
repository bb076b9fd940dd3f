import tomllib
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.allocation.methods import METHODS
from portfolio.errors import InputError
from portfolio.research.criteria import CRITERIA
from portfolio.settings.comparison import MeasureName
from portfolio.store.comparisons import latest_comparison
from portfolio.store.database import open_database
from tests.support.commands import rebalancer
from tests.support.html_page import Page
from tests.support.portfolios import comparison_rows
from tests.support.research_prices import configure, made_up_prices

PRICES = made_up_prices(days=700)
COMMON = {"estimator": "sample", "window": 100, "schedule": 50}
OWN_KEYS = {"fixed": {"weights": {"S0": 0.6, "S5": 0.4}}, "max_return": {"risk_target": 0.1}}


def compared(*objectives, **keys):
    return portfolio.compare(PRICES, objectives=objectives, **COMMON | keys, workers=1)


def test_each_objective_runs_as_its_own_backtest_and_without_the_keys_of_others():
    listed = [{"name": name, **OWN_KEYS.get(name, {})} for name in METHODS]
    keys = {"objective": "mean_variance", "risk_aversion": 3, "expected_returns": "shrunk", "penalty": "l2"}
    keys["benchmark"] = {"S0": 0.5, "S1": 0.3, "S2": 0.2}
    ranking = compared(*listed, **keys, end=PRICES.index[300])
    assert (len(ranking.table), len(ranking.failures)) == (len(listed), 0)
    for row in ranking.table.itertuples():
        name = row.objective.partition("(")[0]
        kept = {key: value for key, value in keys.items() if key not in row.set_aside}
        settings = COMMON | kept | {"objective": name} | OWN_KEYS.get(name, {})
        alone = portfolio.backtest(PRICES, **settings, start=PRICES.index[100], end=PRICES.index[300])
        np.testing.assert_allclose(ranking.returns.iloc[:, row.Index], alone.returns, atol=1e-12)
    aside = ranking.table.set_index("objective")["set_aside"]
    assert aside["mean_variance"] == ""
    assert set(aside["min_cvar"].split(", ")) == {"penalty", "risk_aversion", "expected_returns"}
    assert any("min_cvar" in note and "penalty" in note for note in ranking.notes)


def test_an_objective_without_an_estimator_runs_once_and_the_present_setting_joins():
    lists = {"estimators": ["qis", "upgma"], "windows": [80, 100], "end": PRICES.index[200]}
    table = compared("equal_weight", "min_cvar", "hrp", "hrp", **lists).table
    assert table["objective"].value_counts().to_dict() == {
        "hrp": 4,
        "min_cvar": 2,
        "equal_weight": 2,
        "min_variance": 1,
    }
    assert table.loc[table["current"], "candidate"].tolist() == ["min_variance with sample on 100 days"]


def test_a_candidate_may_bring_a_table_of_its_own():
    signals = pd.DataFrame([np.linspace(0, 0.2, 6)], PRICES.index[:1], PRICES.columns)
    own = {"expected_returns": "signal", "signal_max_age": 1000}
    listed = [{"name": "mean_variance", "signals": each, **own} for each in (signals, -signals)]
    ranking = compared(*listed)
    for number, each in (("", signals), (" #2", -signals)):
        [row] = ranking.table.index[ranking.table["objective"].str.endswith(f"){number}")]
        alone = portfolio.backtest(PRICES, objective="mean_variance", signals=each, **own, **COMMON)
        np.testing.assert_allclose(ranking.returns.iloc[:, row], alone.returns)
        np.testing.assert_allclose(ranking.backtest(row).returns, alone.returns)


@pytest.mark.parametrize("measure", get_args(MeasureName))
def test_the_best_by_each_measure_ranks_first(measure):
    table = compared("equal_weight", "risk_parity", measure=measure, risk_free_rate=0.02).table
    higher_is_better = measure in ("annual_return", "sharpe_ratio", "sortino_ratio", "information_ratio")
    assert table[measure].tolist() == sorted(table[measure], reverse=higher_is_better)
    np.testing.assert_allclose(table["gap"], (table[measure] - table[measure][0]).abs())
    assert ((table["gap_low"] < table["gap"]) & (table["gap"] < table["gap_high"]))[1:].all()
    assert set(CRITERIA) == set(get_args(MeasureName))


def test_a_present_setting_within_noise_is_kept():
    ranking = compared("min_semivariance", "min_variance", objective="min_cvar", measure="sharpe")
    advice = ranking.recommendations["long_only"]
    assert (advice.candidate, advice.beaten, advice.lines) == ("min_cvar on 100 days", False, ())


def test_a_beaten_setting_gives_way_to_the_calmest_of_the_best_and_its_lines_reproduce_that():
    present = {"objective": "mean_variance", "risk_aversion": 0.5}
    ranking = compared("min_variance", {"name": "min_variance", "max_turnover": 0.05}, **present)
    advice = ranking.recommendations["long_only"]
    assert advice.beaten
    assert advice.lines == ('objective = "min_variance"', "max_turnover = 0.05", "# remove risk_aversion")
    pasted = portfolio.backtest(PRICES, **COMMON, **tomllib.loads("\n".join(advice.lines)))
    [risk] = ranking.table.loc[ranking.table["recommended"], "realized_risk"]
    assert risk == pytest.approx(pasted.summary["realized_risk"])


def test_too_few_days_recommend_nothing():
    advice = compared("equal_weight", end=PRICES.index[200]).recommendations["long_only"]
    assert (advice.candidate, advice.beaten) == (None, None)


def test_a_key_is_accepted_if_a_compared_objective_uses_it():
    table = compared("mean_variance", risk_aversion=1, end=PRICES.index[200]).table
    alone = portfolio.backtest(
        PRICES, objective="mean_variance", risk_aversion=1, **COMMON, end=PRICES.index[200]
    )
    assert table["realized_risk"].iloc[-1] == pytest.approx(alone.summary["realized_risk"])
    with pytest.raises(InputError, match="risk_aversion would have no effect"):
        compared("hrp", risk_aversion=1)


@pytest.mark.parametrize(
    ("candidate", "cause"),
    [
        ({"name": "hrp", "confidence": 0.9}, "confidence would have no effect"),
        ({"name": "min_cvar", "confidence": 95}, "0.95"),
        ({"name": "hrp", "bounds": {"S00": [0, 0.1]}}, "Did you mean 'S0'"),
    ],
)
def test_a_candidates_own_bad_key_fails_it_alone(candidate, cause):
    assert cause in compared(candidate, end=PRICES.index[200]).failures["cause"][0]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"objectives": ["min_var"]}, "Did you mean"),
        ({"objectives": [{"name": "min_cvar", "confidense": 0.9}]}, "Did you mean 'confidence'"),
        ({"objectives": [{"name": "hrp", "window": 50}]}, "under windows"),
        ({"objectives": [{"name": "hrp", "cost_bps": 0}]}, "same for all"),
        ({"objectives": "hrp"}, "list"),
        ({"measure": "sharp_ratio"}, "Did you mean 'sharpe_ratio'"),
    ],
)
def test_bad_requests_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        portfolio.compare(PRICES, **keys)


def test_the_table_is_stored_with_its_recommendation_shown_and_exported(home, backend):
    table = (
        'objective = "mean_variance"\nrisk_aversion = 0.5\n[portfolios.core.compare]\nmeasure = "cvar"\n'
        'objectives = ["risk_parity", { name = "risk_parity", max_weight = 0.2 }]'
    )
    prices = configure(home.parent, PRICES, table)
    rebalancer("run", "--as-of", f"{prices.index[-1]:%Y-%m-%d}")
    printed = rebalancer("compare", "--store", "--report", "page.html").out
    with open_database().read() as session:
        stored = latest_comparison(session, "core")
        rows = comparison_rows(session, stored.id)
    assert (stored.measure, stored.beaten) == ("expected_shortfall", True)
    assert [row.is_current for row in rows] == [False, False, True]
    assert rows[-1].measured == pytest.approx(
        rebalancer("backtest", "--json").json["summary"]["expected_shortfall"]
    )
    for shown in (printed, stored.recommendation, Page(Path("page.html")).text):
        assert 'objective = "risk_parity"' in shown
        assert "clearly beaten" in shown
    assert 'rebalancer_setting_beaten{portfolio="core"} 1' in rebalancer("metrics").out


def test_fixed_weights_give_way_with_the_tickers_that_they_named():
    ranking = compared("min_variance", objective="fixed", weights={"S0": 0.1, "S5": 0.9})
    lines = ranking.recommendations["long_only"].lines
    assert lines == ('objective = "min_variance"', 'tickers = ["S0", "S5"]', "# remove weights")
    pasted = portfolio.backtest(PRICES, **COMMON, **tomllib.loads("\n".join(lines)))
    np.testing.assert_allclose(ranking.returns.iloc[:, 0], pasted.returns)


def test_a_rival_model_may_hold_tickers_that_the_present_weights_do_not(home):
    rival, keys = {"S0": 0.3, "S2": 0.7}, {"objective": "fixed", "start": PRICES.index[200]}
    alone = portfolio.backtest(PRICES, weights=rival, schedule=50, **keys)
    ranking = compared({"name": "fixed", "weights": rival}, **keys, **OWN_KEYS["fixed"])
    [risk] = ranking.table.loc[~ranking.table["current"], "realized_risk"]
    assert risk == pytest.approx(alone.summary["realized_risk"])

    table = (
        'objective = "fixed"\nweights = { S0 = 0.6, S5 = 0.4 }\n[portfolios.core.compare]\nobjectives = ['
        '{ name = "fixed", weights = "rival.csv" }, { name = "fixed", weights = { S22 = 1 } }]'
    )
    configure(home.parent, PRICES, table)
    (home.parent / "rival.csv").write_text("ticker,weight\nS0,0.3\nS2,0.7\n")
    result = rebalancer("compare", "--json").json
    assert len(result["ranking"]) == 2
    assert ["no prices for 'S22'" in each["cause"] for each in result["failures"]] == [True]


def test_a_setting_whose_rivals_all_failed_is_not_called_the_best():
    advice = compared({"name": "fixed", "weights": {"S99": 1}}).recommendations["long_only"]
    assert (advice.candidate, advice.beaten) == (None, None)
    assert "Every other candidate failed" in advice.text


def test_the_recommendation_says_what_return_less_risk_costs():
    calm = {"name": "fixed", "weights": {"S0": 0.2}}
    growing = PRICES.mul(1.002 ** np.arange(len(PRICES)), axis=0)
    ranking = portfolio.compare(growing, objectives=[calm], **COMMON, workers=1)
    new, old = ranking.table["annual_return"]
    text = ranking.recommendations["long_only"].text
    assert f"it returned {new:.2%} a year, and the present setting {old:.2%}" in text
