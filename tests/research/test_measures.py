import math
import statistics

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from portfolio.research import measures, tails
from portfolio.research.diversification import evenness, positions_for_share, short_ratio, weight_measures
from portfolio.research.reliability import absolute_reliability, holding_period_risks, relative_reliability
from portfolio.research.summary import Summary, performance

RANDOM = np.random.default_rng(1)
MARKET = RANDOM.normal(0.0004, 0.01, 504)
RETURNS = 0.7 * MARKET + 0.004 * RANDOM.standard_t(5, 504)


def test_risk_and_moments_agree_with_other_libraries():
    assert measures.realized_risk(RETURNS) == pytest.approx(statistics.stdev(RETURNS) * math.sqrt(252))
    expected = pd.Series(RETURNS).rolling(21).std() * math.sqrt(252)
    np.testing.assert_allclose(measures.rolling_risk(RETURNS, 21), expected)
    assert tails.skewness(RETURNS) == pytest.approx(stats.skew(RETURNS))
    assert tails.excess_kurtosis(RETURNS) == pytest.approx(stats.kurtosis(RETURNS))
    assert measures.beta(RETURNS, MARKET) == pytest.approx(stats.linregress(MARKET, RETURNS).slope)


def test_two_years_of_growth_compound_to_a_yearly_return():
    total, market_total = math.prod(1 + RETURNS), math.prod(1 + MARKET)
    assert measures.annual_return(RETURNS) == pytest.approx(math.sqrt(total) - 1)
    assert measures.cumulative_log_return(RETURNS) == pytest.approx(math.log(total))
    assert measures.active_return(RETURNS, MARKET) == pytest.approx(total**0.5 - market_total**0.5)
    assert measures.tracking_error(RETURNS, MARKET) == pytest.approx(
        statistics.stdev(RETURNS - MARKET) * 252**0.5
    )


def test_the_sharpe_ratio_is_net_of_the_risk_free_rate():
    excess = RETURNS - 0.03 / 252
    assert measures.sharpe_ratio(RETURNS, 0.03) == pytest.approx(
        excess.mean() / excess.std(ddof=1) * 252**0.5
    )


def test_drawdown_is_from_the_running_peak_and_counts_a_loss_on_the_first_day():
    np.testing.assert_allclose(measures.drawdowns(np.array([100, 80, 120, 90, 400])), [0, 0.2, 0, 0.25, 0])
    assert tails.max_drawdown(np.array([-0.1, -0.1, 1.0])) == pytest.approx(0.19)


def test_the_tail_is_the_worst_five_days_in_a_hundred():
    returns = RANDOM.permutation(np.arange(-50, 50) / 1000)
    assert tails.value_at_risk(returns) == pytest.approx(0.046)
    assert tails.expected_shortfall(returns) == pytest.approx(0.048)


def test_shortfall_contributions_sum_to_the_portfolios_shortfall():
    assets, weights = np.column_stack([RETURNS, MARKET]), np.array([1.3, -0.3])
    contributions = tails.shortfall_contributions(weights, assets)
    assert contributions.sum() == pytest.approx(-np.sort(assets @ weights)[:26].mean())
    assert contributions[1] < 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("returns", [[], [0.01], [0.0, 0.0, 0.0]])
def test_too_few_or_flat_returns_leave_ratios_undefined_without_an_error(returns):
    returns = np.array(returns)
    summary = dict(Summary(performance(returns, lambda: returns, 0.0, 252)))
    assert all(math.isnan(summary[name]) for name in ("sharpe_ratio", "beta", "skewness"))
    assert summary["max_drawdown"] == 0
    assert np.isnan(measures.rolling_risk(returns, 21)).all()


def test_weight_measures_of_a_long_short_portfolio():
    assert weight_measures(np.array([0.8, 0.4, 0.0, -0.15, -0.05])) == pytest.approx(
        {
            "positions": 4,
            "effective_positions": 1 / 0.825,
            "n90": 3,
            "gross_exposure": 1.4,
            "short_ratio": 0.2 / 1.2,
            "d_l0": 0.8,
            "d_w": 1 / (5 * 0.825),
        }
    )


def test_cash_does_not_count_as_diversification():
    assert measures.effective_positions(np.full(4, 0.1)) == pytest.approx(4)
    assert measures.effective_positions(np.zeros(4)) == 0


def test_nine_of_ten_equal_positions_are_ninety_percent():
    assert positions_for_share(np.full(10, 0.1)) == 9
    assert short_ratio(np.full(10, 0.1)) == 0


@given(st.lists(st.floats(1e-6, 1), min_size=1, max_size=30))
def test_evenness_lies_between_one_asset_and_all(parts):
    assert 1 / len(parts) - 1e-12 <= evenness(np.array(parts)) <= 1 + 1e-12


def test_reliability_leaves_out_periods_that_have_not_ended():
    predicted, realized = np.array([0.10, 0.25, 0.3]), np.array([0.20, 0.20, np.nan])
    assert absolute_reliability(predicted, realized) == pytest.approx(0.075)
    assert relative_reliability(predicted, realized) == pytest.approx(0.375)


def test_a_very_short_holding_period_is_stretched_to_five_days():
    expected = [statistics.stdev(RETURNS[rows]) * 252**0.5 for rows in (slice(0, 5), slice(1, 28))]
    np.testing.assert_allclose(holding_period_risks(RETURNS[:30], np.array([0, 1, 28])), [*expected, np.nan])


def test_cash_that_earns_a_steady_rate_has_no_beta_and_no_ratio_to_its_rounding():
    values = 1.03 ** (np.arange(len(MARKET) + 1) / 252)
    cash = values[1:] / values[:-1] - 1
    assert np.ptp(cash) > 0
    summary = dict(Summary(performance(cash, lambda: MARKET, 0.03, 252)))
    assert summary["beta"] == 0
    assert np.isnan([summary[name] for name in ("sharpe_ratio", "sortino_ratio", "skewness")]).all()
    assert math.isnan(measures.beta(RETURNS, cash))
