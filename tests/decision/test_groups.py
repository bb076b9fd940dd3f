from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.errors import DataError, InfeasibleError, InputError
from tests.support.commands import rebalancer
from tests.support.portfolios import TICKERS, configure, made_up_prices, write_prices

PRICES = made_up_prices()
EVEN = {"objective": "equal_weight", "window": 100}
CAPPED = {"group_bounds": {"Oil Gas": [0, 0.1]}, **EVEN}
GROUPS = dict.fromkeys("ABCD", "Oil Gas") | dict.fromkeys("EFGH", "Tech")
WITHOUT_D = {name: group for name, group in GROUPS.items() if name != "D"}


@pytest.fixture(params=["mapping", "series", "file"])
def given(request, tmp_path):
    def as_file(groups):
        pd.Series(groups, name="sector").to_csv(tmp_path / "sectors.csv", index_label="ticker")
        return tmp_path / "sectors.csv"

    return {"mapping": dict, "series": pd.Series, "file": as_file}[request.param]


@pytest.mark.parametrize("key", ["Oil Gas", "OILGAS "])
def test_case_and_spaces_make_no_other_group(given, key):
    groups = given(GROUPS | {"A": "OIL GAS", "B": " oil  gas", "C": "Oil_Gas"})
    decision = portfolio.optimize(PRICES, groups=groups, group_bounds={key: [0, 0.1]}, **EVEN)
    assert decision.weights.tolist() == pytest.approx([0.025] * 4 + [0.225] * 4)
    assert len(set(decision.market.references.groups.values())) == 2


@pytest.mark.parametrize("blank", [{}, {"D": None}, {"D": np.nan}, {"D": " "}, {"D": "N/A"}])
def test_a_ticker_without_a_group_is_not_bought(given, blank):
    decision = portfolio.optimize(PRICES, groups=given(WITHOUT_D | blank), **CAPPED)
    assert decision.weights.tolist() == pytest.approx([0.1 / 3] * 3 + [0.225] * 4)
    assert decision.excluded == {"D": "no group, and group limits apply"}
    assert decision.notes[0].endswith("are not bought: D.")


def test_a_held_one_is_sold_unless_it_may_not_be_traded():
    keys = {"groups": WITHOUT_D, "current": dict.fromkeys(TICKERS, 0.125), **CAPPED}
    sold, kept = portfolio.optimize(PRICES, **keys), portfolio.optimize(PRICES, do_not_trade=["D"], **keys)
    assert (sold.targets[3], kept.targets[3]) == (0, 0.125)
    assert sold.notes[0].endswith("are sold: D.")
    assert kept.notes[0].endswith("count towards none: D.")


def test_without_group_limits_no_group_is_needed():
    assert portfolio.optimize(PRICES, groups=WITHOUT_D, **EVEN).weights.tolist() == [0.125] * 8


def test_codes_beside_a_blank_keep_their_names():
    codes = pd.Series([10, 10, 10, None, 45, 45, 45, 45], TICKERS)
    decision = portfolio.optimize(PRICES, groups=codes, group_bounds={"10": [0, 0.1]}, **EVEN)
    assert decision.weights[list("ABC")].sum() == pytest.approx(0.1)


def test_gaps_that_leave_too_little_are_named():
    with pytest.raises(DataError, match=r"Most tickers have no group.*D, E, F, G, H"):
        portfolio.optimize(PRICES, groups={"A": "Oil Gas", "B": "Tech", "C": "Tech"}, **CAPPED)
    with pytest.raises(InfeasibleError, match="not bought: E, F, G, H"):
        portfolio.optimize(PRICES, groups=dict.fromkeys("ABCD", "Oil Gas"), **CAPPED)


def test_two_limits_on_one_group_are_refused():
    with pytest.raises(InputError, match="are one group"):
        portfolio.optimize(PRICES, groups=GROUPS, group_bounds={"Tech": [0, 0.5], "TECH": [0, 0.6]})


