"""Returns repeat every 60 days and the window is 60 days, so that only what a case changes differs."""

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio import explain
from portfolio.decision.explaining import Earlier, reasons_for
from portfolio.errors import InputError
from portfolio.reasons import Cause
from tests.support.portfolios import made_up_prices

TICKERS = list("ABCDE")
DAYS = pd.bdate_range("2022-01-03", periods=121)
THEN, NOW = DAYS[60], DAYS[120]
RETURNS = np.random.default_rng(3).normal(size=(60, 5)) * [0.008, 0.01, 0.011, 0.012, 0.013]
KEYS = {"estimator": "sample", "window": 60}
PARTS = [cause.value for cause in Cause]


def prices(later=RETURNS):
    return pd.DataFrame(100 * np.cumprod(1 + np.vstack([np.zeros(5), RETURNS, later]), axis=0), DAYS, TICKERS)


def explained(then=None, now=None, *, later=RETURNS, drift=None, start=None, **both):
    earlier = portfolio.optimize(prices(later), as_of=THEN, current=start, **KEYS | both | (then or {}))
    current = earlier.weights.add(pd.Series(drift or {}, dtype=float), fill_value=0)
    result = explain(
        portfolio.optimize(prices(later), current=current, **KEYS | both | (now or {})), since=earlier
    )
    trades = result.trades
    assert trades[PARTS].sum(axis=1).to_numpy() == pytest.approx(
        trades["target"] - trades["drifted"], abs=1e-12
    )
    return result


def least_variance(returns, tickers=TICKERS):
    inverse = np.linalg.inv(pd.DataFrame(returns, columns=TICKERS)[list(tickers)].cov())
    return pd.Series(inverse.sum(axis=1) / inverse.sum(), list(tickers)).reindex(TICKERS, fill_value=0.0)


def mean_variance(returns, yearly):
    """Under the default risk aversion of 50, where no limit but the sum binds."""
    inverse = np.linalg.inv(np.cov(returns.T))
    tilt = inverse @ np.array(yearly) / 252 / 100
    return tilt + (1 - tilt.sum()) * least_variance(returns)


def has_only(cause, trades):
    return (
        len(trades)
        and set(trades["kind"]) == {cause}
        and not trades[PARTS].drop(columns=cause).any(axis=None)
    )


def signals(then, now):
    table = pd.DataFrame([then, now], [THEN, NOW], TICKERS)
    return {"objective": "mean_variance", "expected_returns": "signal", "signals": table}


def test_drift_alone():
    trades = explained(drift={"A": 0.03, "B": -0.03}).trades
    assert has_only("drift", trades)
    assert trades["drift"].to_dict() == pytest.approx({"A": -0.03, "B": 0.03})


def test_risk_alone():
    stormier = RETURNS * [2, 1, 1, 1, 1]
    trades = explained(later=stormier).trades
    assert has_only("risk", trades)
    assert trades["risk"].to_dict() == pytest.approx(
        (least_variance(stormier) - least_variance(RETURNS)).to_dict()
    )


def test_a_signal_alone():
    trades = explained(**signals([0.05] * 5, [0.05, 0.15, 0.05, 0.05, 0.05])).trades
    assert has_only("signal", trades)
    assert (trades.index[0], trades["cause"].iloc[0]) == ("B", "signal: new signals")


def test_a_new_mean_in_the_window_is_a_signal_and_no_risk():
    later = RETURNS + np.array([0, 0.001, 0, 0, 0])
    trades = explained(later=later, objective="mean_variance", expected_returns="historical").trades
    assert has_only("signal", trades)


def test_scores_that_stand_while_volatility_moves_are_risk():
    scores = [1, 0.5, 0, -0.5, -1]
    assert has_only(
        "risk",
        explained(later=RETURNS * [2, 1, 1, 1, 1], signal_kind="score", **signals(scores, scores)).trades,
    )


@pytest.mark.parametrize(
    ("then", "now", "words"), [("ABCDE", "BCDE", "A left"), ("BCDE", "ABCDE", "A joined")]
)
def test_the_universe_alone(then, now, words):
    membership = pd.DataFrame(
        [
            (name, DAYS[0] if name in then else DAYS[90], None if name in now else DAYS[90])
            for name in TICKERS
        ],
        columns=["ticker", "start", "end"],
    )
    trades = explained(membership=membership).trades
    assert has_only("universe", trades)
    assert trades.loc["B", "cause"] == f"universe: {words}"
    moved = least_variance(RETURNS, now) - least_variance(RETURNS, then)
    assert trades["universe"].to_dict() == pytest.approx(moved.to_dict())


