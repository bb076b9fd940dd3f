"""What users' code sees, and what becomes of its answers."""

import gc
import sys
import threading
from dataclasses import dataclass
from types import FunctionType, ModuleType

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.errors import InfeasibleError, InputError, PluginError
from tests.support.portfolios import TICKERS, made_up_prices

PRICES = made_up_prices()
DAY = pd.Timestamp("2023-01-31")
QUICK = {"estimator": "sample", "window": 100}


def optimize(**keys):
    return portfolio.optimize(PRICES, as_of=DAY, **QUICK | keys)


def even(view):
    return pd.Series(1 / len(view.tickers), view.tickers)


def reachable_numbers(roots):
    """Every float that can be reached by following references, the buffers behind slices included."""
    seen, waiting, numbers = set(), list(roots), set()
    while waiting:
        item = waiting.pop()
        if id(item) in seen or isinstance(item, type | ModuleType | FunctionType):
            continue
        seen.add(id(item))
        if isinstance(item, np.ndarray):
            numbers.update(item.ravel().tolist() if item.dtype == float else ())
            waiting.append(item.base)
        waiting += gc.get_referents(item)
    return numbers


def test_nothing_after_the_day_can_be_reached_from_what_a_function_is_given():
    given = []

    @portfolio.needs("covariance", "expected_returns", "betas")
    def objective(view, inputs):
        given.extend([view, inputs])
        return even(view)

    volume = PRICES * 0 + 1000
    signals = PRICES.pct_change().shift(-1).fillna(0) / 3
    late = PRICES.assign(LATE=PRICES["A"].loc["2023-06":] * 1.5)
    portfolio.optimize(
        late,
        as_of=DAY,
        window=100,
        market="H",
        volume=volume,
        signals=signals,
        objective=objective,
        estimator=lambda returns: given.append(returns) or returns.cov(),
        expected_returns=lambda view: given.append(view) or even(view),
        constraints=lambda view: given.append(view) or [],
    )

    view, reached = given[-2], reachable_numbers(given)
    assert (view.day, view.tickers) == (DAY.date(), TICKERS[:-1])
    returns = PRICES / PRICES.shift() - 1
    assert view.returns.index.tolist() == returns.loc[:DAY].index[-100:].tolist()
    assert view.returns.to_numpy() == pytest.approx(returns.loc[:DAY].iloc[-100:, :-1].to_numpy())
    assert view.market_returns.iloc[-1] == pytest.approx(returns.loc[DAY, "H"])
    assert view.traded_value.iloc[-1].tolist() == pytest.approx((1000 * PRICES.loc[DAY]).tolist()[:-1])
    assert view.signals.to_dict() == signals.loc[DAY].iloc[:-1].to_dict()
    assert returns.loc[DAY, "A"] in reached
    for table in (returns, PRICES, PRICES * volume, signals):
        assert reached.isdisjoint(table[table.index > DAY].iloc[:-1].to_numpy().ravel().tolist())


def test_a_source_is_asked_for_nothing_after_the_day_and_what_it_adds_is_dropped():
    asked = []
    decision = portfolio.optimize(
        lambda *span: asked.append(span) or PRICES, tickers=["A", "B"], as_of=DAY, **QUICK
    )
    assert [(tickers, end) for tickers, _, end in asked] == [(["A", "B"], DAY.date())]
    assert decision.market.history.days[-1] == DAY
    assert decision.weights.to_dict() == optimize(tickers=["A", "B"]).weights.to_dict()


def test_a_function_that_writes_to_what_it_is_given_changes_nothing_else():
    def vandal(returns):
        covariance = returns.cov()
        returns.iloc[:] = 0.5
        return covariance

    def constraint(view):
        view.returns.iloc[:] = 0.5
        return []

    result = portfolio.backtest(PRICES, window=100, estimator=vandal, constraints=[constraint])
    expected = portfolio.backtest(PRICES, **QUICK)
    assert dict(result.summary) == pytest.approx(dict(expected.summary), nan_ok=True)


def test_labels_and_not_order_say_where_a_number_belongs():
    shuffled = optimize(estimator=lambda returns: returns.cov().iloc[::-1, [3, 1, 2, 0, 7, 6, 5, 4]])
    assert shuffled.weights.to_numpy() == pytest.approx(optimize().weights.to_numpy())
    chosen = optimize(objective=lambda view, inputs: {"H": 0.75, "B": 0.25}).weights
    assert chosen[chosen != 0].to_dict() == {"B": 0.25, "H": 0.75}


def lopsided(returns):
    return returns.cov() + np.triu(np.full((8, 8), 1e-5), 1)