def test_the_job_keeps_the_limit_and_replays(home):
    write_prices(PRICES)
    pd.Series(WITHOUT_D | {"A": "OIL GAS"}, name="sector").to_csv("sectors.csv", index_label="ticker")
    configure('objective = "equal_weight"\ngroups = "sectors.csv"\ngroup_bounds = { "oil gas" = [0, 0.1] }')
    rebalancer("run", "--as-of", "2023-06-30")
    weights = rebalancer("weights", "core", "--json").json["weights"]
    assert [weights.get(name, 0) for name in "ABCD"] == pytest.approx([0.1 / 3] * 3 + [0])
    Path("sectors.csv").unlink()
    assert rebalancer("replay", "core", "--json").json[0]["differences"] == []


def spells(**columns):
    return pd.DataFrame({"ticker": list("ABC"), "start": "2020-01-02", "end": None} | columns)


@pytest.mark.parametrize(
    ("membership", "message"),
    [
        (spells(ticker=["A", "b", "C"]), "'b' is 'B' in the prices"),
        (spells(ticker=list("XYZ")), "none of its tickers"),
        (spells(end="2019-01-02"), "ends before it starts"),
        (spells(start="soon"), "'soon' is not a date"),
    ],
)
def test_a_faulty_membership_is_refused(membership, message):
    with pytest.raises(InputError, match=message):
        portfolio.optimize(PRICES, membership=membership, **EVEN)


def test_dates_written_as_numbers_are_dates():
    membership = spells(start=[20200102, 20200102, 20240102], end=[np.nan, 20240102, np.nan])
    assert portfolio.optimize(PRICES, membership=membership, **EVEN).weights.to_dict() == {"A": 0.5, "B": 0.5}


def test_a_membership_that_stopped_changing_is_remarked():
    months = pd.date_range("2022-01-01", "2023-02-01", freq="MS")
    others = pd.DataFrame({"ticker": [f"X{at}" for at in range(len(months))], "start": months, "end": None})
    keys = {"membership": pd.concat([spells(), others]), **EVEN}
    assert portfolio.optimize(PRICES, as_of="2023-04-28", **keys).notes == ()
    assert "last changed on 2023-02-01" in portfolio.optimize(PRICES, **keys).notes[0]
    assert portfolio.optimize(PRICES, membership=spells(), **EVEN).notes == ()


@pytest.mark.parametrize(
    ("limit", "oil"),
    [
        ({"group_bounds": {"Oil Gas": [0, 0.3]}}, 0.3),
        ({"linear_constraints": "Oil Gas <= 0.5 * Tech"}, 1 / 3),
        ({"group_neutral": True}, 3 / 7),
        ({"benchmark": {"B": 0.2, "E": 0.8}, "active_group_bounds": {"Oil Gas": [-0.1, 0.1]}}, 0.3),
        ({"currency_bounds": {"EUR": [0, 0.3]}}, 0.3),
    ],
)
def test_a_locked_position_that_is_too_new_to_measure_counts_towards_its_group(limit, oil):
    prices = PRICES.assign(A=PRICES["A"].iloc[-10:])
    keys = {"groups": GROUPS}
    if "currency_bounds" in limit:
        currencies = dict.fromkeys("ABCD", "EUR") | dict.fromkeys("EFGH", "USD")
        fx = pd.DataFrame({"EURUSD": np.linspace(1, 1.1, len(prices))}, prices.index)
        keys = {"currencies": currencies, "base_currency": "USD", "fx": fx}
    decision = portfolio.optimize(
        prices, current={"A": 0.2, "E": 0.8}, do_not_trade=["A"], **keys, **limit, **EVEN
    )
    assert decision.weights["A"] == 0.2
    assert decision.weights[list("ABCD")].sum() == pytest.approx(oil)


def test_a_locked_position_that_is_too_new_to_measure_counts_as_a_holding():
    prices = portfolio.simulate_prices(assets=30, end="2022-12-30").iloc[-150:].dropna(axis=1)
    new, other = prices.columns[:2]
    prices[new] = prices[new].iloc[-10:]
    keys = {"current": {new: 0.09, other: 0.91}, "do_not_trade": [new], "window": 100}
    assert np.count_nonzero(portfolio.optimize(prices, max_holdings=3, **keys).weights) == 3
    weights = portfolio.optimize(prices, ucits=True, **keys).weights
    assert weights[weights > 0.05 + 1e-8].sum() <= 0.4 + 1e-8
    with pytest.raises(InfeasibleError, match=f"use up max_holdings: {new}"):
        portfolio.optimize(prices, max_holdings=1, **keys)
