from dataclasses import replace

import pytest

import portfolio
from portfolio.errors import InputError
from portfolio.reports.labels import MEASURES
from portfolio.research.record import backtest_record
from portfolio.settings.strategy import Strategy
from tests.support.html_page import Page
from tests.support.research_prices import made_up_prices, with_outage
from tests.support.servers import chromium

PRICES = made_up_prices(days=260)
SETTINGS = {"window": 100, "schedule": 20}
CHARTS = {
    "Growth of 100",
    "Drawdown from the running peak",
    "Forecast against realised risk",
    "Turnover at each rebalance",
    "Target weights over time",
    "Risk contributions",
    "Asset graph",
}
ODD_TICKERS = ["<script>x()</script>", "$\\bad$", "_A&B", "{{ 7*7 }}", "トヨタ", "</svg><img src=x>"]


@pytest.fixture(scope="module")
def result():
    prices = with_outage(PRICES, [140]).set_axis(ODD_TICKERS, axis=1)
    return portfolio.backtest(prices, **SETTINGS, objective="equal_weight")


@pytest.fixture(scope="module")
def page(result, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    portfolio.report(result, path, name="<b>Fund</b>")
    return Page(path)


def test_a_backtests_report_has_every_chart_and_measure(result, page):
    assert set(page.charts) == CHARTS
    assert page.tags.count("svg") == 2 * len(CHARTS), "a wide and a narrow one of each"
    assert all(MEASURES[name][0] in page.text for name in result.summary)
    assert f"{result.returns.std() * 252**0.5:.2%} Realised risk" in page.text
    assert "Simulated" not in page.text


def test_waits_come_before_any_figure(page):
    assert page.text.index("A due rebalance failed on 1 day") < page.text.index("Return a year")


def test_users_text_stays_text_in_tables_and_charts(page):
    assert not {"script", "img"} & set(page.tags)
    assert "<b>Fund</b>" in page.texts
    for ticker in ODD_TICKERS:
        # Twice the legend, the bars and the graph; and the tables of trades, weights, return and risk.
        assert page.texts.count(ticker) == 10


def test_the_page_asks_for_nothing_outside_itself(page):
    links = [value for name, value in page.attributes if name.endswith(("href", "src"))]
    assert all(link.startswith("#") for link in links)
    assert "url(" not in page.text
    assert "link" not in page.tags


def test_a_comparisons_report_gives_the_verdict_the_failures_and_its_leader(tmp_path):
    ranking = portfolio.compare(
        PRICES,
        estimators=["sample", "qis"],
        mandates=["long_only", "market_neutral"],
        objective="min_variance",
    )
    portfolio.report(ranking, tmp_path / "report.html", simulated=True)
    page = Page(tmp_path / "report.html")
    assert set(page.charts) == CHARTS | {"Risk against turnover"}
    assert ranking.verdicts["long_only"] in page.text
    assert ranking.failures["cause"][0] in page.text
    assert "Simulated prices: not a real market" in page.text


def test_one_ticker_and_one_decision_still_make_a_report(tmp_path):
    portfolio.report(
        portfolio.backtest(PRICES[["S0"]], start=PRICES.index[-4], schedule=20), tmp_path / "report.html"
    )
    assert set(Page(tmp_path / "report.html").charts) == CHARTS - {
        "Asset graph",
        "Turnover at each rebalance",
    }


def test_anything_else_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a DataFrame"):
        portfolio.report(PRICES, tmp_path / "report.html")


def test_it_states_the_total_return_and_the_present_forecast_and_calls_means_means(result, page):
    assert f"{(1 + result.returns).prod() - 1:.2%} Total return" in page.text
    assert f"{result.risk().forecast_risk:.2%} Forecast risk of the positions" in page.text
    forecasts = [decision.forecast_risk for decision in result.decisions]
    assert f"{forecasts[-1]:.2%} Forecast risk of the latest targets" in page.text
    assert f"Mean forecast risk {sum(forecasts) / len(forecasts):.2%}" in page.text
    assert "The market is this portfolio's own tickers in equal weights" in page.text
    assert "drift: back towards the last target" in page.text


def test_every_holding_is_listed_with_its_position_beside_its_target(tmp_path):
    prices = made_up_prices(days=130, assets=30)
    result = portfolio.backtest(prices, window=100, schedule=60, objective="equal_weight", market="S0")
    portfolio.report(result, tmp_path / "report.html")
    text = Page(tmp_path / "report.html").text
    grown = (prices.iloc[-1] / prices.iloc[101]).drop("S0")
    for ticker, position in (grown / grown.sum()).items():
        assert f"{ticker} {position:.2%} {1 / 29:.2%}" in text.partition("Positions and targets")[2]
    assert "The market is the index S0" in text


def test_on_a_phone_no_chart_has_small_print_and_the_page_does_not_scroll_sideways(result, tmp_path):
    from playwright.sync_api import sync_playwright

    portfolio.report(result, tmp_path / "report.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium())
        tab = browser.new_page(viewport={"width": 390, "height": 800})
        tab.goto((tmp_path / "report.html").as_uri())
        sizes = tab.evaluate(
            "[...document.querySelectorAll('svg text')].filter(each => each.checkVisibility())"
            ".map(it => parseFloat(getComputedStyle(it).fontSize) * it.ownerSVGElement.getScreenCTM().a)"
        )
        assert len(sizes) > 50
        assert min(sizes) >= 11
        assert tab.evaluate("document.documentElement.scrollWidth") == 390


def test_a_report_names_files_without_their_folders_and_is_marked_when_asked(result, tmp_path):
    vendor = {name: f"{name}.csv" for name in ("exposures", "factor_covariance", "specific_risk")}
    keys = {
        "estimator": "factor",
        "exposures": {"value": "value.csv"},
        "factor_model": vendor | {"units": "daily"},
    }
    strategy = Strategy.parse(keys, folder=tmp_path / "private")
    record = replace(backtest_record(result, False), strategy=strategy)
    portfolio.report(record, tmp_path / "report.html", simulated=True)
    text = Page(tmp_path / "report.html").text
    assert "value (value.csv)" in text
    assert "specific_risk (specific_risk.csv)" in text
    assert "private" not in text
    assert "Simulated prices" in text
