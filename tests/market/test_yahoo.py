import os
import subprocess
import sys
from datetime import date

import exchange_calendars
import numpy as np
import pandas as pd
import pytest
from curl_cffi import requests as http_client

from portfolio.files.listing import InstrumentKind as Kind
from portfolio.files.listing import Listing
from portfolio.market.sources.yahoo_listings import CALENDARS
from portfolio.settings.prices import PriceSettings
from tests.support.yahoo import EVERY_SYMBOL, MARKETS, YahooStandIn, chart_body, sitecustomize

DAYS = pd.bdate_range("2024-03-04", periods=10)
LAST = DAYS[-1].date()
CLOSES = pd.Series(100.0 + np.arange(10), DAYS)
MANY = [f"T{number}" for number in range(500)]


@pytest.fixture
def yahoo(tmp_path, monkeypatch):
    monkeypatch.setenv("REBALANCER_HOME", str(tmp_path))
    with YahooStandIn() as stand_in:
        yield stand_in


def fetch(symbols, since=None, until=LAST, **settings):
    settings = PriceSettings.parse({"backoff_seconds": 0.001, **settings})
    return settings.feed.fetch(dict.fromkeys(symbols, since), until)


@pytest.mark.parametrize("name", ["AAPL_split_dividend", "MSFT_dividends", "WSU_DE", "INRX_with_null"])
def test_recorded_adjusted_closes_arrive_unchanged(yahoo, name):
    result = yahoo.serve_recorded(name)["chart"]["result"][0]
    symbol = result["meta"]["symbol"]
    quotes = fetch([symbol]).quotes
    recorded = [value for value in result["indicators"]["adjclose"][0]["adjclose"] if value is not None]
    assert quotes.adjusted[symbol].dropna().tolist() == recorded
    assert quotes.currencies == {symbol: result["meta"]["currency"]}
    assert quotes.adjusted.index.tz is None


def test_a_recorded_split_is_undone_even_when_it_comes_after_the_last_day_wanted(yahoo):
    quote = yahoo.serve_recorded("NVDA_split")["chart"]["result"][0]["indicators"]["quote"][0]
    early = fetch(["NVDA"], until=date(2021, 3, 1)).quotes
    assert early.close["NVDA"].iloc[0] == pytest.approx(4 * quote["close"][0])
    assert early.volume["NVDA"].iloc[0] == pytest.approx(quote["volume"][0] / 4)
    assert fetch(["NVDA"]).quotes.splits["NVDA"].dropna().to_dict() == {pd.Timestamp("2021-07-20"): 4}


def test_pence_become_pounds(yahoo):
    yahoo.serve_series("PENCE.L", CLOSES, currency="GBp")
    quotes = fetch(["PENCE.L"]).quotes
    assert quotes.close["PENCE.L"].iloc[0] == 1.0
    assert quotes.currencies == {"PENCE.L": "GBP"}


def test_a_split_between_two_fetches_changes_no_close_volume_or_return(yahoo):
    traded = CLOSES.where(DAYS[7] > DAYS, CLOSES / 2)
    yahoo.serve_series("A", traded, splits={DAYS[7]: 2}, today=DAYS[5])
    first = fetch(["A"], until=DAYS[5].date()).quotes
    yahoo.serve_series("A", traded, splits={DAYS[7]: 2})
    second = fetch(["A"], since=DAYS[3].date()).quotes
    assert yahoo.first_days["A"] == DAYS[3].date()
    assert second.adjusted["A"].iloc[0] == first.adjusted["A"].iloc[3] / 2
    assert second.close["A"].tolist() == traded[3:].tolist()
    assert second.volume["A"].tolist() == [1e6] * 7
    np.testing.assert_allclose(second.adjusted["A"].pct_change(), CLOSES[3:].pct_change())


@pytest.mark.parametrize("damage", ["none", "absent", "null", "unadjusted"])
def test_a_dividend_counts_once_whatever_is_wrong_with_the_adjusted_close(yahoo, damage):
    body = chart_body("A", CLOSES, dividends={DAYS[5]: 2.0})
    indicators = body["chart"]["result"][0]["indicators"]
    if damage == "absent":
        del indicators["adjclose"]
    elif damage == "null":
        indicators["adjclose"][0]["adjclose"][5] = None
    elif damage == "unadjusted":
        indicators["adjclose"][0]["adjclose"] = CLOSES.tolist()
    yahoo.serve("A", body)
    expected = CLOSES.pct_change()
    expected.iloc[5] = 105 / (104 - 2) - 1
    np.testing.assert_allclose(fetch(["A"]).quotes.adjusted["A"].pct_change(), expected)


def test_the_unfinished_bar_is_dropped(yahoo):
    yahoo.serve_series("A", CLOSES)
    assert fetch(["A"], until=DAYS[-2].date()).quotes.close["A"].tolist() == CLOSES[:-1].tolist()


