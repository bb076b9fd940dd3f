"""What must hold on any prices, checked on seeded panels that are full of every kind of fault."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from portfolio.files.quotes import Quotes
from portfolio.market.history import Status
from portfolio.market.screen import LOOKBACK_DAYS, Verdict, screen
from tests.support.reference_data import shared_panel

DAYS, TICKERS, WINDOW = 420, 8, 60
FACTORS = [0.001, 0.01, 0.05, 0.1, 0.25, 0.5, 0.65, 0.8, 1.3, 2, 10, 100]


def dirty_quotes(seed, faults=70):
    random = np.random.default_rng(seed)
    prices = 50 * np.exp(np.cumsum(random.normal(0, 0.012, (DAYS, TICKERS)), axis=0))
    volume = 1e6 * random.lognormal(0, 0.2, prices.shape)
    splits = np.full(prices.shape, np.nan)
    for _ in range(faults):
        day, column = random.integers(1, DAYS), random.integers(TICKERS)
        fault, factor = random.integers(8), random.choice(FACTORS)
        span = np.s_[day : day + random.choice([1, 1, 1, 2, 4, 6, 9, 12, 30, 130]), column]
        if fault < 2:
            prices[span] *= factor
        elif fault == 2:
            prices[span] *= random.choice([np.nan, np.nan, 0, -1])
        elif fault == 3:
            prices[span] = prices[day - 1, column]
        else:
            prices[day:, column] *= factor
            volume[day:, column] /= factor if fault % 2 else 1
            if fault > 5:
                splits[np.clip(day + random.choice([-4, 0, 0, 2, 8]), 0, DAYS - 1), column] = 1 / factor
    labels = {"index": pd.bdate_range("2020-01-01", periods=DAYS), "columns": list("ABCDEFGH")}
    frames = (pd.DataFrame(values, **labels) for values in (prices, prices, volume, splits))
    return Quotes(*frames)


def with_odd_days(quotes, seed):
    """Adds days on which most tickers have no price, and days on which several halve."""
    random = np.random.default_rng(seed)
    prices = quotes.adjusted.copy()
    for day in random.integers(1, DAYS, 30):
        columns = random.permutation(TICKERS)
        prices.iloc[day, columns[:5]] *= random.choice([np.nan, np.nan, 0.5])
        prices.iloc[day : day + random.choice([1, 2, DAYS]), columns[5]] *= random.choice([0.75, 1.3, 2])
    return replace(quotes, adjusted=prices)


def some_verdicts(quotes, seed):
    random = np.random.default_rng(seed)
    actions = [("accept", None), ("reject", None), ("correct", 40.0)]
    findings = screen(quotes).findings[seed % 5 :: 5]
    return [Verdict(f.ticker, f.day, *actions[random.integers(3)]) for f in findings]


def rows(quotes, start, stop):
    return quotes.map(lambda frame: frame.iloc[start:stop])


def assert_same_view(part, whole, day, length):
    """Everything visible on the last day of `part` is what `whole` shows on `day`."""
    end = len(part.days) - 1
    close = {"rtol": 1e-9, "atol": 1e-12}
    np.testing.assert_allclose(part.booked[-length:], whole.booked[: day + 1][-length:], **close)
    np.testing.assert_array_equal(part.status[-length:], whole.status[: day + 1][-length:])
    np.testing.assert_allclose(part.window(end, length), whole.window(day, length), **close)
    np.testing.assert_array_equal(part.counts(end, length), whole.counts(day, length))
    np.testing.assert_array_equal(part.days_without_price(end), whole.days_without_price(day))


@pytest.mark.parametrize("seed", range(8))
def test_later_prices_change_nothing_that_was_visible_earlier(seed):
    quotes = dirty_quotes(seed) if seed < 6 else with_odd_days(dirty_quotes(seed), seed)
    verdicts = some_verdicts(quotes, seed) if seed % 2 else []
    whole = screen(quotes, verdicts)
    for day in range(seed, DAYS, 13):
        assert_same_view(screen(rows(quotes, 0, day + 1), verdicts), whole, day, DAYS)


@pytest.mark.parametrize("seed", range(8))
def test_a_window_and_the_look_back_are_all_the_rows_needed(seed):
    quotes = dirty_quotes(seed) if seed < 6 else with_odd_days(dirty_quotes(seed), seed)
    verdicts = some_verdicts(quotes, seed) if seed % 2 else []
    whole = screen(quotes, verdicts)
    for day in range(WINDOW + LOOKBACK_DAYS, DAYS, 7):
        part = screen(rows(quotes, day + 1 - WINDOW - LOOKBACK_DAYS, day + 1), verdicts)
        assert_same_view(part, whole, day, WINDOW)


@pytest.mark.parametrize("name", ["india", "cac40", "sp500_2008members"])
def test_real_dirty_panels_need_only_the_look_back_whatever_their_scale(name):
    prices = shared_panel(f"{name}_close")
    whole = screen(Quotes(prices))
    scales = np.random.default_rng(0).lognormal(0, 3, prices.shape[1])
    for day in range(WINDOW + LOOKBACK_DAYS, len(prices), 97):
        part = prices.iloc[day + 1 - WINDOW - LOOKBACK_DAYS : day + 1].clip(lower=0) * scales
        assert_same_view(screen(Quotes(part)), whole, day, WINDOW)


@pytest.mark.parametrize("seed", range(6))
def test_counts_match_the_window_and_tickers_do_not_affect_each_other_on_ordinary_days(seed):
    quotes = dirty_quotes(seed)
    history = screen(quotes)
    for day in range(0, DAYS, 3):
        np.testing.assert_array_equal(
            history.counts(day, WINDOW), np.isfinite(history.window(day, WINDOW)).sum(0)
        )
    alone = screen(quotes.map(lambda frame: frame[["C"]]))
    np.testing.assert_array_equal(alone.booked[:, 0], history.booked[:, 2])
    np.testing.assert_array_equal(alone.window(DAYS - 1, DAYS)[:, 0], history.window(DAYS - 1, DAYS)[:, 2])


@pytest.mark.parametrize("seed", range(30))
def test_every_move_is_booked_unless_a_finding_names_a_unit_error_or_a_split(seed):
    quotes = dirty_quotes(seed, faults=25)
    quotes = quotes if seed < 20 else with_odd_days(quotes, seed)
    history = screen(quotes)
    rebased = {f.ticker for f in history.findings if f.kind in ("unit_error", "missed_split")}
    assert not history.booked[history.status == Status.SUSPECT].any()
    assert history.booked.min() > -1
    for column, (ticker, prices) in enumerate(quotes.adjusted.items()):
        status = history.status[:, column]
        good = np.flatnonzero(status == Status.GOOD)
        if ticker not in rebased and Status.UNLISTED not in status:
            booked = np.cumprod(1 + history.booked[:, column])
            np.testing.assert_allclose(booked[good], prices.iloc[good] / prices.iloc[0], rtol=1e-7)
