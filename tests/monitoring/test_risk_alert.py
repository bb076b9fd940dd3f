import portfolio
from benchmarks.risk_alert import CRISES, firing_record, forecast_errors, risk_threshold
from tests.support.reference_data import shared_panel


def test_on_the_sp500_it_fires_in_both_crises_and_seldom_otherwise():
    errors = forecast_errors(portfolio.backtest(shared_panel("sp500_close")))

    record = firing_record(errors, risk_threshold())

    assert all(record[f"First in {crisis}"] != "never" for crisis in CRISES)
    assert record["Other days, %"] < 2


def test_a_market_neutral_book_sets_it_off_in_march_2020_and_seldom_otherwise():
    prices = shared_panel("sp500_close").loc["2011":].iloc[:, ::3]
    errors = forecast_errors(portfolio.backtest(prices, mandate="market_neutral", start="2015-01-02"))

    assert errors["2020-03"].max() > risk_threshold(neutral=True)
    assert (errors > risk_threshold(neutral=True)).mean() < 0.08