@pytest.mark.parametrize(
    ("key", "function", "message"),
    [
        ("estimator", lambda returns: None, "gave None"),
        ("estimator", lambda returns: returns.var(), r"shape \(8, 8\).*Series of shape \(8,\)"),
        ("estimator", lambda returns: returns.iloc[:, 1:].cov(), "leave out A"),
        ("estimator", lambda returns: returns.assign(C=np.nan).cov(), "not finite, as for C"),
        ("estimator", lambda returns: -returns.cov(), "negative variance"),
        ("estimator", lambda returns: 252 * returns.cov(), "not the yearly one"),
        ("estimator", lambda returns: (100 * returns).cov(), "nor that of percentages"),
        ("estimator", lambda returns: returns.corr(), "nor correlations"),
        ("estimator", lambda returns: returns.cov() / 252, "about 0.004"),
        ("estimator", lambda returns: returns.ewm(halflife=60).cov(), "2 levels of labels"),
        ("estimator", lambda returns: portfolio.Estimate(returns.cov(), "half"), "cannot be read"),
        ("estimator", {"name": lambda returns, keep=1: returns.cov(), "kep": 1}, "Did you mean 'keep'"),
        ("estimator", lopsided, "not symmetric"),
        ("estimator", lambda returns: portfolio.Estimate(returns.cov(), shrinkage=50), "shrinkage of 50"),
        ("estimator", lambda returns: 1 / 0, r"failed at line \d+ of test_answers.py: ZeroDivisionError"),
        ("estimator", lambda returns: sys.exit(0), "SystemExit"),
        ("estimator", lambda: None, "takes 0 positional arguments"),
        ("objective", lambda view, inputs: even(view) * 2, "net exposure is 2"),
        ("objective", lambda view, inputs: {"A": 1.5, "B": -0.5}, "weight of B is -0.5"),
        ("objective", lambda view, inputs: {"A": 0.5, "Z": 0.5}, "not in the day's view: Z"),
        ("objective", lambda view, inputs: pd.Series(0.5, ["A", "A"]), "twice for A"),
        ("objective", lambda view, inputs: {"A": np.nan, "B": 1}, "not finite numbers, for A"),
        ("objective", lambda view, inputs: {"A": "all"}, "as numbers"),
        ("objective", lambda view, inputs: {}, "no ticker any weight"),
        ("objective", lambda view, inputs: inputs.covariance, r'needs\("covariance"\)'),
        ("expected_returns", lambda view: {"A": 0.1}, "leave out B"),
        ("expected_returns", lambda view: even(view) * 64, "Give 5% as 0.05"),
        ("expected_returns", lambda view: np.linspace(-5, 5, 8), "Give 5% as 0.05"),
        ("objective", lambda view, inputs: inputs.nearest_allowed({}), "no eligible ticker"),
        ("objective", lambda view, inputs: inputs.nearest_allowed(-even(view)), "leave nothing"),
        ("constraints", lambda view: portfolio.Bounds(high=10), "Give 5% as 0.05"),
        ("constraints", lambda view: portfolio.Bounds(high={"AA": 0.1}), "view: AA"),
        ("constraints", lambda view: portfolio.Exposure(even(view)), "neither low nor high"),
        ("constraints", lambda view: None, "a Bounds, an Exposure"),
        ("constraints", lambda view: portfolio.Exposure(even(view), 1, 0), "the lower first"),
        ("constraints", lambda view: portfolio.Exposure({"A": 1}, high=0.1), "leave out B"),
        ("constraints", lambda view: portfolio.Bounds(high={"A": np.nan}), "not finite"),
    ],
)
def test_a_bad_answer_is_refused_with_the_functions_name(key, function, message):
    with pytest.raises(PluginError, match=f"^The .*test_answers:.*{message}"):
        optimize(**{"objective": "mean_variance", key: function})


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "gave None"),
        (portfolio.Quotes(PRICES, currencies="USD"), "currencies by ticker"),
        (PRICES.pct_change(), "returns"),
        (PRICES.iloc[:0], "no prices"),
    ],
)
def test_a_sources_bad_answer_is_refused(answer, message):
    with pytest.raises(PluginError, match=message):
        portfolio.optimize(lambda *_: answer, tickers=TICKERS)


def test_an_objective_is_held_to_every_limit_and_can_ask_to_be_moved_within_them():
    wanted, limits = {"A": 0.5, "B": 0.3, "C": 0.2}, {"max_weight": 0.4}
    with pytest.raises(PluginError, match=r"weight of A is 0.5.*max_weight 0.4"):
        optimize(objective=lambda view, inputs: wanted, **limits)
    decision = optimize(objective=lambda view, inputs: inputs.nearest_allowed(wanted), **limits)
    assert decision.weights.tolist() == pytest.approx([0.4, 0.36, 0.24, 0, 0, 0, 0, 0])
    assert "by 20.0% in all" in decision.notes[0]
    assert "max_weight 0.4: A" in decision.notes[0]


