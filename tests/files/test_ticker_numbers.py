import json
from datetime import date

import numpy as np
import pandas as pd
import pytest

from portfolio.errors import DataError, InputError
from portfolio.files import FileSetting
from portfolio.market.references.numbers import TickerNumbers
from portfolio.market.references.targets import TargetWeights
from portfolio.market.references.weights import DatedWeights
from portfolio.market.renames import Names, Rename

DAY = pd.Timestamp("2024-03-01")
WIDE = pd.DataFrame(
    {"SPY": [0.5, 0.6, 1.0], "AGG": [0.3, 0.4, None], "GLD": [0.2, None, None]},
    pd.to_datetime(["2024-01-31", "2024-02-29", "2024-03-28"]),
)
LONG = WIDE.rename_axis(index="date", columns="ticker").stack().dropna().rename("weight")


def from_text(tmp_path, text, **keys):
    (tmp_path / "weights.csv").write_text(text)
    return TargetWeights.from_file("weights", FileSetting(path=tmp_path / "weights.csv", **keys))


@pytest.mark.parametrize(
    "text",
    [
        "ticker,weight\nSPY,0.6\nAGG,0.4\n",
        "SPY,60%\nAGG,40%\n",
        "SPY,AGG\n0.6,0.4\n",
        "Symbol;Name;Target\nSPY;Shares;0,6\nAGG;Bonds;0,4\nTotal;;1\n",
        "As of,2024-01-31\n\nTicker,Name,Market Value,Weight (%)\nSPY,Shares,600,60\nAGG,Bonds,400,40\n",
        "date,SPY,AGG\n2024-02-29,0.6,0.4\n",
        WIDE.to_csv(),
        LONG.reset_index().assign(market_cap=7e9).to_csv(index=False),
        "Date,Ticker,Weight %\n20240229,SPY,60\n20240229,AGG,40\n",
    ],
)
def test_weights_are_read_from_every_layout(tmp_path, text):
    known = from_text(tmp_path, text).on(DAY, ["AGG", "GLD", "SPY"])
    assert known.weights == pytest.approx([0.4, 0, 0.6])
    assert not known.others


@pytest.mark.parametrize(
    "table",
    [
        {"SPY": 0.6, "AGG": 0.4},
        pd.Series({"SPY": 0.6, "AGG": 0.4}),
        pd.DataFrame({"weight": {"SPY": 0.6, "AGG": 0.4}}),
        pd.DataFrame({"ticker": ["SPY", "AGG"], "weight": [0.6, 0.4]}),
        WIDE,
        WIDE.set_axis(WIDE.index.strftime("%Y-%m-%d")),
        LONG,
        LONG.reset_index(),
    ],
)
def test_weights_are_read_from_every_table(table):
    known = DatedWeights.from_table("weights", table).on(DAY, ["SPY"])
    assert (known.weights.tolist(), known.others) == ([0.6], {"AGG": 0.4})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ticker,weight\nSPY,60\nAGG,40\n", "Write 60% as 0.6"),
        ("ticker,weight\nSPY,0.6\nSPY,0.4\n", "SPY is listed twice"),
        ("ticker,weight\nSPY,#DIV/0!\nAGG,0.4\n", "line 2.*spreadsheet's error"),
        ("date,SPY,AGG\n2024-01-31,#N/A,0.4\n", "line 2.*spreadsheet's error"),
        ("ticker,a,b\nSPY,0.6,0.5\nAGG,0.4,0.5\n", "Set value_column"),
        ("ticker,weight\nSPY,0.6\nAGG,rest\n", "line 3.*is not a number"),
    ],
)
def test_a_faulty_file_is_refused_by_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        from_text(tmp_path, text)


def test_a_number_stands_until_the_next_and_nothing_is_known_before_its_date():
    numbers, early = TickerNumbers.from_table("fees", WIDE), pd.Timestamp("2024-01-30")
    np.testing.assert_equal(numbers.on(DAY, ["GLD", "XOM", "SPY"]), [0.2, np.nan, 0.6])
    assert np.isnan(numbers.on(early, ["SPY"])).all()
    with pytest.raises(DataError, match="first date is 2024-01-31"):
        DatedWeights.from_table("weights", WIDE).on(early, ["SPY"])


def test_a_reused_ticker_follows_the_instrument_of_its_date():
    names = Names((Rename("AGG", "BND", date(2024, 2, 5), date(2024, 2, 20)),))
    weights = DatedWeights.from_table("weights", WIDE).following(names)
    assert weights.on(pd.Timestamp("2024-02-01"), ["AGG", "BND"]).weights.tolist() == [0, 0.3]
    assert weights.on(DAY, ["AGG", "BND"]).weights.tolist() == [0.4, 0]


@pytest.mark.parametrize("table", [WIDE, {"SPY": 0.6, "AGG": 0.4}])
@pytest.mark.parametrize("kind", [TickerNumbers, DatedWeights])
def test_a_snapshot_restores_what_the_day_saw(kind, table):
    given, tickers = kind.from_table("key", table), ["SPY", "GLD"]
    seen = json.loads(json.dumps(given.snapshot(DAY, tickers, DAY), allow_nan=False))
    np.testing.assert_equal(kind.from_snapshot("key", DAY, seen).on(DAY, tickers), given.on(DAY, tickers))
