"""Results as a notebook shows them."""

import base64
import io
import re
from functools import cache

import matplotlib.image
import numpy as np
import pytest
from matplotlib import pyplot

import portfolio
from portfolio.decision.display import Displayable
from tests.support.portfolios import made_up_prices

MARKUP = "<b>$A$</b>"
PRICES = made_up_prices([MARKUP, *"BCD"]).iloc[-130:]
QUICK = {"estimator": "ledoit_wolf", "window": 60}


@cache
def backtest():
    return portfolio.backtest(PRICES, max_weight=0.3, **QUICK)


RESULTS = {
    "Decision": lambda: portfolio.optimize(PRICES, **QUICK),
    "Backtest": backtest,
    "Ranking": lambda: portfolio.compare(PRICES, estimators=["sample", "qis"], window=60),
    "Frontier": lambda: portfolio.frontier(PRICES, points=4, **QUICK),
    "Attribution": lambda: backtest().attribution_report(),
    "Risk": lambda: backtest().risk(),
    "Explained": lambda: portfolio.explain(backtest()),
    "Capacity": lambda: portfolio.capacity(
        PRICES, volume=1e7 / PRICES, impact=1, capitals=[1e6, 1e8], **QUICK
    ),
    "SignalReport": lambda: portfolio.signal_report(
        PRICES, signals=-PRICES.pct_change(5), signal_kind="score", **QUICK
    ),
    "MarketNetwork": lambda: portfolio.network(PRICES, level=2, **QUICK),
}


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    pyplot.close("all")


def test_every_kind_of_result_is_tried():
    backtest()._repr_html_()
    assert {kind.__name__ for kind in Displayable.__subclasses__()} == RESULTS.keys()


@pytest.mark.parametrize("kind", RESULTS)
def test_a_result_shows_a_chart_and_a_table_and_tickers_stay_text(kind):
    result = RESULTS[kind]()
    html = result._repr_html_()
    assert type(result).__name__ == kind
    assert "<td" in html
    assert MARKUP not in html
    picture = matplotlib.image.imread(io.BytesIO(base64.b64decode(re.search(r'base64,([^"]+)', html)[1])))
    assert picture.std() > 0.02
    # A figure left open would be shown a second time.
    assert pyplot.get_fignums() == []


def test_a_decision_shows_and_plots_its_weights():
    decision = portfolio.optimize(PRICES, objective="fixed", weights={"B": 0.25, "C": 0.75}, **QUICK)
    cells = re.findall(r"<td[^>]*>(.*?)</td>", decision._repr_html_())
    assert cells[:2] + cells[3:5] == ["C", "75.00%", "B", "25.00%"]
    assert [bar.get_height() for bar in decision.plot().containers[0]] == [0.75, 0.25]


def test_a_backtest_plots_its_growth():
    line = backtest().plot().lines[0]
    np.testing.assert_allclose(line.get_ydata(), 100 * (1 + backtest().returns).cumprod())


def test_a_decision_with_no_forecast_still_shows():
    decision = portfolio.optimize(PRICES.iloc[:3], objective="fixed", weights={"B": 1})
    assert "100.00%" in decision._repr_html_()
    assert "nan" not in re.sub(r"base64,[^\"]+", "", decision._repr_html_())
