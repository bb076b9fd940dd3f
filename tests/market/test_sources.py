import os
from datetime import date

import numpy as np
import pandas as pd
import pytest

from portfolio.errors import InputError, PluginError
from portfolio.files.corporate_action import CorporateAction
from portfolio.files.listing import Listing
from portfolio.files.quotes import Quotes, SourceNote
from portfolio.market.instruments import currency_of_the_books, instruments_of
from portfolio.market.simulated import simulate_market
from portfolio.market.sources.user_source import UserSource
from portfolio.settings.prices import PriceSettings
from portfolio.user_code import UserCode
from tests.support.yahoo import YahooStandIn

DAYS = pd.bdate_range("2024-03-04", periods=5, name="date")
PRICES = pd.DataFrame(np.arange(10.0, 25).reshape(5, 3), DAYS, ["A", "B", "IDX"])
LAST = DAYS[-1].date()


def currency_of(codes):
    return currency_of_the_books(
        instruments_of(Quotes(pd.DataFrame(columns=list(codes)), currencies=codes)), None
    )


def from_files(folder, **keys):
    PRICES.to_parquet(folder / "prices.parquet")
    return PriceSettings.parse({"source": "files", "path": "prices.parquet", **keys}, folder=folder)


def test_each_ticker_comes_from_its_own_first_day_until_the_last_session(tmp_path):
    settings = from_files(tmp_path, market="IDX")
    fetched = settings.feed.fetch({"B": DAYS[2].date(), "A": None, "Z": None}, DAYS[3].date())
    np.testing.assert_array_equal(fetched.quotes.adjusted["A"], [10, 13, 16, 19])
    np.testing.assert_array_equal(fetched.quotes.adjusted["B"], [np.nan, np.nan, 17, 20])
    assert fetched.unknown == {"Z": f"not in {tmp_path / 'prices.parquet'}"}
    assert settings.feed.fetch({"a": None}, DAYS[3].date()).unknown["a"].endswith(", which has A")
    assert settings.feed.tickers() == ["A", "B"]


@pytest.mark.parametrize("since", [{}, {"Z": None}])
def test_asking_for_nothing_known_gives_empty_quotes(tmp_path, since):
    assert from_files(tmp_path).feed.fetch(since, LAST).quotes.adjusted.empty


def test_the_market_and_the_volume_may_have_files_of_their_own(tmp_path):
    (PRICES[["IDX"]] * 2).iloc[1:].to_csv(tmp_path / "index.csv")
    (PRICES[["B"]] * 100).to_csv(tmp_path / "volume.csv")
    settings = from_files(tmp_path, market={"path": "index.csv", "ticker": "SPY"}, volume="volume.csv")
    quotes = settings.feed.fetch(dict.fromkeys(["A", "B", settings.feed.index_ticker]), LAST).quotes
    np.testing.assert_array_equal(quotes.adjusted["SPY"], [np.nan, 30, 36, 42, 48])
    np.testing.assert_array_equal(quotes.volume.iloc[0], [np.nan, 1100, np.nan])


def test_a_volume_file_of_other_tickers_is_refused(tmp_path):
    PRICES.add_suffix(".X").to_csv(tmp_path / "volume.csv")
    with pytest.raises(InputError, match="none of the tickers"):
        from_files(tmp_path, volume="volume.csv").feed.tickers()