@pytest.mark.parametrize("position", [4, 9])
def test_two_bars_of_one_day_make_one_row(yahoo, position):
    body = chart_body("A", CLOSES)
    result = body["chart"]["result"][0]
    result["timestamp"].insert(position, result["timestamp"][position] - 5 * 3600)
    for series in result["indicators"].values():
        series[0] = {key: values[: position + 1] + values[position:] for key, values in series[0].items()}
    yahoo.serve("A", body)
    assert fetch(["A"]).quotes.close["A"].to_dict() == CLOSES.to_dict()


def test_a_symbol_with_no_new_bars_is_neither_failed_nor_unknown(yahoo):
    yahoo.serve_series("ENDED", CLOSES[:3])
    yahoo.serve_series("A", CLOSES)
    fetched = fetch(["ENDED", "A"], since=DAYS[6].date())
    assert fetched.quotes.adjusted.count().to_dict() == {"ENDED": 0, "A": 4}
    assert not fetched.failed
    assert not fetched.unknown


def test_an_unknown_symbol_is_not_retried_and_does_not_stop_the_others(yahoo):
    yahoo.serve_series("A", CLOSES)
    fetched = fetch(["NOPE", "A", "A/../B?x=1"], retries=10)
    assert list(fetched.unknown) == ["NOPE", "A/../B?x=1"]
    assert list(fetched.quotes.adjusted) == ["A"]
    assert set(yahoo.requests) == {"A", "NOPE"}
    assert yahoo.requests["NOPE"] <= 4


@pytest.mark.parametrize("fault", [429, 500, "json_error"])
def test_a_passing_fault_is_retried(yahoo, fault):
    symbol = f"PASSING-{fault}".upper()
    yahoo.serve_series(symbol, CLOSES)
    yahoo.fail(symbol, fault, times=4)
    assert fetch([symbol]).quotes.close[symbol].tolist() == CLOSES.tolist()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (429, "HTTP 429"),
        (500, "error page"),
        ("json_error", "Backend unavailable"),
        ("hang", "timed out"),
        ("trickle", "timed out"),
        ("unreachable", "could not be reached"),
    ],
)
def test_an_outage_is_given_up_early_with_its_cause_and_is_no_delisting(yahoo, fault, cause):
    if fault == "unreachable":
        yahoo.become_unreachable()
    yahoo.fail(EVERY_SYMBOL, fault)
    fetched = fetch(MANY, retries=1, timeout_seconds=0.3 if fault in ("hang", "trickle") else 10)
    assert list(fetched.failed) == MANY
    assert all(cause in reason for reason in fetched.failed.values())
    assert fetched.quotes.adjusted.empty
    assert len(yahoo.requests) < 30


def test_eighty_failures_in_a_hundred_cost_bounded_retries(yahoo):
    for symbol in MANY[:80]:
        yahoo.fail(symbol, 500)
    for symbol in MANY[80:100]:
        yahoo.serve_series(symbol, CLOSES)
    fetched = fetch(MANY[:100], retries=2)
    assert set(MANY[:80]) <= set(fetched.failed)
    assert not fetched.unknown
    assert max(yahoo.requests.values()) <= 2 * 3


def test_broken_neighbours_in_the_list_do_not_stop_the_rest(yahoo):
    for symbol in MANY[:9]:
        yahoo.fail(symbol, 500)
    for symbol in MANY[9:30]:
        yahoo.serve_series(symbol, CLOSES)
    assert list(fetch(MANY[:30], retries=0).failed) == MANY[:9]


def test_requests_overlap_up_to_the_limit(yahoo):
    yahoo.delay_seconds = 0.1
    for symbol in MANY[:6]:
        yahoo.serve_series(symbol, CLOSES)
    assert list(fetch(MANY[:6], concurrency=3).quotes.adjusted) == MANY[:6]
    assert yahoo.peak_concurrency == 3


def test_a_hanging_request_does_not_keep_the_process_alive_and_caches_stay_at_home(yahoo, tmp_path):
    yahoo.fail("A", "hang")
    script = (
        "import datetime; from portfolio.settings.prices import PriceSettings;"
        "settings = PriceSettings(timeout_seconds=300, deadline_seconds=1.5);"
        "print(settings.feed.fetch({'A': None}, datetime.date(2024, 3, 15)).failed)"
    )
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert "not fetched within deadline_seconds = 1.5" in finished.stdout
    assert finished.returncode == 0
    assert yahoo.requests["A"] == 1
    assert (tmp_path / "cache" / "yfinance" / "tkr-tz.db").exists()


