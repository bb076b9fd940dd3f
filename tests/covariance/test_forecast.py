import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import portfolio
from portfolio.covariance import Estimator, RiskForecaster, estimate, forecast_risk
from tests.support.factor_returns import factor_market, factor_returns, minimum_variance
from tests.support.reference_data import shared_panel


def forecast(weights, returns, name="ledoit_wolf", horizon_days=21, fitted=True):
    model = estimate(returns, Estimator.parse(name))
    return forecast_risk(weights, returns, model, horizon_days=horizon_days, fitted=fitted)


def risk(weights, covariance):
    return np.sqrt(252 * weights @ covariance @ weights)


@pytest.mark.parametrize(
    "name", ["sample", "ledoit_wolf", "qis", "single_index", "upgma", "network", "adaptive", "adaptive_peers"]
)
def test_the_forecast_is_near_the_true_risk_of_optimised_weights(name):
    ratios = []
    for seed in range(30):
        returns, truth = factor_market(250, 100, seed)
        weights = minimum_variance(estimate(returns, Estimator.parse(name)).matrix)
        ratios.append(forecast(weights, returns, name) / risk(weights, truth))
    # The allowance is sized for real returns, whose tails and drift hide more than these normal ones do.
    assert 0.95 < np.mean(ratios) < 1.35


def test_weights_that_were_not_fitted_get_no_allowance():
    ratios, weights = [], np.full(100, 0.01)
    for seed in range(20):
        returns, truth = factor_market(120, 100, seed)
        ratios.append(forecast(weights, returns, fitted=False) / risk(weights, truth))
    assert np.mean(ratios) == pytest.approx(1, abs=0.05)


def test_a_portfolio_that_looks_riskless_under_a_singular_matrix_is_not_forecast_so():
    returns, truth = factor_market(20, 60)
    riskless = np.linalg.lstsq(np.vstack([returns - returns.mean(axis=0), np.ones(60)]), np.eye(21)[20])[0]
    assert np.std(returns @ riskless) < 1e-12
    assert 0.4 < forecast(riskless, returns, "sample") / risk(riskless, truth) < 2


@given(st.floats(0, 10), st.booleans(), st.booleans(), st.integers(0, 100))
def test_the_forecast_is_in_proportion_to_the_weights(scale, fitted, neutral, seed):
    returns, weights = factor_returns(80, 10, seed), np.random.default_rng(seed).normal(0.1, 0.2, 10)
    returns[:30, 0] = np.nan
    weights -= neutral * weights.mean()
    expected = scale * forecast(weights, returns, fitted=fitted)
    assert forecast(scale * weights, returns, fitted=fitted) == pytest.approx(expected, abs=1e-12)


def test_a_crash_counts_most_at_short_horizons_and_is_soon_forgotten():
    returns, weights = factor_returns(1000, 10), np.full(10, 0.1)
    calm = forecast(weights, returns)
    just_now, two_years_ago = returns.copy(), returns.copy()
    just_now[-20:] *= 4
    two_years_ago[-520:-500] *= 4
    week, month, quarter = (forecast(weights, just_now, horizon_days=days) for days in (5, 21, 63))
    assert week > month > quarter > 1.8 * calm
    assert forecast(weights, two_years_ago) < 1.08 * calm


@pytest.mark.parametrize("mandate", ["long_only", "long_short", "beta_neutral", "market_neutral"])
def test_on_real_prices_the_mean_forecast_is_within_a_tenth_of_the_risk_that_followed(mandate):
    prices = shared_panel("sp500_close").loc["2003":].dropna(axis="columns").iloc[:, ::8]
    periods = portfolio.backtest(prices, mandate=mandate, schedule=21, execution_lag=0, cost_bps=0).periods
    assert periods["realized_risk"].mean() / periods["forecast_risk"].mean() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("name", ["adaptive_peers", "factor"])
