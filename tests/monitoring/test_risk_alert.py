import portfolio
from benchmarks.risk_alert import CRISES, firing_record, forecast_errors, risk_threshold
from tests.support.reference_data import shared_panel


def test_on_the_sp500_it_fires_in_both_crises_and_seldom_otherwise():
    errors = forecast_errors(portfolio.backtest(shared_panel("sp500_close")))

    record = firing_record(errors, risk_threshold())

    assert all(record[f"First in {crisis}"] != "never" for crisis in CRISES)
    assert record["Other days, %"] < 2
