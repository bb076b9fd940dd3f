from pathlib import Path

import pytest

from portfolio.service.reading.live_record import live_record
from portfolio.store.database import open_database
from tests.support.commands import rebalancer
from tests.support.portfolios import configure, query, run_on, track

WHY = ("--reason", "audit")


def test_a_report_leaves_out_the_trade_that_a_freeze_stopped(prices):
    configure('objective = "equal_weight"')
    run_on("2023-01-31")
    run_on("2023-02-10")
    configure()
    rebalancer("rebalance", "core", "--as-of", "2023-02-13")
    rebalancer("freeze", "core", *WHY)
    run_on("2023-02-15", status=None)
    assert query("SELECT turnover FROM decision")["turnover"].iloc[-1] > 0.2
    assert track()["turnover"].iloc[1:].sum() == 0
    database = open_database()
    record = live_record(database, "core")
    database.close()
    assert record.summary["annual_turnover"] == 0
    assert record.decisions["turnover"].iloc[-1] == 0


@pytest.mark.parametrize("command", [("run",), ("rebalance", "renamed")])
def test_a_renamed_portfolio_keeps_its_freezes_and_leaves_no_targets(backend, prices, command):
    configure(other="")
    rebalancer("run", "--as-of", "2023-01-31")
    rebalancer("run", "--as-of", "2023-02-01")
    rebalancer("freeze", "core", "--ticker", "A", *WHY)
    path = Path("rebalancer.toml")
    path.write_text(path.read_text().replace("portfolios.core", "portfolios.renamed"))
    rebalancer(*command, "--as-of", "2023-02-02")
    freezes = query("SELECT portfolio, ticker, reason FROM trading_freeze WHERE portfolio != 'core'")
    assert freezes.to_numpy().tolist() == [["renamed", "A", "audit (kept from 'core')"]]
    assert query("SELECT name FROM portfolio WHERE NOT active")["name"].tolist() == ["core"]
    assert "core" not in set(query("SELECT portfolio FROM current_target_weights")["portfolio"])
    assert "A" not in rebalancer("weights", "renamed", "--json").json["weights"]
