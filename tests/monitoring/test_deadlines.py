from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest

from portfolio.service.registration import register_all
from portfolio.service.workspace import Workspace
from tests.support.commands import rebalancer
from tests.support.monitoring import Scrape
from tests.support.portfolios import configure, made_up_prices, write_prices


def due(name="next_run"):
    return pd.Timestamp(Scrape()(f"{name}_timestamp_seconds"), unit="s")


def test_the_next_run_is_due_an_hour_after_the_next_trading_days_close(home):
    write_prices(made_up_prices())
    configure()
    in_utc = {
        "2023-03-08": "2023-03-09 22:00",  # an ordinary day
        "2023-03-10": "2023-03-13 21:00",  # a weekend on which the clocks go forward
        "2023-04-06": "2023-04-10 21:00",  # Good Friday
        "2023-11-03": "2023-11-06 22:00",  # a weekend on which they go back
        "2023-11-22": "2023-11-24 22:00",  # Thanksgiving, then an early close that the schedule ignores
    }
    for day, expected in in_utc.items():
        rebalancer("run", "--as-of", day)
        assert due() == due("next_prices") == pd.Timestamp(expected), day

    rebalancer("run", "--as-of", "2023-03-08", status=1)
    rebalancer("run", "--as-of", "2099-01-05", status=2)
    assert due() == pd.Timestamp("2023-11-24 22:00")


def test_each_exchange_has_its_own_holidays_and_the_delay_counts(home):
    configure('calendar = "XLON"', source='source = "simulated"\nassets = 5')
    Path("rebalancer.toml").write_text("run_delay_minutes = 90\n" + Path("rebalancer.toml").read_text())

    rebalancer("run", "--as-of", "2023-04-06")

    assert due() == pd.Timestamp("2023-04-11 17:00")  # after Easter Monday; 16:30 BST plus 90 minutes


def test_a_run_that_finds_no_prices_is_not_missed_but_its_prices_stay_due(backend):
    write_prices(made_up_prices().loc[:"2023-06-14"])
    configure()
    rebalancer("run", "--as-of", "2023-06-14")

    rebalancer("run", "--as-of", "2023-06-16", status=1)

    assert due() == pd.Timestamp("2023-06-20 21:00")
    assert due("next_prices") == pd.Timestamp("2023-06-15 21:00")


def test_a_portfolio_that_never_ran_is_due_from_its_creation(home):
    write_prices(made_up_prices())
    configure()
    workspace = Workspace.open()

    register_all(workspace.database, workspace.config, workspace.config_path)

    assert Scrape()("next_run_timestamp_seconds") == pytest.approx(datetime.now().timestamp() + 3600, abs=120)
