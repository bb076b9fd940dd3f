"""The fitted factor model: what it finds, and that carrying regressions forward changes nothing."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import portfolio
from portfolio.covariance.factors import regression
from portfolio.covariance.factors.characteristics import Characteristics
from portfolio.covariance.factors.regression import RollingRegressions
from portfolio.covariance.risk_model import FactorRisk
from portfolio.errors import InputError
from tests.support.factor_market import SECTORS, factor_market
from tests.support.factor_returns import factor_returns

PRICES, KEYS, OF_VALUE = factor_market()
KEYS |= {"estimator": "factor"}
STYLES = ["beta", "momentum", "reversal", "volatility", "liquidity", "size"]


@pytest.fixture(scope="module")
def decision():
    return portfolio.optimize(PRICES, **KEYS)


def test_a_factors_returns_are_found_from_the_previous_days_exposures(decision):
    found = decision.factor_model.factor_returns
    assert found.columns.tolist() == ["market", *sorted(SECTORS), *STYLES, "value"]
    assert found.index[-1] == PRICES.index[-1]
    assert found["value"].corr(OF_VALUE) > 0.9
    assert found["market"].corr(PRICES.pct_change().mean(axis=1)) > 0.98
    assert found[SECTORS].sum(axis=1).abs().max() < 1e-9


def test_a_days_factor_returns_are_those_of_weighted_least_squares(decision):
    scores = portfolio.optimize(PRICES.iloc[:-1], **KEYS).factor_model.scores
    year = PRICES.pct_change().iloc[-253:-1]
    fading, market = 0.5 ** (np.arange(252)[::-1] / 63), year.mean(axis=1)
    betas = (fading * market) @ year / (fading @ market**2)
    weights = 1 / (fading @ (year - np.outer(market, betas)) ** 2)
    roots = np.sqrt(weights / weights.mean()).to_numpy()
    priors = np.diag(np.sqrt([0, 2, 2, 2, *[10] * 7]))
    wanted = np.r_[roots * PRICES.pct_change().iloc[-1], np.zeros(11)]
    expected = np.linalg.lstsq(np.vstack([scores * roots[:, None], priors]), wanted)[0]
    np.testing.assert_allclose(decision.factor_model.factor_returns.iloc[-1], expected, atol=1e-10)


def test_the_named_model_is_the_one_that_was_optimised(decision):
    model, weights = decision.factor_model, decision.weights
    exposed = weights @ model.exposures
    variance = exposed @ model.factor_covariance @ exposed + weights**2 @ model.specific_variance
    assert decision.predicted_risk == pytest.approx(np.sqrt(252 * variance))
    as_written = {"value": weights @ KEYS["exposures"]["value"].iloc[-1]}
    assert decision.exposures.to_dict() == pytest.approx((weights @ model.scores).to_dict() | as_written)


def test_the_matrix_is_never_written_out(monkeypatch):
    monkeypatch.setattr(FactorRisk, "dense", None)
    keys = {"mandate": "long_short", "risk_target": 0.05, "group_neutral": True, "max_turnover": 0.3}
    result = portfolio.backtest(PRICES, start=PRICES.index[-50], **KEYS, **keys)
    assert result.periods["forecast_risk"].tolist() == pytest.approx([0.05] * len(result.periods), rel=1e-3)


def test_a_backtest_regresses_each_day_once_and_agrees_with_a_fresh_decision(monkeypatch):
    prices, days = PRICES.copy(), []
    prices.iloc[:450, 0] = prices.iloc[600:603, 1] = prices.iloc[590:, 2] = np.nan
    regress = regression._Design.regress
    monkeypatch.setattr(
        regression._Design,
        "regress",
        lambda self, scores, returns: days.append(len(returns)) or regress(self, scores, returns),
    )
    result = portfolio.backtest(prices, start=prices.index[-41], schedule=4, window=520, **KEYS)
    assert sum(days) <= 520 - 252 + 40

    last = result.walk.decisions[-1]
    fresh = portfolio.optimize(prices.iloc[last.day - 530 : last.day + 1], window=520, **KEYS)
    np.testing.assert_allclose(fresh.targets, last.targets, atol=1e-9)


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.integers(0, 40), st.sampled_from([30, 510, 780]), st.integers(0, 1500)), max_size=4)
)
def test_carried_regressions_equal_fresh_ones_after_any_move_or_revision(windows):
    returns, carried = factor_returns(820, 6), RollingRegressions()
    returns[:300, 0] = np.nan
    for first, days, revised in [(0, 780, 1500), *windows]:
        returns = returns.copy()
        returns[revised : revised + 1, 1] = np.nan
        data = Characteristics(
            returns=returns[first : first + days],
            in_universe=np.ones(6, dtype=bool),
            first_row=first,
            groups={"one": [0, 1], "other": [1, 2, 3]},
        )
        for got, expected in zip(carried.of(data)[1:], RollingRegressions().of(data)[1:], strict=True):
            np.testing.assert_allclose(got, expected, atol=1e-10)


def test_nothing_dated_later_is_seen():
    day = PRICES.index[500]
    earlier = {
        "exposures": {"value": KEYS["exposures"]["value"].loc[:day]},
        "market_caps": KEYS["market_caps"].loc[:day],
    }
    expected = portfolio.optimize(PRICES.loc[:day], **KEYS | earlier).weights
    pd.testing.assert_series_equal(portfolio.optimize(PRICES, as_of=day, **KEYS).weights, expected)


def test_a_bill_fund_among_shares_keeps_its_own_scale():
    bills = np.cumprod(1 + np.random.default_rng(1).normal(1e-4, 1.5e-4, len(PRICES)))
    decision = portfolio.optimize(PRICES.assign(BILL=bills, CASH=1.0), bounds={"CASH": [0, 0]}, **KEYS)
    assert decision.weights["BILL"] > 0.99
    assert decision.predicted_risk == pytest.approx(1.5e-4 * 252**0.5, rel=0.15)
    assert not decision.factor_model.exposures.loc["CASH"].any()


def test_exposures_take_any_usual_shape(decision):
    wide, caps = KEYS["exposures"]["value"], KEYS["market_caps"]
    rows = pd.DataFrame({"value": wide.stack(), "market_cap": caps.stack()})
    long = rows.rename_axis(columns="factor").stack().rename("exposure").reset_index()
    for table in (rows, rows.reset_index(), long, pd.concat({"value": wide, "market_cap": caps}, axis=1)):
        weights = portfolio.optimize(PRICES, **KEYS | {"exposures": table, "market_caps": None}).weights
        np.testing.assert_allclose(weights, decision.weights, atol=1e-9)


def test_a_table_that_has_stopped_is_named():
    keys = KEYS | {"market_caps": KEYS["market_caps"].iloc[:-4]}
    assert "The last date of market_caps is" in " ".join(portfolio.optimize(PRICES, **keys).notes)


@pytest.mark.parametrize(
    ("column", "typed", "message"),
    [("factor", "Value", "both 'value' and 'Value'"), ("ticker", "t44", "'t44' is 'T44' in the prices")],
)
def test_a_second_spelling_is_refused_rather_than_lost(column, typed, message):
    rows = (
        KEYS["exposures"]["value"].iloc[-2:].stack().rename("exposure").reset_index().assign(factor="value")
    )
    rows.loc[rows.index[-1], column] = typed
    with pytest.raises(InputError, match=message):
        portfolio.optimize(PRICES, **KEYS | {"exposures": rows})


def test_a_characteristic_that_began_lately_has_the_risk_of_the_days_since(decision):
    def with_last(days):
        value = KEYS["exposures"]["value"].iloc[-days:]
        return portfolio.optimize(PRICES, **KEYS | {"exposures": {"value": value}})

    young = with_last(30)
    since = decision.factor_model.factor_returns["value"].iloc[-29:]
    variance = young.factor_model.factor_covariance.loc["value", "value"]
    assert variance == pytest.approx((since**2).mean(), rel=0.2)
    assert not young.notes
    assert "exposures.value has under 21 days of history" in with_last(1).notes[0]