def test_a_file_is_read_again_only_when_it_has_changed(tmp_path):
    settings = from_files(tmp_path)
    settings.feed.tickers()
    stat = settings.path.stat()
    settings.path.write_bytes(b"x" * stat.st_size)
    os.utime(settings.path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert settings.feed.tickers() == ["A", "B", "IDX"]
    PRICES[["A"]].to_parquet(settings.path)
    assert settings.feed.tickers() == ["A"]


def test_the_simulated_source_serves_the_simulated_market():
    settings = PriceSettings.parse({"source": "simulated", "assets": 3, "seed": 4, "market": "SIMIDX"})
    fetched = settings.feed.fetch(dict.fromkeys(["SIM002", "SIMIDX", "SIM004"], DAYS[0].date()), LAST)
    expected = simulate_market(assets=3, seed=4, until=LAST).close.loc[DAYS[0] :, ["SIM002", "SIMIDX"]]
    pd.testing.assert_frame_equal(fetched.quotes.close, expected)
    assert list(fetched.unknown) == ["SIM004"]
    assert settings.feed.tickers() == ["SIM001", "SIM002", "SIM003"]


def test_a_market_comes_back_from_yahoo_as_it_traded_beside_an_index_from_a_file(tmp_path, monkeypatch):
    monkeypatch.setenv("REBALANCER_HOME", str(tmp_path))
    PRICES.to_csv(tmp_path / "index.csv")
    settings = PriceSettings.parse({"market": {"path": "index.csv", "ticker": "IDX"}}, folder=tmp_path)
    market = simulate_market(assets=4, until=date(2025, 1, 6)).map(lambda frame: frame.iloc[:, :4])
    with YahooStandIn() as yahoo:
        yahoo.serve_quotes(market)
        quotes = settings.feed.fetch(dict.fromkeys([*market.close, "IDX"]), date(2025, 1, 6)).quotes
    assert market.splits.count().sum() > 0
    np.testing.assert_allclose(quotes.close.iloc[:, :4], market.close)
    np.testing.assert_allclose(quotes.volume.iloc[:, :4], market.volume)
    np.testing.assert_allclose(quotes.splits.iloc[:, :4], market.splits)
    assert quotes.close["IDX"].dropna().tolist() == PRICES["IDX"].tolist()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"source": "yaho"}, "Did you mean 'yahoo'"),
        ({"source": "files"}, "needs `path`"),
        ({"path": "prices.csv"}, 'Set source = "files"'),
        ({"market": {"path": "index.csv"}}, r"^market\.ticker: Field required$"),
        ({"market": {"path": "index.csv", "tiker": "A"}}, "market.tiker: unknown key. Did you mean 'ticker'"),
        ({"market": 5}, "market: give a ticker"),
        ({"concurrency": 500}, "concurrency"),
        ({"timeout_seconds": float("nan")}, "timeout_seconds"),
    ],
)
def test_a_mistake_in_the_settings_is_named(keys, message):
    with pytest.raises(InputError, match=message):
        PriceSettings.parse(keys)


def test_settings_survive_a_round_trip_through_json(tmp_path):
    settings = from_files(tmp_path, market={"path": "index.csv", "ticker": "SPY"}, volume="volume.csv")
    assert PriceSettings.parse(settings.model_dump(mode="json")) == settings


def test_yahoo_cannot_list_its_tickers():
    with pytest.raises(InputError, match="`tickers`"):
        PriceSettings().feed.tickers()


def test_pence_and_pounds_are_one_currency_and_a_mix_names_its_tickers():
    assert currency_of({"A.L": "GBp", "B.L": "GBP"}) == "GBP"
    assert currency_of({}) is None
    with pytest.raises(InputError, match=r"EUR: SAP\.DE; USD: A, B"):
        currency_of({"B": "USD", "SAP.DE": "EUR", "A": "USD"})


def test_a_user_s_source_hands_on_identities_actions_and_notes():
    def fetch(**details):
        code = UserCode("source", "mine", lambda *_: Quotes(PRICES, **details), {}, None)
        return UserSource(code=code).fetch({"OLD": None}, LAST).quotes

    rename, note = CorporateAction("OLD", LAST, "rename", into="A"), SourceNote("A", LAST, "Checked.")
    quotes = fetch(identities={"A": "PERMNO 1", "B": "PERMNO 2"}, actions=[rename], notes=[note])
    assert (quotes.identities, quotes.actions, quotes.notes) == ({"A": "PERMNO 1"}, (rename,), (note,))
    with pytest.raises(PluginError, match="lists of CorporateAction"):
        fetch(actions=["split"])


def test_a_user_s_source_hands_on_the_listings_that_were_asked_for():
    def fetch(prices, listings):
        code = UserCode("source", "mine", lambda *_: Quotes(prices, listings=listings), {}, None)
        return UserSource(code=code).fetch({"A": None}, LAST).quotes

    paris = Listing(calendar="XPAR")
    for prices in (PRICES, PRICES * np.nan):
        assert fetch(prices, {"A": paris, "B": Listing()}).listings == {"A": paris}
    with pytest.raises(PluginError, match="a Listing by ticker"):
        fetch(PRICES, {"A": "XPAR"})
