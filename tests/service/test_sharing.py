"""Several configurations in one database, as the default state folder makes them."""

from pathlib import Path

import pytest

from tests.support.accounts import DAY, HALVES, brief, hold, orders
from tests.support.commands import rebalancer
from tests.support.portfolios import all_rows, made_up_prices, query

WHY = ("--reason", "checked")


def other_configuration(name):
    Path("other").mkdir()
    (made_up_prices(seed=2) * 3).to_parquet("other/prices.parquet")
    Path("other/rebalancer.toml").write_text(Path("rebalancer.toml").read_text().replace("core", name))
    return "--config", "other/rebalancer.toml"


def test_another_configurations_files_change_neither_prices_nor_rulings(at_100):
    hold({"CASH": 1000})
    rebalancer("run", "--as-of", DAY)
    other = other_configuration("second")
    rebalancer("run", "--as-of", DAY, *other)
    rebalancer("prices", "reject", "A", DAY, *WHY, *other)
    assert sorted(brief(orders())) == [("buy", "A", 5), ("buy", "B", 5)]
    rebalancer("run", "--as-of", DAY)
    assert query("SELECT count(*) n FROM bar GROUP BY instrument_id, day")["n"].max() == 1


def test_a_second_configuration_cannot_take_over_a_portfolios_name(at_100):
    rebalancer("run", "--as-of", DAY)
    before = all_rows()
    other = other_configuration("core")
    assert "another name" in rebalancer("run", "--as-of", "2023-02-28", *other, status=2).err
    assert all_rows() == before


def test_a_configuration_that_moves_or_grows_keeps_its_prices_and_rulings(at_100):
    rebalancer("run", "--as-of", DAY)
    rebalancer("prices", "reject", "A", DAY, *WHY)
    Path("moved").mkdir()
    Path("prices.parquet").rename("moved/prices.parquet")
    moved = Path("rebalancer.toml").rename("moved/rebalancer.toml")
    moved.write_text(
        moved.read_text().replace("[portfolios.core]", f"[portfolios.a]\n{HALVES}[portfolios.core]")
    )
    added, _ = rebalancer("run", "--as-of", DAY, "--config", moved, "--json").json
    assert added["decision"]["weights"] == pytest.approx({"B": 1})
    assert len(query("SELECT * FROM instrument")) == 2
