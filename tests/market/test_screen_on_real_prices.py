from datetime import date

import numpy as np
import pandas as pd
import pytest

from portfolio.files.quotes import Quotes
from portfolio.market.history import Status
from portfolio.market.screen import Verdict, screen
from tests.support.reference_data import shared_panel, shared_path

CRASHES = [("AAPL", "2000-09-29"), ("AIG", "2008-09-15"), ("APA", "2020-03-09"), ("OXY", "2020-03-09")]


def yahoo_export(name):
    table = pd.read_csv(shared_path(f"exports/yfinance_bad_data/{name}.csv"), index_col=0)
    table = table.set_axis(pd.to_datetime(table.index.str[:10])).sort_index()
    table["Stock Splits"] = table["Stock Splits"].replace(0, np.nan)
    columns = ("Adj Close", "Close", "Volume", "Stock Splits")
    return Quotes(*(table[column].astype(float).to_frame("A") for column in columns))


@pytest.mark.parametrize(
    "name",
    [
        "4063-T-1d-bad-stock-split",
        "AET-L-1d-100x-error",
        "ALPHA-PA-1d-bad-stock-split",
        "CNE-L-1d-bad-stock-split",
        "DEX-AX-1d-bad-stock-split",
        "LA-V-1d-bad-stock-split",
        "MOB-ST-1d-bad-stock-split",
    ],
)
def test_yahoos_bad_data_ends_up_with_the_returns_of_its_repaired_twin(name):
    history = screen(yahoo_export(name))
    truth = yahoo_export(f"{name}-fixed").adjusted["A"].to_numpy()
    estimated = history.window(len(truth) - 1, len(truth))[:, 0]
    kept = np.isfinite(estimated)
    assert history.findings
    assert np.prod(1 + history.booked) == pytest.approx(truth[-1] / truth[0], rel=1e-3)
    # A real move on a day whose price was held back counts on the next day with a good price.
    true_moves = pd.Series(truth).mask(history.status[:, 0] == Status.SUSPECT).ffill().pct_change()[1:]
    np.testing.assert_allclose(estimated[kept], true_moves[kept], atol=1e-3)


@pytest.mark.parametrize("with_volume", [False, True])
def test_sp500_has_few_episodes_keeps_its_crashes_and_is_never_blocked(with_volume):
    prices = shared_panel("sp500_close")
    history = screen(Quotes(prices, volume=shared_panel("sp500_volume") if with_volume else None))
    assert sum(finding.kind != "stale" for finding in history.findings) <= 150
    for ticker, day in CRASHES:
        row, column = prices.index.get_loc(day), prices.columns.get_loc(ticker)
        fall = prices[ticker].pct_change()[day]
        assert history.status[row, column] == Status.PAUSED
        assert history.booked[row, column] == history.window(row, 1)[0, column] == pytest.approx(fall)
        assert history.window(row + 100, 101)[0, column] == pytest.approx(fall)
    held = pd.Series((history.status > Status.UNLISTED).sum(1) / prices.count(axis=1), prices.index)
    assert max(held["2008"].max(), held["2020-03"].max()) < 0.03


def test_the_collapses_of_2008_reach_the_books_and_the_estimate():
    prices = shared_panel("sp500_2008members_close").loc["2008-08-01":"2008-09-30", ["LEHMQ", "FNMA", "GNW"]]
    history = screen(Quotes(prices))
    np.testing.assert_allclose(np.prod(1 + history.booked, axis=0), prices.iloc[-1] / prices.iloc[0])
    assert np.all(np.nanmin(history.window(len(prices) - 1, 100), axis=0) < [-0.9, -0.85, -0.38])


def test_a_false_jump_with_no_evidence_against_it_is_booked_until_an_operator_rejects_it():
    quotes = Quotes(shared_panel("nyse90_close").loc["1997", ["VLO"]])
    assert [(f.day, f.outcome) for f in screen(quotes).findings] == [(date(1997, 8, 1), "booked")]
    assert screen(quotes, [Verdict("VLO", date(1997, 8, 1), "reject")]).booked.max() < 0.15


@pytest.mark.parametrize("name", ["india", "cac40"])
def test_no_price_of_zero_or_less_is_traded_on_or_booked(name):
    prices = shared_panel(f"{name}_close")
    history = screen(Quotes(prices))
    non_positive = prices.to_numpy() <= 0
    assert non_positive.sum() > 1000
    assert not history.booked[non_positive].any()
    assert history.status[non_positive].all()
    assert len(history.findings) < 200


def test_indias_holiday_bars_reach_neither_the_books_nor_the_estimate():
    prices = shared_panel("india_close")
    history = screen(Quotes(prices))
    for day in ("2008-11-27", "2009-04-30", "2009-10-13"):
        false_moves = prices.pct_change().loc[day].to_numpy() > 0.47
        assert false_moves.sum() >= 10
        row = prices.index.get_loc(day)
        assert np.isnan(history.window(row + 1, 2)[:, false_moves]).all()
        assert np.abs(history.booked[row : row + 2, false_moves]).max() < 0.2


def test_the_false_halvings_of_april_and_may_2001_are_never_booked():
    prices = shared_panel("sp500_2008members_close").loc["2001-03":"2001-05"]
    booked = pd.DataFrame(screen(Quotes(prices)).booked, prices.index, prices.columns)
    assert prices["STT"].pct_change()["2001-04-30"] < -0.49
    assert booked["2001-04-30":"2001-05-08"].abs().max().max() < 0.4


@pytest.mark.parametrize("ratio", [2, 4, 10, 0.1])
def test_real_volume_gives_away_most_unadjusted_splits(ratio):
    prices, volume = (
        shared_panel(f"sp500_{name}").loc["2023"].dropna(axis=1) for name in ("close", "volume")
    )
    days = np.random.default_rng(0).integers(30, len(prices) - 10, prices.shape[1])
    shares = np.where(np.arange(len(prices))[:, None] >= days, ratio, 1.0)
    findings = screen(Quotes(prices / shares, volume=volume[prices.columns] * shares)).findings
    assert sum(finding.outcome == "rebased" for finding in findings) > 0.7 * len(days)