@pytest.mark.parametrize("days", [slice(-1, None), slice(-5, None), slice(-63, None), slice(-252, -21)])
def test_the_days_that_chose_the_weights_do_not_raise_the_forecast(name, days):
    ratios = []
    for seed in range(4):
        returns, truth = factor_market(600, 150, seed)
        chosen = returns[days].sum(axis=0)
        weights = np.linalg.solve(estimate(returns, Estimator.parse(name)).matrix, chosen - chosen.mean())
        ratios.append(risk(weights, truth) / forecast(weights, returns, name))
    assert 0.85 < np.mean(ratios) < 1.15


def test_the_forecast_does_not_jump_as_a_position_opens_or_the_net_exposure_leaves_zero():
    returns, rng = factor_returns(300, 40), np.random.default_rng(0)
    forecaster = RiskForecaster(returns, estimate(returns, Estimator.parse("sample")))
    hedged = np.r_[rng.uniform(0, 0.1, 10), np.zeros(30)]
    hedged[10:20] = -hedged[:10]
    path = [hedged + step for step in np.linspace(-0.001, 0.001, 401)]
    risks = [forecaster.risk(weights, horizon_days=21, fitted=True) for weights in path]
    assert np.abs(np.diff(np.log(risks))).max() < 0.002


@pytest.mark.parametrize("others", [0, 20])
def test_one_holding_keeps_the_risk_of_its_own_rare_jumps(others):
    jumpy = np.where(np.arange(1000) % 21 == 2, 0.004, 0.0)
    returns = np.column_stack([jumpy, factor_returns(1000, 20)[:, :others]])
    got = forecast_risk(np.eye(others + 1)[0], returns, None, horizon_days=21, fitted=False)
    assert got == pytest.approx(jumpy.std() * 252**0.5, rel=0.15)


@pytest.mark.parametrize("estimator", ["adaptive_peers", "factor"])
@pytest.mark.parametrize("signal", ["reversal", "momentum", "mixed", "random"])
def test_on_real_prices_a_neutral_book_on_any_signal_gets_the_risk_that_was_forecast(signal, estimator):
    prices = shared_panel("sp500_close").loc["2011":].dropna(axis="columns").iloc[:, ::2]
    reversal = (prices.shift(5) / prices).rank(axis=1)
    momentum = (prices.shift(21) / prices.shift(252)).rank(axis=1)
    noise = 0 * prices + np.random.default_rng(0).normal(size=prices.shape)
    scores = {"reversal": reversal, "momentum": momentum, "mixed": reversal + momentum, "random": noise}
    keys = {"expected_returns": "signal", "signal_kind": "score", "signals": scores[signal].loc["2014":]}
    periods = portfolio.backtest(
        prices, start="2015-01-02", mandate="market_neutral", estimator=estimator, **keys
    ).periods
    assert 0.85 < periods["realized_risk"].mean() / periods["forecast_risk"].mean() < 1.15


def test_prices_that_bounce_are_forecast_by_how_far_they_move():
    got, weights = [], np.array([1.0, -1.0])
    for seed in range(20):
        errors = np.random.default_rng(seed).normal(0, 0.001, (1001, 2))
        returns = factor_returns(1000, 1, seed + 100) + np.diff(errors, axis=0)
        got.append(forecast_risk(weights, returns, None, horizon_days=21, fitted=False))
    assert np.mean(got) == pytest.approx(0.002 * 252**0.5, rel=0.1)


@pytest.mark.parametrize("objective", ["min_variance", "max_diversification"])
def test_on_real_funds_a_few_hedged_positions_get_the_risk_that_was_forecast(objective):
    prices = shared_panel("etf_close").drop(columns=["BIL", "SHV"])
    periods = portfolio.backtest(prices, objective=objective).periods
    assert 0.85 < periods["realized_risk"].mean() / periods["forecast_risk"].mean() < 1.15


@pytest.mark.parametrize("mandate", ["long_short", "market_neutral"])
def test_an_estimator_with_a_short_memory_gets_the_risk_that_was_forecast(mandate):
    prices = shared_panel("sp500_close").loc["2008":].dropna(axis=1).iloc[:, ::4]
    periods = portfolio.backtest(prices, estimator="ewma", mandate=mandate, max_gross=6).periods
    assert 0.85 < periods["realized_risk"].mean() / periods["forecast_risk"].mean() < 1.15
