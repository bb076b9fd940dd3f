import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import portfolio
from portfolio.covariance import ESTIMATORS
from portfolio.decision import fitting
from portfolio.errors import InputError
from portfolio.research.comparison.verdict import verdict
from portfolio.research.criteria import RISK
from portfolio.settings.comparison import CompareSettings
from tests.support.research_prices import made_up_prices, with_outage

PRICES = made_up_prices(assets=14)
LISTS = {"estimators": ["sample", "upgma"], "windows": [12, 100], "mandates": ["long_only", "long_short"]}


@pytest.fixture(scope="module")
def ranking():
    return portfolio.compare(PRICES, **LISTS, max_weight=0.4)


def test_each_row_is_the_backtest_of_its_settings_on_the_same_days(ranking):
    assert len(ranking.table) == 6
    for row in ranking.table.itertuples():
        settings = {"estimator": row.estimator, "window": row.window, "mandate": row.mandate}
        alone = portfolio.backtest(PRICES, **settings, max_weight=0.4, start=PRICES.index[100])
        pd.testing.assert_series_equal(ranking.returns.iloc[:, row.Index], alone.returns, check_names=False)
        assert (row.turnover, row.n90) == pytest.approx((alone.summary["turnover"], alone.summary["n90"]))
    pd.testing.assert_frame_equal(ranking.backtest(5).weights, alone.weights)


def test_ranks_run_within_each_mandate(ranking):
    for mandate, rows in ranking.table.groupby("mandate"):
        assert rows["rank"].tolist() == [1, 2, 3]
        assert rows["realized_risk"].is_monotonic_increasing
        assert f"{rows['estimator'].iloc[0]} on 100 days realised the least" in ranking.verdicts[mandate]


def test_the_t_test_pairs_months_with_sample_on_the_same_window(ranking):
    returns = ranking.returns[["long_only: upgma on 100 days", "long_only: sample on 100 days"]].iloc[:315]
    monthly = returns.groupby(np.arange(315) // 21).std().to_numpy().T
    rows = ranking.table.set_index(["mandate", "estimator", "window"])
    assert rows.loc[("long_only", "upgma", 100), "p_vs_sample"] == pytest.approx(
        stats.ttest_rel(*monthly).pvalue
    )
    assert np.isnan(rows.loc[("long_only", "upgma", 12), "p_vs_sample"])


def test_a_singular_candidate_is_listed_with_its_cause(ranking):
    assert ranking.failures[["estimator", "window"]].to_numpy().tolist() == [["sample", 12]] * 2
    assert ranking.failures["cause"].str.contains("singular").all()
    assert json.loads(json.dumps(ranking.to_dict(), allow_nan=False))["ranking"][0]["p_vs_leader"] is None


def test_worker_processes_give_the_same_ranking(ranking):
    shares = []
    parallel = portfolio.compare(PRICES, **LISTS, max_weight=0.4, workers=2, on_progress=shares.append)
    pd.testing.assert_frame_equal(parallel.table, ranking.table)
    assert shares == [0.25, 0.5, 0.75, 1]


def test_mandates_share_each_matrix(monkeypatch):
    calls, estimate = [], fitting.estimate
    monkeypatch.setattr(
        fitting, "estimate", lambda *given, **labels: calls.append(given) or estimate(*given, **labels)
    )
    mandates = ["long_only", "long_short", "beta_neutral", "market_neutral"]
    result = portfolio.compare(PRICES, estimators=["qis", "qis"], mandates=mandates, window=100, workers=1)
    assert result.table["mandate"].tolist() == mandates
    assert len(calls) == result.table["decisions"][0]


def test_by_default_every_estimator_runs_beside_the_portfolios_own():
    own = {"name": "signature", "level": 2}
    table = portfolio.compare(PRICES, estimator=own, window=300, schedule=60).table
    assert set(table["estimator"]) == {*ESTIMATORS, "signature(level=2)"}
    assert table.loc[table["current"], "estimator"].tolist() == ["signature(level=2)"]


def test_a_refused_combination_does_not_stop_the_rest():
    mandates = ["long_only", "long_short"]
    result = portfolio.compare(PRICES, estimators=["qis"], mandates=mandates, objective="risk_parity")
    assert result.table["mandate"].tolist() == ["long_only"]
    assert "long only" in result.failures["cause"][0]


def test_too_early_a_start_waits_until_every_candidate_has_history():
    result = portfolio.compare(PRICES, estimators=["upgma"], windows=[20, 200], start=PRICES.index[30])
    assert [result.backtest(row).weights.index[0] for row in (0, 1)] == [PRICES.index[60]] * 2


def test_a_candidate_that_cannot_start_with_the_others_is_not_ranked():
    listed_late = PRICES.copy()
    listed_late.iloc[:50] = np.nan
    result = portfolio.compare(listed_late, estimators=["upgma"], windows=[20, 200], start=PRICES.index[100])
    assert result.table["window"].tolist() == [20]
    assert "Start the comparison later" in result.failures["cause"][0]


def test_waits_are_shown_with_the_ranking():
    result = portfolio.compare(with_outage(PRICES, [140]), estimators=["qis"], window=100, schedule=20)
    assert result.table["waits"][0] == 1
    assert "failed to rebalance on 1" in result.warnings[0]


@pytest.mark.parametrize(
    ("lows", "words"),
    [
        ([0.001, 0.002], "is more than noise."),
        ([-0.001, 0.002], "is within noise; it clearly beats 1 of the 2 others."),
        ([0.001, -0.002], "but its lead over c on 250 days is not."),
        ([np.nan, np.nan], "too few to tell"),
    ],
)
def test_the_verdict_follows_the_intervals(lows, words):
    names = [f"{name} on 250 days" for name in "abc"]
    shared = {"mandate": "long_only", "realized_risk": 0.1, "gap": 0.003, "gap_high": 0.01}
    assert words in verdict(pd.DataFrame({"candidate": names, "gap_low": [0, *lows], **shared}), RISK)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"estimators": ["ledoit"]}, "Did you mean 'ledoit_wolf'"),
        ({"windows": [5]}, "windows"),
        ({"windows": [5000]}, "nothing to test"),
        ({"windows": list(range(10, 200))}, "the limit is 1,000"),
        ({"estimators": ["sample"], "windows": [12]}, "Every candidate failed.*singular"),
        ({"workers": 0}, "workers"),
    ],
)
def test_bad_requests_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        portfolio.compare(PRICES, **settings)


@pytest.mark.parametrize("cron", ["weekly", "0 6 * *", "0 6 31 2 *", "0 0 6 * * 6"])
def test_a_schedule_that_is_not_five_fields_or_never_fires_is_refused(cron):
    with pytest.raises(InputError, match="cron"):
        CompareSettings.parse({"cron": cron})
