import numpy as np
import pandas as pd
import pytest

from portfolio.errors import InputError
from portfolio.files import quotes_from_frame

RETURNS = pd.DataFrame(
    np.random.default_rng(0).normal(0, 0.01, (200, 3)),
    pd.bdate_range("2023-01-02", periods=200),
    ["1", "2", "3"],
)
PRICES = 100 * (1 + RETURNS).cumprod()


def test_a_clean_frame_is_not_copied():
    assert quotes_from_frame(PRICES).adjusted is PRICES


@pytest.mark.parametrize(
    "frame",
    [
        PRICES[::-1],
        PRICES.tz_localize("Asia/Tokyo"),
        PRICES.set_axis(PRICES.index + pd.Timedelta(hours=16)),
        PRICES.set_axis(PRICES.index.strftime("%d/%m/%Y")),
        PRICES.set_axis(PRICES.index.date),
        PRICES.to_period("D"),
        PRICES.set_axis([1, 2, 3], axis=1),
        PRICES.astype("Float64"),
        PRICES.astype(object),
        PRICES.astype(str),
        PRICES.reset_index(names="date"),
        pd.concat([PRICES, PRICES[-1:]]),
        pd.concat({"Adj Close": PRICES, "Close": 2 * PRICES}, axis=1),
        PRICES.rename_axis("date").melt(var_name="ticker", value_name="close", ignore_index=False),
    ],
)
def test_an_untidy_frame_gives_the_same_prices(frame):
    adjusted = quotes_from_frame(frame).adjusted
    assert adjusted.to_dict() == PRICES.to_dict()
    assert adjusted.index.is_monotonic_increasing


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (PRICES.to_numpy(), "must be a DataFrame"),
        (PRICES[:0], "is empty"),
        (PRICES.reset_index(drop=True), "no column of dates"),
        (PRICES.set_axis(["A", "A", "B"], axis=1), "'A' appears more than once"),
        (PRICES.replace(PRICES.iloc[4, 1], np.inf), "row 5: 'inf' in column '2'"),
        (PRICES > 100, "not a number"),
        (RETURNS, "returns, not prices"),
        (100 * RETURNS, "returns, not prices"),
        (1 + RETURNS, "returns, not prices"),
        (pd.DataFrame(1.0, PRICES.index[:1], [f"T{n}" for n in range(20_001)]), "limit"),
    ],
)
def test_a_faulty_frame_is_refused(frame, message):
    with pytest.raises(InputError, match=message):
        quotes_from_frame(frame)


@pytest.mark.parametrize(
    "frame", [PRICES / 100, PRICES / 1e4, PRICES.assign(bad=-PRICES["1"]), 1 + RETURNS / 100]
)
def test_unusual_prices_are_not_taken_for_returns(frame):
    assert quotes_from_frame(frame).adjusted is frame


def test_volume_is_aligned_with_prices():
    volume = quotes_from_frame(PRICES, pd.DataFrame({"2": 7}, PRICES.index[:2])).volume
    assert volume.shape == PRICES.shape
    assert volume.sum().tolist() == [0, 14, 0]


@pytest.mark.parametrize("name", ["Grand Total", "Portfolio total", "AVG"])
def test_a_frame_that_needs_no_other_tidying_loses_its_total(name):
    prices = pd.DataFrame({"A": [10.0, 11, 12], "B": [20.0, 21, 19]}, pd.bdate_range("2024-01-02", periods=3))
    assert quotes_from_frame(prices.assign(**{name: prices.sum(axis=1)})).adjusted.columns.tolist() == [
        "A",
        "B",
    ]