def test_time_zones_are_cached_when_several_threads_begin_in_a_new_home(yahoo):
    for symbol in "ABCD":
        yahoo.serve_series(symbol, CLOSES)
    script = """
import datetime, os, time
from portfolio.settings.prices import PriceSettings

def make_slowly(*arguments, make=os.makedirs, **keywords):
    time.sleep(0.1)
    make(*arguments, **keywords)

os.makedirs = make_slowly
for _ in range(2):
    PriceSettings().feed.fetch(dict.fromkeys("ABCD", datetime.date(2024, 3, 6)), datetime.date(2024, 3, 15))
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)
    # One request for the time zone, and one for each fetch.
    assert yahoo.requests == dict.fromkeys("ABCD", 3)


def test_without_a_stand_in_the_client_sends_nothing(yahoo):
    address = os.environ[sitecustomize.ADDRESS_VARIABLE]
    with pytest.MonkeyPatch.context() as environment:
        environment.delenv(sitecustomize.ADDRESS_VARIABLE)
        with pytest.raises(OSError, match="may not reach Yahoo"):
            http_client.Session().get(f"http://{address}/v8/finance/chart/A")
    assert not yahoo.requests


def fetch_after_event(yahoo, after, counted=0.0, currency="USD", **events):
    """The close is 100 for five days and then `after`; Yahoo's adjusted close allows for `counted`."""
    closes = pd.Series([100.0] * 5 + [after] * 5, DAYS)
    body = chart_body("A", closes, dividends={DAYS[5]: counted}, currency=currency)
    result = body["chart"]["result"][0]
    result["meta"]["instrumentType"] = "MUTUALFUND"
    stamp = result["timestamp"][5]
    result["events"] = {kind: {str(stamp): {"date": stamp, **event}} for kind, event in events.items()}
    yahoo.serve("A", body)
    return fetch(["A"]).quotes


def total_return(quotes):
    return quotes.adjusted["A"].iloc[-1] / quotes.adjusted["A"].iloc[0] - 1


@pytest.mark.parametrize(
    ("dividend", "gain", "counted", "notes"),
    [
        (7, 6.5, 13.5, 1),
        (7, 7, 14, 1),
        (0, 7, 0, 1),
        (0.5, 6.5, 0.5, 1),
        (4, 3, 4, 1),
        (4, 3, 7, 0),
        (7, 6.5, 7, 0),
    ],
)
def test_a_capital_gain_counts_once(yahoo, dividend, gain, counted, notes):
    quotes = fetch_after_event(
        yahoo, 93, counted, dividends={"amount": dividend}, capitalGains={"amount": gain}
    )
    assert total_return(quotes) == pytest.approx(0, abs=1e-12)
    assert [(note.ticker, note.day) for note in quotes.notes] == [("A", DAYS[5].date())] * notes


@pytest.mark.parametrize("counted", [0, 1])
@pytest.mark.parametrize("dividend", [{"amount": 3, "currency": "HKD"}, {"amount": 15}])
def test_a_dividend_in_another_currency_is_left_out_with_a_note(yahoo, dividend, counted):
    quotes = fetch_after_event(yahoo, 100, counted * dividend["amount"], dividends=dividend)
    assert total_return(quotes) == pytest.approx(0, abs=1e-12)
    assert "left out" in quotes.notes[0].detail
    assert not fetch(["A"], until=DAYS[4].date()).quotes.notes


@pytest.mark.parametrize(
    ("dividend", "counted"),
    [
        ({"amount": 0.02, "currency": "GBP"}, 0.02),
        ({"amount": 2, "currency": "GBP"}, 2),
        ({"amount": 2, "currency": "GBp"}, 2),
        ({"amount": 0.02}, 0.02),
        ({"amount": 200}, 0),
        ({"amount": 2.6, "currency": "USD"}, 2),
    ],
)
def test_a_dividend_on_a_price_in_pence_counts_in_pence(yahoo, dividend, counted):
    quotes = fetch_after_event(yahoo, 98, counted, "GBp", dividends=dividend)
    assert total_return(quotes) == pytest.approx(0, abs=1e-12)


def test_a_large_dividend_that_the_price_shows_is_kept(yahoo):
    quotes = fetch_after_event(yahoo, 70, 30, dividends={"amount": 30})
    assert total_return(quotes) == pytest.approx(0, abs=1e-12)
    assert not quotes.notes


@pytest.mark.parametrize("dividend", [0, 25.3])
def test_a_spin_off_listed_as_a_split_counts_once(yahoo, dividend):
    traded = pd.Series([125.3] * 5 + [100.0] * 5, DAYS)
    yahoo.serve_series("A", traded, splits={DAYS[5]: 1.253}, dividends={DAYS[5]: dividend})
    quotes = fetch(["A"]).quotes
    assert quotes.close["A"].tolist() == pytest.approx(traded.tolist())
    assert total_return(quotes) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("ratio", [1.253, 2])
