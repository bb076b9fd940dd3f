import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from portfolio.accounting.orders import OrderSettings, Positions, size_orders


def sized(shares, prices, cash, targets, lot=1, tradable=True, **keys):
    account = Positions(np.array(shares, float), np.array(prices, float), cash)
    everyone = np.ones(len(shares))
    return size_orders(
        account, np.array(targets), (everyone > 0) & tradable, everyone * lot, OrderSettings(**keys)
    )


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
