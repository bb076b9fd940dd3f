import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from portfolio.accounting.ledger import Ledger, Rates, Trade, turnover
from portfolio.allocation.costs import Tariff
from portfolio.errors import DataError
from tests.support.portfolios import returns_by_shares


def trade(ledger, day, targets, rates=None, untradable=(), exits=()):
    columns = np.arange(len(targets))
    nothing = np.zeros(len(targets), dtype=bool)
    order = Trade(day, np.array(targets, float), rates or Rates(Tariff()), nothing, np.isin(columns, exits))
    ledger.execute(order, ~np.isin(columns, untradable))


def test_halves_drift_to_thirds_when_one_doubles():
    ledger = Ledger(np.array([[0, 0], [1.0, 0]]), 0)
    trade(ledger, 0, [0.5, 0.5])
    ledger.hold(1)
    assert ledger.weights == pytest.approx([2 / 3, 1 / 3])
    assert turnover(ledger.weights, np.array([0.5, 0.5])) == pytest.approx(1 / 6)
    assert ledger.drift[1] == pytest.approx(1 / 6)


@given(st.integers(0, 10**6), st.sampled_from([0.0, 5.0, 50.0]))
def test_returns_equal_those_of_an_account_of_shares(seed, cost_bps):
    generator = np.random.default_rng(seed)
    returns = generator.normal(0, 0.02, (30, 4))
    trades = {day: generator.normal(0.2, 0.4, 4) for day in sorted(generator.choice(29, 4, replace=False))}
    ledger = Ledger(returns, 0)
    for day, targets in trades.items():
        trade(ledger, day, targets, Rates(Tariff(cost_bps / 1e4)))
    ledger.hold(29)
    expected = returns_by_shares(pd.DataFrame(np.cumprod(1 + returns, axis=0)), trades, cost_bps)
    assert ledger.returns[min(trades) :] == pytest.approx(expected.to_numpy(), abs=1e-12)


def test_cash_earns_interest_and_shorts_pay_to_borrow():
    returns = np.array([[0, 0], [0.01, 0.1], [0.02, -0.05], [0, 0.03]])
    ledger = Ledger(returns, 0)
    trade(ledger, 0, [1, -1], Rates(Tariff(daily_fees=1e-4), risk_free_rate=0.0504))
    ledger.hold(3)
    long, short, cash = 1.0, 1.0, 1.0
    for long_return, short_return in returns[1:]:
        cash = cash * 1.0002 - short * 0.0001
        long, short = long * (1 + long_return), short * (1 + short_return)
    assert np.prod(1 + ledger.returns) == pytest.approx(long - short + cash, abs=1e-14)


def test_a_position_that_cannot_be_sold_keeps_its_shares_and_funds_no_purchase():
    ledger = Ledger(np.zeros((2, 3)), 0)
    trade(ledger, 0, [0.5, 0.5, 0])
    trade(ledger, 1, [0.2, 0.2, 0.6], Rates(Tariff(0.001)), untradable=[0])
    cost = 0.6 * 0.001
    assert ledger.returns[1] == pytest.approx(-cost)
    assert ledger.weights[0] * (1 - cost) == pytest.approx(0.5)
    assert ledger.weights[1:] == pytest.approx([0.2, 0.3])


def test_an_exit_needs_no_price_on_the_day():
    ledger = Ledger(np.zeros((2, 2)), 0)
    trade(ledger, 0, [0.5, 0.5])
    trade(ledger, 1, [0, 1], untradable=[0], exits=[0])
    assert ledger.weights == pytest.approx([0, 1])


def test_ruin_is_reported_and_not_compounded():
    ledger = Ledger(np.array([[0, 0], [0, 2.0]]), 0)
    trade(ledger, 0, [1, -1])
    with pytest.raises(DataError, match="lost all its value"):
        ledger.hold(1)