def test_a_split_that_yahoo_has_not_applied_is_not_undone(yahoo, ratio):
    split = {"numerator": 1000 * ratio, "denominator": 1000}
    assert fetch_after_event(yahoo, 100 / ratio, splits=split).close["A"].iloc[0] == 100


@pytest.mark.parametrize(
    ("symbol", "details", "currency", "listing"),
    [
        ("IBM", {"name": "I  B M"}, "USD", Listing(calendar="XNYS", kind=Kind.SHARE, name="I B M")),
        ("AIR.PA", {}, "EUR", Listing(calendar="XPAR", kind=Kind.SHARE)),
        ("TCS.NS", {}, "INR", Listing(calendar="XBOM", kind=Kind.SHARE)),
        ("BHP.AX", {}, "AUD", Listing(calendar="XASX", kind=Kind.SHARE)),
        ("1306.T", {"kind": "fund"}, "JPY", Listing(calendar="XTKS", kind=Kind.ETF)),
        ("VFIAX", {"kind": "mutual_fund"}, "USD", Listing(calendar="XNYS", kind=Kind.FUND)),
        ("VMFXX", {"kind": "bill"}, "USD", Listing(calendar="XNYS", kind=Kind.BILL)),
        ("BTC-EUR", {}, "EUR", Listing(calendar="24/7", kind=Kind.CRYPTO)),
        ("EURUSD=X", {}, "USD", Listing(calendar="24/5")),
        ("^FCHI", {"market": MARKETS[".PA"]._replace(kind="INDEX")}, "EUR", Listing(calendar="XPAR")),
        (
            "A.PA",
            {"market": MARKETS[".PA"]._replace(exchange="?")},
            "EUR",
            Listing(None, "XPAR", kind=Kind.SHARE),
        ),
        ("A.ZZ", {"market": MARKETS[".PA"]._replace(exchange="?")}, "EUR", Listing(kind=Kind.SHARE)),
    ],
)
def test_a_listing_comes_with_its_bars_on_their_own_days(yahoo, symbol, details, currency, listing):
    yahoo.serve_series(symbol, CLOSES, **details)
    yahoo.serve_series("OTHER", CLOSES)
    quotes = fetch([symbol, "OTHER"]).quotes
    assert (quotes.currencies[symbol], quotes.listings[symbol]) == (currency, listing)
    assert quotes.adjusted[symbol].to_dict() == CLOSES.to_dict()


def test_a_listing_costs_no_request(yahoo):
    yahoo.serve_series("AIR.PA", CLOSES)
    fetch(["AIR.PA"])
    before = yahoo.requests["AIR.PA"]
    assert fetch(["AIR.PA"], since=DAYS[2].date()).quotes.listings["AIR.PA"].calendar == "XPAR"
    assert yahoo.requests["AIR.PA"] == before + 1


def test_a_recorded_listing(yahoo):
    yahoo.serve_recorded("WSU_DE")
    listing = fetch(["WSU.DE"]).quotes.listings["WSU.DE"]
    assert listing == Listing(calendar="XETR", kind=Kind.SHARE, name="WashTec AG")


def test_every_calendar_of_yahoos_exchanges_exists():
    assert set(CALENDARS.values()) <= set(exchange_calendars.get_calendar_names(include_aliases=False))


def test_rates_keep_their_london_days_across_the_change_to_summer_time(yahoo):
    days = pd.bdate_range("2024-03-25", "2024-04-05")
    rates = pd.Series(1.08 + np.arange(len(days)) / 1000, days)
    yahoo.serve_series("EURUSD=X", rates)
    for first in (days[0], days[6]):
        quotes = fetch(["EURUSD=X"], since=first.date(), until=days[-1].date()).quotes
        assert quotes.adjusted["EURUSD=X"].to_dict() == rates[first:].to_dict()


@pytest.mark.parametrize(
    ("time", "friday"),
    [
        ("2024-03-15 21:29", 1.5),
        ("2024-03-15 22:00", 1.09),
        ("2024-03-16 04:21", 1.09),
        ("2024-03-17 22:30", 1.09),
    ],
)
def test_the_latest_quote_of_a_rate_adds_no_day(yahoo, time, friday):
    yahoo.serve_series("EURUSD=X", CLOSES / 100, live=(time, 1.5))
    rates = fetch(["EURUSD=X"], until=date(2024, 3, 17)).quotes.adjusted["EURUSD=X"]
    assert rates.index.tolist() == DAYS.tolist()
    assert rates.iloc[-1] == friday


def test_crypto_keeps_its_weekends(yahoo):
    closes = pd.Series(100.0 + np.arange(12), pd.date_range(DAYS[0], DAYS[-1]))
    yahoo.serve_series("BTC-USD", closes)
    assert fetch(["BTC-USD"]).quotes.adjusted["BTC-USD"].to_dict() == closes.to_dict()
