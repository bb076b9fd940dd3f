from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from portfolio.accounting.orders import Model, OrderSettings, Positions, legs, plan_orders
from portfolio.allocation.bands import Bands, Corridor
from portfolio.errors import BlockedError


def sized(shares, prices, cash, targets, lot=1, tradable=True, **keys):
    held = Positions(np.array(shares, float), np.array(prices, float), cash)
    names = list(map(str, range(len(shares))))
    model = Model(names, np.array(targets, float), np.broadcast_to(tradable, len(shares)))
    return plan_orders(held, model, OrderSettings.parse({"lot_size": lot, **keys})).trades


def test_sales_fund_purchases_and_their_fees():
    assert sized([10, 0], [100, 100], 0, [0.5, 0.5], fee=1).tolist() == [-5, 4]


@pytest.mark.parametrize(("fee", "shares"), [(0, 1), (1, 0)])
def test_cash_for_exactly_one_share(fee, shares):
    assert sized([0], [100], 100, [1.0], fee=fee).tolist() == [shares]


def test_a_closed_position_is_sold_whole_whatever_the_lot_or_minimum():
    assert sized([130.5, 0], [1, 10], 10_000, [0, 1.0], lot=100, min_order=500).tolist() == [-130.5, 1000]


def test_orders_below_the_minimum_are_left_out():
    assert sized([51, 49], [100, 100], 0, [0.5, 0.5], min_order=150).tolist() == [0, 0]


def test_a_short_sale_is_a_negative_trade():
    assert sized([0, 0], [10, 20], 1000, [1.0, -1.0]).tolist() == [100, -50]


@pytest.mark.parametrize(("held", "target"), [(-130, 0.001), (130, -0.001), (160, 0.0005)])
def test_a_position_that_lots_would_leave_on_the_wrong_side_of_zero_is_closed(held, target):
    assert sized([held], [1], 10_000 - held, [target], lot=100).tolist() == [-held]


def test_the_reserve_is_raised_by_selling():
    assert sized([10], [100], 0, [1.0], cash_reserve=0.04).tolist() == [-1]


@settings(max_examples=200)
@given(st.integers(0, 10**6))
def test_cash_never_falls_below_the_reserve_and_positions_end_near_their_targets(seed):
    generator = np.random.default_rng(seed)
    count, lot = generator.integers(2, 30), generator.choice([1, 10])
    prices, shares = generator.uniform(1, 300, count), generator.integers(0, 2000, count)
    targets = generator.dirichlet(np.ones(count)) * (np.arange(count) != 0)
    targets /= targets.sum()
    cash, reserve, fee = generator.uniform(0, 1e4), generator.choice([0, 0.02]), generator.choice([0, 5.0])
    trades = sized(shares, prices, cash, targets, lot, cash_reserve=reserve, fee=fee, fee_bps=2)
    value, after = shares @ prices + cash, shares + trades
    fees = fee * np.count_nonzero(trades) + np.abs(trades) @ prices * 2e-4
    assert cash - trades @ prices - fees >= reserve * value - 1e-6
    assert (after >= 0).all()
    assert ((trades % lot == 0) | (after == 0)).all()
    assert np.abs(after * prices - targets * value * (1 - reserve)).max() <= 2 * lot * prices.max() + fees


def planned(shares, prices, cash, targets, corridor=None, covariance=None, flows=None, **keys):
    model = Model(
        list("ABCDEF"[: len(shares)]), np.array(targets), np.ones(len(shares), bool), covariance, corridor
    )
    held = Positions(np.array(shares, float), np.array(prices, float), cash)
    return plan_orders(held, model, OrderSettings.parse(keys), **(flows or {}))


def five_point_bands():
    history = SimpleNamespace(tickers=["A", "B"])
    directory = SimpleNamespace(by_group=lambda groups: {})
    return Corridor(Bands(absolute=0.05), SimpleNamespace(history=history, directory=directory))


def test_a_cheap_position_gives_way_to_a_dear_one():
    assert planned([0, 0], [700, 100], 1000, [0.6, 0.4]).trades.tolist() == [1, 3]


def test_a_deposit_levels_the_most_underweight_and_sells_nothing():
    plan = planned([600, 100, 200], [1, 1, 1], 300, [1 / 3] * 3, cash_only=True)
    assert plan.trades.tolist() == [0, 200, 100]


def test_a_small_deposit_goes_into_few_orders_above_the_minimum():
    plan = planned([1000, 990, 995], [1, 1, 1], 150, [1 / 3] * 3, cash_only=True, min_order=40)
    assert plan.trades.sum() == 150
    assert plan.trades[plan.trades != 0].min() >= 40


def test_a_withdrawal_sells_the_most_overweight_and_buys_nothing():
    plan = planned([600, 100, 500], [1, 1, 1], -200, [1 / 3] * 3, cash_only=True)
    assert plan.trades.tolist() == [-150, 0, -50]


@pytest.mark.parametrize(
    ("shares", "cash", "flows", "trades"),
    [
        ([630, 360], 10, {}, [0, 0]),
        ([630, 360], 10, {"deposited": True}, [0, 10]),
        ([630, 370], 500, {"deposited": True}, [270, 230]),
        ([630, 380], -10, {}, [-10, 0]),
        ([700, 300], 0, {}, [-100, 100]),
        ([700, 290], 10, {"deposited": True}, [-100, 110]),
    ],
)
def test_bands(shares, cash, flows, trades):
    assert (
        planned(shares, [1, 1], cash, [0.6, 0.4], five_point_bands(), flows=flows).trades.tolist() == trades
    )


