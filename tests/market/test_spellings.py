"""A misspelt ticker in a table of the user's, told from one that merely has no prices."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.errors import InputError
from tests.support.commands import rebalancer
from tests.support.portfolios import configure, made_up_prices

DAY = "2023-06-15"


@pytest.fixture
def prices():
    """On DAY, AAPL splits in three and TWTR ends."""
    prices = made_up_prices().iloc[:, :4].set_axis(["AAPL", "BRK-B", "TWTR", "GOOG"], axis=1)
    prices.loc[DAY:, "AAPL"] /= 3
    prices.loc[DAY:, "TWTR"] = np.nan
    return prices


def optimize(prices, *rows):
    table = [(DAY, *row, None, None)[:5] for row in rows]
    actions = pd.DataFrame(table, columns=["date", "ticker", "action", "ratio", "into"])
    return portfolio.optimize(prices, actions=actions, objective="equal_weight", window=60)


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (("APPL", "split", 3), "no prices for 'APPL', but those of 'AAPL' show its split"),
        (("TWRT", "write-off"), "those of 'TWTR' show its write-off"),
        (("TWT", "rename", None, "NEW"), "those of 'TWTR' show its rename"),
        (("BRK.B", "split", 2), "'BRK.B' is 'BRK-B' in the prices"),
        (("goog", "split", 2), "'goog' is 'GOOG' in the prices"),
        (("TWTR", "merger", 2, "goog"), "'goog' is 'GOOG' in the prices"),
    ],
)
def test_a_misspelt_ticker_is_refused(prices, row, words):
    with pytest.raises(InputError, match=words):
        optimize(prices, row)


@pytest.mark.parametrize(
    "rows",
    [
        [("GOOGL", "split", 20), ("APPL", "split", 10), ("GOOGL", "merger"), ("OTHER", "split", 3)],
        [("AAPL", "split", 3), ("APPL", "split", 3), ("TWTR", "merger"), ("TWTRA", "merger")],
        [("BRK.B", "rename", None, "BRK-B")],
    ],
)
def test_the_actions_of_other_tickers_are_no_fault(prices, rows):
    assert optimize(prices, *rows).weights["GOOG"] == pytest.approx(1 / 3)


@pytest.mark.parametrize("key", ["signals", "membership"])
def test_a_later_row_under_a_second_spelling_is_not_lost(prices, key):
    rows = pd.DataFrame({"ticker": ["GOOG", "goog"], "date": prices.index[[-5, -1]]})
    keys = {
        "signals": {
            "signals": rows.assign(signal=0.1),
            "expected_returns": "signal",
            "objective": "max_sharpe",
        },
        "membership": {"membership": rows.rename(columns={"date": "start"}).assign(end=None)},
    }
    with pytest.raises(InputError, match=f"{key}: 'goog' is 'GOOG'"):
        portfolio.optimize(prices, window=60, **keys[key])


def test_the_job_refuses_a_misspelt_action_too(prices, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    prices.to_parquet("prices.parquet")
    Path("actions.csv").write_text(f"ticker,date,action,ratio\nAPPL,{DAY},split,3\n")
    source = 'source = "files"\npath = "prices.parquet"\nactions = "actions.csv"'
    configure('objective = "equal_weight"', source=source)
    result = rebalancer("run", "--as-of", "2023-06-30", status=None)
    assert "no prices for 'APPL'" in " ".join((result.out + result.err).split())