def test_the_nearest_allowed_weights_keep_their_sides():
    wanted = pd.Series({"A": 0.25, "G": 0.25, "F": -0.25, "H": -0.25, "B": -0.01})
    decision = optimize(
        mandate="market_neutral", objective=lambda view, inputs: inputs.nearest_allowed(wanted)
    )
    assert (decision.weights.sum(), decision.beta) == pytest.approx((0, 0), abs=1e-9)
    assert (decision.weights[wanted.index] * wanted >= 0).all()
    assert not decision.weights.drop(wanted.index).any()


def test_a_table_for_the_whole_universe_still_serves_while_a_ticker_is_not_eligible():
    ended, table = PRICES.assign(H=PRICES["H"].loc[:"2022-12-01"]), dict.fromkeys(TICKERS, 0.125)
    limits = [portfolio.Bounds(high={"A": 0.1, "H": 0.1}), portfolio.Exposure(table, high=1)]
    keys = {"as_of": DAY, "constraints": lambda view: limits, **QUICK}
    forecast = portfolio.optimize(
        ended, objective="mean_variance", expected_returns=lambda view: table, **keys
    )
    assert forecast.weights["A"] == pytest.approx(0.1)
    fixed = portfolio.optimize(ended, objective=lambda view, inputs: inputs.nearest_allowed(table), **keys)
    assert fixed.weights.tolist() == pytest.approx([0.1, *[0.15] * 6])


def test_an_object_that_cannot_be_hashed_compared_or_sent_still_works():
    @dataclass
    class Model:
        scales: np.ndarray
        lock: object

        def __call__(self, returns):
            return returns.cov() * self.scales

    models = [Model(np.where(np.eye(8), 1, keep), threading.Lock()) for keep in (1, 0.5)]
    assert len(portfolio.compare(PRICES, estimators=models, window=100).table) == 2
    with pytest.raises(InputError, match=r"Model holds something.*workers=1"):
        portfolio.compare(PRICES, estimators=models, window=100, workers=2)


def test_the_nearest_allowed_weights_keep_locks_turnover_and_the_risk_target():
    def objective(view, inputs):
        return inputs.nearest_allowed({"A": 0.5, "B": 0.5})

    held = dict.fromkeys(TICKERS, 0.125)
    weights = optimize(objective=objective, current=held, do_not_trade=["H"], max_turnover=0.1).weights
    assert (weights["H"], weights.sum(), (weights - 0.125).abs().sum() / 2) == pytest.approx((0.125, 1, 0.1))
    assert weights[["A", "B"]].sum() == pytest.approx(0.35)
    cautious = optimize(objective=objective, risk_target=0.05)
    assert (cautious.forecast_risk, cautious.weights["A"]) == pytest.approx((0.05, cautious.weights["B"]))


@pytest.mark.parametrize("objective", ["min_variance", "max_sharpe", "risk_parity", "equal_weight"])
@pytest.mark.parametrize("unit", [1, 1e-6, 1e9])
def test_a_constraint_holds_with_every_objective_in_any_unit(objective, unit):
    def constraint(view):
        loadings = pd.Series(np.arange(8.0), view.tickers) * unit
        return [portfolio.Exposure(loadings, low=5 * unit, name="size"), portfolio.Bounds(high={"H": 0.3})]

    decision = optimize(objective=objective, constraints=[constraint])
    assert decision.weights @ np.arange(8) >= 5 - 1e-7
    assert decision.weights["H"] <= 0.3
    assert objective == "max_sharpe" or any("(size)" in limit for limit in decision.allocation.binding)


def test_a_constraint_that_conflicts_is_named():
    with pytest.raises(InfeasibleError, match=r"max_weight 0.2.*lambda> \(floor\)"):
        optimize(max_weight=0.2, constraints=[lambda view: portfolio.Bounds(low={"A": 0.3}, name="floor")])


def test_expected_returns_that_nothing_would_use_are_refused():
    with pytest.raises(InputError, match="would have no effect"):
        optimize(expected_returns=even)


def test_a_later_failure_in_a_backtest_is_a_wait_that_leads_the_result():
    def moody(returns):
        assert returns.index[-1] != DAY, "no data"
        return returns.cov()

    result = portfolio.backtest(PRICES, window=100, estimator=moody)
    assert result.waits["date"].tolist() == [DAY]
    assert "AssertionError: no data" in result.warnings[0]
    assert pd.Timestamp("2023-02-01") in result.weights.index


def test_only_what_the_inputs_offer_can_be_declared():
    with pytest.raises(InputError, match=r"'benchmark' is not valid.*covariance"):
        portfolio.needs("benchmark")
