from pathlib import Path

import pytest
from sklearn.covariance import LedoitWolf
from sqlalchemy import text

from portfolio.store.database import open_database
from tests.support.commands import rebalancer
from tests.support.portfolios import TICKERS, configure, write_prices


def test_decisions_replay_after_prices_settings_and_files_have_changed(backend, prices):
    Path("sectors.csv").write_text(
        "ticker,sector\n" + "".join(f"{name},{'xy'[name > 'C']}\n" for name in TICKERS)
    )
    Path("signals.csv").write_text(f"date,{','.join(TICKERS)}\n2023-01-03,0.1,0.2,0,0.1,0.3,0.2,0,0.4\n")
    configure(
        'objective = "mean_variance"\nexpected_returns = "signal"\nsignals = "signals.csv"\n'
        "max_turnover = 0.05\n"
        'groups = "sectors.csv"\ngroup_bounds = { x = [0, 0.4] }\nmandate = "long_short"\nmax_gross = inf'
    )
    rebalancer("run", "--as-of", "2023-01-31")
    rebalancer("run", "--as-of", "2023-02-28")
    prices.loc["2023-01-10", "A"] *= 1.08
    write_prices(prices.drop(prices.index[250]) * 0.97)
    configure()
    rebalancer("run", "--as-of", "2023-03-31")
    for name in ("sectors.csv", "signals.csv", "prices.parquet", "rebalancer.toml"):
        Path(name).unlink()

    replays = rebalancer("replay", "core", "--all", "--json").json
    assert [each["largest_weight_difference"] < 1e-9 for each in replays] == [True] * 3
    assert "differs" in rebalancer("replay", "core", "--decision", 1, "--todays-prices", status=1).out


@pytest.mark.parametrize("keys", ["expanding = true", 'penalty = "lq"', "turnover_penalty = 0.01"])
def test_a_decision_that_kept_an_unpriced_and_a_frozen_position_replays_later(prices, keys):
    configure(keys + "\nmax_weight = 0.2")
    write_prices(prices.assign(A=prices["A"].loc[:"2023-02-27"]))
    rebalancer("run", "--as-of", "2023-01-31")
    rebalancer("run", "--as-of", "2023-02-01")
    rebalancer("freeze", "--ticker", "B", "--reason", "halted")
    assert list(rebalancer("run", "--as-of", "2023-02-28", "--json").json[0]["decision"]["kept"]) == [
        "A",
        "B",
    ]
    rebalancer("unfreeze", "--ticker", "B", "--reason", "resumed")
    write_prices(prices)
    rebalancer("run", "--as-of", "2023-03-01")
    rebalancer("replay", "core", "--all")


def test_replay_reports_a_stored_weight_that_was_altered(prices):
    rebalancer("run", "--as-of", "2023-01-31")
    with open_database().write() as session:
        session.connection().execute(
            text("UPDATE target_weight SET weight = weight + 0.01 WHERE ticker = 'B'")
        )
    assert "B: stored" in rebalancer("replay", "core", status=1).out


def test_explain_shows_trades_limits_risk_and_exclusions(prices):
    configure('objective = "equal_weight"')
    rebalancer("run", "--as-of", "2023-01-31")
    configure(f"max_weight = 0.2\ntickers = {TICKERS[1:]}")
    rebalancer("run", "--as-of", "2023-02-28")
    account = rebalancer("explain", "core", "--json").json
    assert {trade["ticker"]: trade["cause"] for trade in account["largest_trades"]}[
        "A"
    ] == "excluded: not in the universe"
    assert account["changed_settings"]["max_weight"] == [None, 0.2]
    assert any("max_weight" in limit for limit in account["binding"])
    weights = list(account["weights"].values())
    covariance = LedoitWolf().fit(prices[TICKERS[1:]].pct_change().loc[:"2023-02-28"].iloc[-100:]).covariance_
    shares = dict(
        zip(TICKERS[1:], weights * (covariance @ weights) / (weights @ covariance @ weights), strict=True)
    )
    for row in account["risk_contributions"]:
        assert row["risk_share"] == pytest.approx(shares[row["ticker"]])
    assert "Binding limits" in rebalancer("explain", "core").out
