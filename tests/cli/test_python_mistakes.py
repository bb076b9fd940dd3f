from pathlib import Path

import pandas as pd
import pytest

import portfolio
from portfolio.errors import InputError
from tests.support.portfolios import made_up_prices

PRICES = made_up_prices()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"as_of": 2023}, "as_of: 2023 is not a date"),
        ({"as_of": pd.NaT}, "as_of: NaT is not a date"),
        ({"current": [0.5, 0.5]}, "current: pass weights by ticker"),
        ({"current": {"A": "5%"}}, "finite number"),
        ({"current": pd.Series([0.5, 0.5], ["A", "A"])}, "each ticker once"),
        ({"current": {"A": 60, "B": 40}}, "add up to 10,000%"),
        ({"tickers": []}, "at least one ticker"),
        ({"market": PRICES["A"].pct_change()}, "^market: holds returns"),
        ({"groups": {"A", "B"}}, "a mapping of ticker to group"),
        ({"groups": pd.DataFrame({"stock": ["A"], "sector": ["x"]})}, "in a column named ticker"),
    ],
)
def test_a_mistaken_keyword_is_named(keywords, message):
    with pytest.raises(InputError, match=message):
        portfolio.optimize(PRICES, **keywords)


def test_a_portfolios_whole_table_serves_as_keywords(home):
    Path("tickers.txt").write_text("A\nB\nC\n")
    table = {"tickers": "tickers.txt", "calendar": "XNYS", "guards": {"max_turnover": 0.5}}
    expected = portfolio.optimize(PRICES[["A", "B", "C"]]).weights
    pd.testing.assert_series_equal(portfolio.optimize(PRICES, **table).weights, expected)
    chosen = portfolio.optimize(PRICES, tickers=PRICES.columns[:3], market="H")
    assert chosen.weights.index.tolist() == ["A", "B", "C"]