def test_a_swap_of_tickers_is_the_universe_even_where_those_that_stay_cannot_meet_the_cap():
    membership = pd.DataFrame(
        {"ticker": TICKERS, "start": [DAYS[0]] * 4 + [DAYS[90]], "end": [DAYS[90]] + [None] * 4}
    )
    assert has_only("universe", explained(membership=membership, max_weight=0.3).trades)


def test_the_limit_that_changed_is_named():
    trades = explained({"max_weight": 0.9}, {"max_weight": 0.22, "bounds": {"E": [0, 0.8]}}).trades
    assert has_only("limit", trades)
    assert set(trades["cause"]) == {"limit: max_weight changed"}
    assert trades["stopped_by"].iloc[0] == "max_weight 0.22"


def test_drift_over_a_cap_is_sold_for_the_cap():
    trades = explained(drift={"A": 0.03, "E": -0.03}, max_weight=0.25).trades
    assert trades["cause"].to_dict() == {
        "A": "limit: it was outside max_weight 0.25",
        "E": "drift: back towards the last target",
    }


def test_what_a_turnover_cap_left_undone_is_put_down_to_it():
    trades = explained(start={"E": 1.0}, max_turnover=0.1).trades
    assert has_only("limit", trades)
    assert trades.loc["E", "cause"] == "limit: max_turnover held it back last time"


def test_a_ticker_that_can_no_longer_be_borrowed():
    shortable = pd.DataFrame([[1] * 5, [1, 1, 1, 1, 0]], [THEN, NOW], TICKERS)
    forecasts = [0.2, 0.2, 0.2, 0.2, -0.5]
    trades = explained(mandate="long_short", shortable=shortable, **signals(forecasts, forecasts)).trades
    assert has_only("limit", trades)
    assert trades.loc["E", ["cause", "target"]].tolist() == ["limit: shortable changed", 0]


def test_other_settings_and_given_weights():
    assert has_only("settings", explained({"objective": "equal_weight"}).trades)
    weights = {"weights": {"A": 0.5, "B": 0.3, "C": 0.2}}, {"weights": {"A": 0.6, "B": 0.1, "D": 0.3}}
    assert has_only("signal", explained(*weights, objective="fixed", tickers=TICKERS).trades)


def test_causes_that_come_together_are_told_apart():
    stormier, before, after = RETURNS * [1.5, 1, 1, 1, 1], [0.05] * 5, [0.05, 0.3, 0.05, 0.05, 0.05]
    trades = explained(later=stormier, drift={"D": 0.06, "E": -0.06}, **signals(before, after)).trades
    first, second = mean_variance(RETURNS, before), mean_variance(stormier, before)
    assert trades["risk"].to_dict() == pytest.approx((second - first).to_dict(), abs=1e-7)
    assert trades["signal"].to_dict() == pytest.approx(
        (mean_variance(stormier, after) - second).to_dict(), abs=1e-7
    )
    assert trades["kind"][["A", "B", "E"]].tolist() == ["risk", "signal", "drift"]


def test_a_cap_costs_the_risk_that_the_free_optimum_saves():
    decision = portfolio.optimize(prices(), **KEYS, max_weight=0.22)
    (cap,) = explain(decision).reasons.limits
    free, covariance = least_variance(RETURNS), 252 * np.cov(RETURNS.T)
    risks = [np.sqrt(weights @ covariance @ weights) for weights in (decision.weights, free)]
    assert (cap.limit, cap.tickers) == (
        "max_weight 0.22",
        list(decision.weights.index[decision.weights > 0.2199]),
    )
    assert cap.figures["predicted_risk"] == pytest.approx(risks)
    assert cap.moved == pytest.approx((free - decision.weights).abs().sum() / 2)
    assert f"in-sample risk {risks[1]:.2%} instead of {risks[0]:.2%}" in cap.cost


GROUPS = pd.Series(list("xxyyz"), TICKERS)
INDEX = {"benchmark": dict.fromkeys(TICKERS, 0.2)}
FORECASTS = signals([0.0] * 5, [0.3, 0.3, 0.0, -0.4, -0.5])
SHORTS = {"mandate": "long_short", "risk_aversion": 20, **FORECASTS}
AT_TARGET = {**FORECASTS, "mandate": "long_short", "objective": "max_return"}


