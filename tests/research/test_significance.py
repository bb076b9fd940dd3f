import numpy as np
import pytest
from scipy import stats

from benchmarks import false_alarms
from portfolio.research.criteria import CRITERIA, RISK
from portfolio.research.resampling import Resamples
from portfolio.research.significance import block_risks, gaps_between, paired_p_value
from portfolio.research.summary import performance


def gaps_to_leader(returns):
    return gaps_between(returns.std(axis=0, ddof=1) * 252**0.5, returns, RISK, 252)


def equally_risky(seed, candidates, days=750):
    """Fat tails, spells of high volatility and a shared market, as portfolios of one universe have."""
    random = np.random.default_rng(seed)
    spells = np.repeat(np.exp(0.4 * random.standard_normal(days // 25)), 25)[:, None]
    return 0.005 * spells * (random.standard_t(6, (days, 1)) + 0.4 * random.standard_t(6, (days, candidates)))


def test_the_paired_test_is_students():
    first, second = np.random.default_rng(0).normal(0.1, 0.02, (2, 30))
    assert paired_p_value(first, second) == pytest.approx(stats.ttest_rel(first, second).pvalue)
    assert paired_p_value(first, first) == 1


def test_blocks_do_not_overlap_and_a_short_last_one_is_dropped():
    returns = equally_risky(0, 1)[:50, 0]
    expected = [returns[:21].std(ddof=1), returns[21:42].std(ddof=1)]
    np.testing.assert_allclose(block_risks(returns, 21), np.sqrt(252) * np.array(expected))


def test_the_best_of_many_equal_candidates_is_seldom_called_better_than_any():
    alarms = sum((gaps_to_leader(equally_risky(seed, 10)).low > 0).any() for seed in range(100))
    assert alarms <= 8


def test_a_real_lead_is_found_and_its_interval_covers_the_truth():
    returns = equally_risky(0, 5, days=2500) * [1, 1, 0.9, 1, 1]
    gaps = gaps_to_leader(returns)
    truth = 0.1 * returns[:, [0, 1, 3, 4]].std() * np.sqrt(252)
    assert gaps.gap[2] == 0
    assert (np.delete(gaps.low, 2) > 0).all()
    assert gaps.low[0] < truth < gaps.high[0]


def test_two_candidates_get_about_the_interval_that_theory_gives():
    returns = np.random.default_rng(3).normal(0, 0.01, (10_000, 2))
    gaps = gaps_to_leader(returns)
    standard_error = 0.01 * np.sqrt(252) / np.sqrt(10_000)
    assert (gaps.high - gaps.gap).max() == pytest.approx(1.96 * standard_error, rel=0.15)


def test_identical_candidates_tie_and_few_days_give_no_interval():
    twins = np.repeat(equally_risky(0, 1), 2, axis=1)
    assert (gaps_to_leader(twins).low <= 0).all()
    assert np.isnan(gaps_to_leader(twins[:100]).low).all()


@pytest.mark.parametrize("name", CRITERIA)
def test_each_measures_resamples_are_those_of_its_definition(name):
    returns = 0.0004 + equally_risky(1, 1, days=2500)[:, 0]
    starts = np.random.default_rng(0).integers(2500, size=(16, 2000))[:, :100]
    days = (starts.T[:, :, None] + np.arange(150)).reshape(100, -1) % 2500
    expected = np.array(
        [performance(each, lambda: np.zeros(2400), 0.0, 252)[name]() for each in returns[days]]
    )
    found = CRITERIA[name].resampled(Resamples(2500), returns[:, None], 252)[:100, 0]
    assert np.std(found - expected) < 0.15 * np.std(expected)


def test_no_measure_often_calls_an_equal_setting_beaten():
    rates = false_alarms.alarm_rates(lambda random: false_alarms.simulated(random, 500, 3), trials=40)
    assert max(rates.values()) <= 0.1
