from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import portfolio
from portfolio.errors import InputError
from portfolio.research.signal_statistics import Scores, mean_and_error
from tests.support.commands import rebalancer
from tests.support.html_page import Page
from tests.support.research_prices import configure, made_up_prices

PRICES = made_up_prices(days=260, assets=12)
SCORES = {"signal_kind": "score", "window": 100, "schedule": 5}


def lasting(random, shape, kept):
    """Unit variance, of which the share `kept` of each day's value lasts to the next."""
    values = random.standard_normal(shape)
    for day in range(1, len(values)):
        values[day] = kept * values[day - 1] + (1 - kept**2) ** 0.5 * values[day]
    return values


def test_the_coefficient_is_spearmans_from_the_close_after_the_lag():
    signal = PRICES.pct_change(20).iloc[40::5].round(2)
    signal.iloc[::3, 0] = np.nan
    report = portfolio.signal_report(PRICES, signals=signal, execution_lag=2, **SCORES)
    standing, later = signal.reindex(PRICES.index, method="ffill"), PRICES.shift(-7) / PRICES.shift(-2)
    days = PRICES.index[40:-7]
    by_hand = [stats.spearmanr(standing.loc[day], later.loc[day], nan_policy="omit")[0] for day in days]
    np.testing.assert_allclose(report.daily["signal"], by_hand, atol=1e-12)
    assert report.summary.loc["signal", "coefficient"] == pytest.approx(np.mean(by_hand))


def test_nothing_after_the_end_counts_and_a_days_own_return_foretells_nothing():
    signal, end = PRICES.pct_change().iloc[1:], PRICES.index[200]
    whole = portfolio.signal_report(PRICES, signals=signal, end=end, execution_lag=0, **SCORES)
    cut = portfolio.signal_report(PRICES[:end], signals=signal[:end], execution_lag=0, **SCORES)
    pd.testing.assert_frame_equal(whole.decay, cut.decay)
    assert abs(whole.decay["coefficient"][0]) < 0.1


def test_a_planted_coefficient_and_its_decay_are_recovered():
    random, shape, kept = np.random.default_rng(0), (1200, 60), 0.9
    scores, volatilities = lasting(random, shape, kept), np.linspace(0.15, 0.4, 60)
    returns = volatilities * (np.roll(scores, 1, axis=0) / 252 + random.standard_normal(shape) / 252**0.5)
    prices = pd.DataFrame(100 * np.cumprod(1 + returns, axis=0), pd.bdate_range("2015", periods=1200))
    prices = prices.add_prefix("S")
    signals = {
        "true": pd.DataFrame(scores, prices.index, prices.columns),
        "noise": pd.DataFrame(random.standard_normal(shape), prices.index, prices.columns),
    }
    report = portfolio.signal_report(prices, signals=signals, horizons=[1, 21], execution_lag=0, **SCORES)
    decay = report.decay.set_index(["signal", "horizon"])
    for first, last in ((0, 1), (1, 5), (5, 21)):
        truth = np.mean(kept ** np.arange(first, last))
        for name, share in (("true", 1), ("noise", 0), ("blend", 0.5**0.5)):
            row = decay.loc[name, last]
            assert abs(row["added_coefficient"] - share * truth) < 3 * row["added_error"] < 0.25
    assert report.summary.loc["true", "half_life"] == pytest.approx(np.log(0.5) / np.log(kept), rel=0.1)
    assert report.notes[0].startswith("true realised a yearly coefficient of 0.")


@pytest.mark.parametrize("horizon", [1, 21])
def test_the_error_allows_for_overlapping_days(horizon):
    random, ratios = np.random.default_rng(0), []
    for _ in range(300):
        daily = np.convolve(random.standard_normal(1000), np.ones(horizon), "valid")
        ratios.append(np.divide(*mean_and_error(daily, horizon)))
    assert 0.85 < np.std(ratios) < 1.15


def test_what_cannot_be_measured_is_undefined():
    flat, varied = np.ones((300, 5)), np.tile(np.arange(5.0), (300, 1))
    assert np.isnan(Scores(flat).rank_correlations(varied)).all()
    assert np.isnan(Scores(varied).half_life())
    assert np.isnan(mean_and_error(np.arange(100.0), 63)[1])
    two = portfolio.signal_report(PRICES.iloc[:, :2], signals=PRICES.iloc[:, :2], **SCORES)
    assert "no day with values for 3 tickers" in two.notes[0]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"horizons": [0]}, "horizons"),
        ({"horizons": 5}, "horizons"),
        ({"horizons": [[1], 2]}, "horizons"),
        ({"start": "2030-01-01"}, "no returns between"),
        ({"signals": None}, "`signals`"),
    ],
)
def test_bad_requests_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        portfolio.signal_report(PRICES, **{"signals": PRICES, **keys})


def test_the_command_the_backtests_export_and_its_page_agree(home):
    table = (
        'objective = "mean_variance"\nexpected_returns = "signal"\nsignal_kind = "score"\n'
        'signals = { "<b>slow</b>" = "slow.csv", fast = "fast.csv" }'
    )
    prices = configure(home.parent, PRICES, table)
    for name, days in (("slow", 60), ("fast", 5)):
        prices.pct_change(days).iloc[60:].to_csv(f"{name}.csv")
    printed = rebalancer("signals", "--start", f"{prices.index[100]:%Y-%m-%d}", "--json").json["signals"]
    rebalancer("backtest", "--csv", "tables", "--report", "page.html")
    pd.testing.assert_frame_equal(
        pd.read_csv("tables/signals.csv"), pd.DataFrame(printed).fillna(np.nan), check_dtype=False
    )
    page = Page(Path("page.html"))
    assert f"<b>slow</b> 1 {printed[0]['coefficient']:.3f}" in page.text
    assert "Decay" in page.charts
    assert str(home.parent) not in page.text
    assert "blend" in rebalancer("signals", "--horizon", "2,10", "--report", "signals.html").out