@pytest.mark.parametrize(
    ("limit", "within", "without"),
    [
        (
            "group_bounds for x",
            {"groups": GROUPS, "group_bounds": {"x": [0, 0.2], "z": [0.3, 1]}},
            {"group_bounds": {"z": [0.3, 1]}},
        ),
        ("group_neutral", {"groups": GROUPS, "group_neutral": True}, {"group_neutral": False}),
        ("max_turnover", {"max_turnover": 0.05, "current": {"E": 1.0}}, {"max_turnover": None}),
        ("max_holdings", {"max_holdings": 3}, {"max_holdings": None}),
        ("min_position 0.19", {"min_position": 0.19}, {"min_position": None}),
        ("risk_target", {"risk_target": 0.03}, {"risk_target": None}),
        (
            "risk_target",
            {**AT_TARGET, "risk_target": 0.12},
            {"risk_target": 0.13},
        ),
        ("locked positions", {"do_not_trade": ["E"], "current": {"E": 0.5, "A": 0.5}}, {"do_not_trade": []}),
        ("max_gross", {**SHORTS, "max_gross": 1.1}, {"max_gross": 50}),
        (
            "long_only (no weight below 0)",
            {**SHORTS, "mandate": "long_only"},
            {"mandate": "long_short", "max_gross": 50},
        ),
        ("max_tracking_error 0.01", {**INDEX, "max_tracking_error": 0.01}, {"max_tracking_error": None}),
        ("max_active_weight 0.02", {**INDEX, "max_active_weight": 0.02}, {"max_active_weight": None}),
        ("max_cvar 0.0105", {**SHORTS, "max_cvar": 0.0105}, {"max_cvar": None}),
        ("net_band", {"net_band": [0.8, 1.0]}, {"net_band": [0.79, 1.01]}),
        ("max_weight 0.21", {"objective": "min_cvar", "max_weight": 0.21}, {"max_weight": None}),
    ],
)
def test_a_limits_cost_is_that_of_the_portfolio_without_its_key(limit, within, without):
    bound, free = (portfolio.optimize(prices(), **KEYS | within | keys) for keys in ({}, without))
    cost = {each.limit: each for each in explain(bound).reasons.limits}[limit]
    assert cost.moved == pytest.approx((bound.weights - free.weights).abs().sum() / 2, abs=1e-6)
    assert cost.moved > 1e-3
    assert cost.figures["forecast_risk"] == pytest.approx((bound.forecast_risk, free.forecast_risk), abs=1e-6)


@pytest.mark.parametrize(
    "keys",
    [
        {"mandate": "market_neutral", "max_weight": 0.1, "max_turnover": 0.1},
        {"objective": "risk_parity", "max_weight": 0.14},
        {"objective": "hrp", "max_weight": 0.15},
        {"objective": "max_sharpe", "risk_target": 0.1},
        {"objective": "max_diversification", "estimator": "factor"},
        {"objective": "mean_variance", "expected_returns": "equilibrium", "benchmark": {"A": 0.5, "H": 0.5}},
        {
            "objective": "fixed",
            "weights": {"A": 0.6, "H": 0.4},
            "bands": {"absolute": 0.01, "trade_to": "edge"},
        },
    ],
)
def test_every_trade_of_a_backtest_gets_a_cause_and_every_binding_limit_a_cost(keys):
    result = portfolio.backtest(made_up_prices().iloc[:230], **{"window": 100, "schedule": 40} | keys)
    for decision in result.decisions[1:4]:
        reasons = explain(result, as_of=decision.as_of).reasons
        assert not {Cause.UNKNOWN, Cause.FIRST, Cause.SETTINGS} & {each.kind for each in reasons.trades}
        assert sum(abs(sum(each.parts.values())) for each in reasons.trades) / 2 == pytest.approx(
            decision.turnover
        )
        assert all(
            any(words.startswith(each.limit) for each in reasons.limits)
            for words in decision.allocation.binding
        )
        assert all(each.figures for each in reasons.limits)


def test_without_time_nothing_is_guessed():
    keys = KEYS | signals([0.05] * 5, [0.05, 0.3, 0.05, 0.05, 0.05]) | {"max_weight": 0.25}
    earlier = portfolio.optimize(prices(), as_of=THEN, **keys)
    decision = portfolio.optimize(prices(), current=earlier.weights, **keys)
    reasons = reasons_for(decision, Earlier.of(earlier), seconds=-1)
    assert {each.cause for each in reasons.trades} == {"risk or signal, which could not be told apart"}
    assert [each.moved for each in reasons.limits] == [None]
    assert not reasons.is_whole


def test_mistaken_arguments_are_named():
    first, second = (portfolio.optimize(prices(), as_of=day, **KEYS) for day in (THEN, NOW))
    assert "first purchase" in repr(explain(first))
    with pytest.raises(InputError, match="after the decision"):
        explain(first, since=second)
    with pytest.raises(InputError, match="what optimize or backtest returns"):
        explain(prices())


def test_a_solve_that_would_take_minutes_is_left_out_where_time_is_limited():
    many = made_up_prices([f"T{number}" for number in range(201)]).iloc[:130]
    reasons = explain(portfolio.optimize(many, objective="min_cvar", window=120), seconds=600).reasons
    assert [each.cost for each in reasons.limits] == ["There was no time to solve without it."]
    assert not reasons.is_whole