def test_tickers_that_must_not_be_traded_are_named():
    plan = planned([700, 0, 0], [1, 1, 1], 300, [0.4, 0.4, 0.2], do_not_sell=["A"], do_not_buy=["C"])
    assert plan.trades.tolist() == [0, 300, 0]
    assert plan.not_traded == {"A": "listed in do_not_sell", "C": "listed in do_not_buy"}


def test_a_tiny_target_is_not_called_zero():
    plan = planned([0, 0], [10, 250], 1e6, [0.99999, 0.00001])
    assert plan.not_traded["B"].startswith("its target of 0.001% is 10.00,")


def test_a_target_that_costs_more_than_its_weight_is_named():
    plan = planned([0, 0], [10, 5200], 10_000, [0.94, 0.06])
    assert plan.not_traded == {
        "B": "its target of 6.0% is 600.00, too small for an order of at least 5,200.00"
    }


def test_fractional_shares():
    trades = planned([0, 0], [700, 100], 1000, [0.6, 0.4], fractional_shares=True).trades
    assert trades == pytest.approx([0.8571, 4], abs=2e-4)


def test_a_withdrawal_that_cannot_be_raised_is_refused():
    with pytest.raises(BlockedError, match=r"50\.00 short"):
        planned([100, 100], [1, 1], -150, [0.5, 0.5], do_not_sell=["A"])


def test_a_trade_through_zero_is_two_orders():
    columns, shares, actions = legs(np.array([100.0, -30, 5, -5]), np.array([-140.0, 50, 0, -1]))
    assert list(zip(columns, shares, actions, strict=True)) == [
        (0, -100, "sell"),
        (0, -40, "sell_short"),
        (1, 30, "buy_to_cover"),
        (1, 20, "buy"),
        (3, -1, "sell_short"),
    ]


@pytest.mark.parametrize("seed", range(40))
def test_rounding_in_money_is_the_best_of_all_and_tracking_error_only_improves_on_it(seed):
    generator = np.random.default_rng(seed)
    prices, targets = generator.uniform(60, 500, 4), generator.dirichlet(np.ones(4))
    covariance = np.cov(generator.normal(size=(4, 8)) + generator.normal(size=8))
    every = np.array(list(product(*(range(int(1500 / price) + 1) for price in prices)))) * prices
    short_by = np.maximum(1500 * targets - every[every.sum(axis=1) <= 1500], 0).sum(axis=1)
    money, risk = (
        1500 * targets
        - planned([0] * 4, prices, 1500, targets, None, covariance, rounding=name).trades * prices
        for name in ("money", "tracking_error")
    )
    assert np.maximum(money, 0).sum() == pytest.approx(short_by.min())
    assert risk @ covariance @ risk <= money @ covariance @ money + 1e-6


def test_any_account_keeps_its_cash_its_lots_and_its_lists():
    refused = 0
    for seed in range(1500):
        generator = np.random.default_rng(seed)
        pick, count = generator.choice, generator.integers(1, 7)
        prices, scale = np.exp(generator.normal(4, 1.5, count)), pick([1e3, 1e5, 1e8])
        signs = pick([-0.3, 0, 1, 1, 1] if seed % 2 else [0, 1, 1], (2, count))
        shares, targets = generator.dirichlet(np.ones(count), 2) * signs
        shares, cash = np.round(shares * scale / prices, pick([0, 2])), generator.uniform(-0.1, 0.5) * scale
        targets /= max(targets.sum(), 0.5) if seed % 3 and (targets >= 0).all() else 1
        keys = {"lot_size": pick([1, 100, 1e-4]), "fee": pick([0, 5]), "fee_bps": pick([0, 20])}
        keys |= {
            "cash_reserve": pick([0, 0.02]),
            "min_order": pick([0, 200]),
            "cash_only": pick([False, True]),
        }
        keys = {key: np.asarray(value).item() for key, value in keys.items()}
        no_buy, no_sell = generator.random((2, count)) < 0.15
        names = np.array(list("ABCDEF"[:count]))
        keys |= {"do_not_buy": names[no_buy].tolist(), "do_not_sell": names[no_sell].tolist()}
        value, longs = shares @ prices + cash, np.maximum(shares, 0) * prices * ~no_sell
        floor = value * keys["cash_reserve"]
        try:
            trades = planned(shares, prices, cash, targets, **keys).trades
        except BlockedError:
            covers = np.minimum(shares, 0) @ prices
            assert value < 0 or cash + longs.sum() * 0.998 + covers * 1.002 - 10 * count < floor, seed
            refused += 1
            continue
        after = shares + trades
        orders = np.count_nonzero(trades) + np.count_nonzero(shares * after < 0)
        fees = keys["fee"] * orders + np.abs(trades) @ prices * keys["fee_bps"] / 1e4
        assert cash - trades @ prices - fees >= floor - 1e-5, seed
        assert (trades[no_buy] <= 0).all(), seed
        assert (trades[no_sell] >= 0).all(), seed
        assert (after[(shares >= 0) & (targets >= 0)] >= 0).all(), seed
        opened = np.where(shares * after < 0, after, trades)[(after != 0) & (trades != 0)]
        lots = opened / keys["lot_size"]
        assert lots == pytest.approx(lots.round(), abs=1e-3), seed
        assert (np.abs(opened) * prices[(after != 0) & (trades != 0)] >= keys["min_order"] - 1e-6).all(), seed
        assert not keys["cash_only"] or (trades >= 0).all() or (trades <= 0).all(), seed
    assert refused < 300
