import json
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.errors import DataError, InfeasibleError, InputError
from tests.support.portfolios import made_up_prices, returns_by_shares

SIXTY_FORTY = {"H": 0.6, "A": 0.4}
AT_ONCE = {"objective": "fixed", "execution_lag": 0, "cooldown_days": 1, "schedule": "never"}


@pytest.fixture
def prices():
    return made_up_prices()


def fixed(prices, weights=SIXTY_FORTY, **keys):
    return portfolio.optimize(prices, objective="fixed", weights=weights, **keys)


def days_of(result):
    return list(result.weights.index.strftime("%Y-%m-%d"))


@pytest.mark.parametrize("weights", [SIXTY_FORTY, {"H": 0.5, "A": 0.3}, {"H": 0.5, "A": 0.3, "CASH": 0.2}])
def test_a_monthly_backtest_equals_an_account_kept_in_shares(prices, weights):
    result = portfolio.backtest(prices, objective="fixed", weights=weights)
    days = prices.index
    month_ends = np.flatnonzero(days.month[1:] != days.month[:-1])
    trades = {days[row + 1]: {"H": weights["H"], "A": weights["A"]} for row in (0, *month_ends)}
    expected = returns_by_shares(prices, trades, cost_bps=5)
    assert result.returns.to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-12)
    assert not result.warnings


def test_without_history_it_trades_and_has_no_forecast(prices, tmp_path):
    decision = fixed(prices.iloc[:1])
    assert decision.weights.to_dict() == SIXTY_FORTY
    assert np.isnan([decision.forecast_risk, decision.predicted_risk, decision.beta]).all()
    assert "there is no forecast" in decision.notes[0]
    result = portfolio.backtest(prices.iloc[:10], objective="fixed", weights=SIXTY_FORTY)
    result.to_json(tmp_path / "result.json")
    assert json.loads((tmp_path / "result.json").read_text())["summary"]["forecast_risk"] is None


def test_the_forecast_is_that_of_any_other_objective_with_those_weights(prices):
    halves = portfolio.optimize(prices[["H", "A"]], objective="equal_weight")
    assert fixed(prices, {"H": 0.5, "A": 0.5}).forecast_risk == pytest.approx(halves.forecast_risk)
    assert fixed(prices, {"H": 0.25, "A": 0.25}).forecast_risk == pytest.approx(halves.forecast_risk / 2)
    prices.loc[:"2023-12-20", "B"] = np.nan
    young = fixed(prices, {"H": 0.48, "A": 0.48, "B": 0.04})
    assert (young.weights["B"], young.forecast_risk) == (0.04, pytest.approx(halves.forecast_risk))
    assert np.isnan(fixed(prices, {"H": 0.5, "B": 0.5}).forecast_risk)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"weights": {"H": 60, "A": 40}}, "Write 60% as 0.6"),
        ({"weights": {"H": 6000, "A": 4000}}, "and not an amount"),
        ({"linear_constraints": ["H <= 0,5"]}, "write 0,5 with a decimal point"),
        ({"weights": {"H": 0.7, "A": 0.4}}, "add up to 1.1"),
        ({"weights": {"H": 0.6, "A": 0.3, "cash": 0.2}}, "must add up to 1, not 1.1"),
        ({"weights": {"h": 0.6, "A": 0.4}}, "no prices for 'h'. Did you mean 'H'"),
        ({"weights": {"H": 1.2, "A": -0.2}}, "long_only"),
        ({"weights": {"H": "60%"}}, "H must be a number"),
        ({"weights": None}, "needs `weights`"),
        ({"objective": "min_variance"}, "weights would have no effect"),
        ({"tickers": ["H", "B"]}, "'A'"),
        ({"bands": {"absolute": 5}}, "Write 5% as 0.05"),
        ({"bands": {"trade_to": "edge"}}, "give absolute or relative"),
        ({"bands": {"tickers": {"Z": {"absolute": 0.1}}}}, "'Z' is not in the universe"),
        ({"bands": {"groups": {"Bonds": {"absolute": 0.1}}}}, "needs `groups`"),
        ({"bands": {"absolute": 0.1}, "schedule": "daily"}, "bands would have no effect"),
        ({"schedule": "never", "schedule_day": "first"}, "schedule_day would have no effect"),
        ({"schedule_month": 3}, "schedule_month would have no effect"),
        ({"schedule": "quarterly", "schedule_month": 6}, "within the quarter"),
    ],
)
def test_a_slip_is_refused_by_its_cause(prices, keys, message):
    with pytest.raises(InputError, match=message):
        portfolio.optimize(prices, **{"objective": "fixed", "weights": SIXTY_FORTY} | keys)


@pytest.mark.parametrize(
    ("weights", "keys", "expected"),
    [
        ({"A": 0.6, "B": 0.3, "C": 0.1}, {"max_weight": 0.5}, [0.5, 0.375, 0.125]),
        (SIXTY_FORTY, {"max_weight": 0.45, "tickers": list("HAB")}, [0.45, 0.4]),
        (SIXTY_FORTY, {"max_turnover": 0.1, "current": {"H": 0.8, "A": 0.2}}, [0.7, 0.3]),
        ({"A": 1}, {"max_turnover": 0.1, "current": {"B": 1}, "tickers": list("AB")}, [0.1, 0.9]),
        (SIXTY_FORTY, {"do_not_trade": ["A"], "current": {"H": 0.7, "A": 0.3}}, [0.6, 0.3]),
        (SIXTY_FORTY, {"do_not_trade": ["A"], "current": {"H": 0.5, "A": 0.5}}, [0.5, 0.5]),
        ({"A": 1.3, "B": -0.3}, {"mandate": "long_short", "net_band": [1, 1]}, [1.0, 0.0]),
        ({"A": 0.9, "B": -0.3}, {"mandate": "long_short"}, [0.9, -0.3]),
        ({"A": 0.9, "B": 0.6}, {"net_band": [1, 1.5]}, [0.9, 0.6]),
        (dict.fromkeys("ABCDEF", 0.167), {}, [1 / 6] * 6),
    ],
)
def test_limits_bend_the_weights_in_proportion(prices, weights, keys, expected):
    assert fixed(prices, weights, **keys).weights.tolist() == pytest.approx(expected, abs=1e-8)


def test_the_share_of_a_dead_ticker_stays_in_cash_and_is_doubted_once(prices):
    prices.loc["2023-03-10":, "A"] = np.nan
    result = portfolio.backtest(prices, objective="fixed", weights=SIXTY_FORTY)
    assert result.weights.iloc[-1].to_dict() == {"H": 0.6, "A": 0}
    assert "A cannot be bought, so 40.00% stays in cash." in result.decisions[-1].notes
    assert [str(each.as_of) for each, _ in result.doubts_by_decision] == ["2023-03-31"]
    assert "stays in cash" in fixed(prices).doubts[0].detail


def test_a_dead_short_is_not_said_to_leave_cash(prices):
    prices.loc["2023-03-10":, "A"] = np.nan
    decision = fixed(prices, {"H": 1.2, "A": -0.2}, mandate="long_short", net_band=[0.5, 1.5])
    assert "A cannot be traded, so 20.00% of gross exposure is left out." in decision.notes


def test_it_waits_for_a_late_listing_and_for_a_missing_price(prices):
    prices.loc[:"2022-03-14", "A"] = prices.loc["2022-12-30", "A"] = np.nan
    result = portfolio.backtest(prices, objective="fixed", weights=SIXTY_FORTY, schedule="yearly")
    assert days_of(result)[:2] == ["2022-03-15", "2023-01-03"]
    with pytest.raises(DataError, match="need a good price"):
        fixed(prices, as_of="2022-12-30")


def test_only_a_row_that_changes_the_weights_makes_a_rebalance_due(prices):
    dates = pd.to_datetime(["2022-02-01", "2022-03-01", "2022-05-07", "2022-09-01", "2023-02-01"])
    table = pd.DataFrame({"H": [0.6, 0.6, 0.5, 0, 0.7], "A": [0.4, 0.4, 0.5, 0, 0]}, dates)
    result = portfolio.backtest(prices, objective="fixed", weights=table, schedule="never", execution_lag=0)
    assert days_of(result) == ["2022-02-01", "2022-05-09", "2022-09-01", "2023-02-01"]
    assert result.periods["trigger"].tolist() == ["first", *["weights"] * 3]
    trades = dict(zip(result.weights.index, table.drop(dates[1]).to_dict("records"), strict=True))
    assert result.returns.to_numpy() == pytest.approx(returns_by_shares(prices, trades, 5), abs=1e-12)


def days_outside(prices, weights, is_outside):
    """The days on which an account of shares goes back to `weights`."""
    shares, days = weights / prices.iloc[0], [prices.index[0]]
    for day, close in prices.iterrows():
        if is_outside((shares * close / (shares @ close)), weights):
            shares = weights / close
            days.append(day)
    return days


@pytest.mark.parametrize(
    ("keys", "is_outside"),
    [
        ({"bands": {"absolute": 0.02}}, lambda now, aim: (abs(now - aim) > 0.02).any()),
        (
            {"bands": {"absolute": 0.03, "relative": 0.1}},
            lambda now, aim: ((abs(now - aim) > 0.03) | (abs(now / aim - 1) > 0.1)).any(),
        ),
        (
            {"bands": {"absolute": 0.01, "tickers": {"H": {"absolute": 0.5}, "A": {"relative": 1}}}},
            lambda now, aim: abs(now - aim)["B"] > 0.01,
        ),
        (
            {"bands": {"groups": {"calm": {"absolute": 0.02}}}, "groups": {"A": "Calm", "B": "Calm"}},
            lambda now, aim: abs((now - aim)[["A", "B"]].sum()) > 0.02,
        ),
    ],
)
def test_bands_trigger_on_the_day_that_a_weight_leaves_them(prices, keys, is_outside):
    weights = pd.Series({"H": 0.5, "A": 0.4, "B": 0.1})
    result = portfolio.backtest(prices, weights=weights, cost_bps=0, **AT_ONCE, **keys)
    assert list(result.weights.index) == days_outside(prices[weights.index], weights, is_outside)
    assert set(result.periods["trigger"][1:]) == {"bands"}


@pytest.mark.parametrize("seed", range(4))
def test_trading_to_the_edge_ends_inside_the_bands_and_never_away_from_the_targets(seed):
    aim = np.random.default_rng(seed).dirichlet(np.full(8, 5)) * (1, 0.9)[seed % 2]
    bands = {"absolute": 0.015, "relative": 0.2, "trade_to": "edge"}
    weights = dict(zip("ABCDEFGH", aim, strict=True))
    result = portfolio.backtest(made_up_prices(seed=seed).iloc[:150], weights=weights, bands=bands, **AT_ONCE)
    widths = np.minimum(0.015, 0.2 * aim)
    assert len(result.decisions) > 2
    for decision in result.decisions[1:]:
        before, after = np.abs(decision.current - aim), np.abs(decision.targets - aim)
        assert (after <= np.minimum(before, widths) + 1e-8).all()
        assert (after / widths).max() == pytest.approx(1, abs=1e-6)
        assert decision.turnover <= np.maximum(before - widths, 0).sum() + 1e-8


def test_bands_lie_around_the_last_targets_of_any_objective(prices):
    keys = {"estimator": "sample", "window": 100, "schedule": "never", "bands": {"absolute": 0.02}}
    decisions = portfolio.backtest(prices, **keys).decisions
    assert len(decisions) > 2
    for last, decision in pairwise(decisions):
        assert np.abs(decision.current - last.targets).max() > 0.02


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"schedule": "never"}, []),
        ({"schedule": "yearly"}, ["2022-12-30", "2023-12-29"]),
        ({"schedule": "yearly", "schedule_day": "first"}, ["2023-01-03"]),
        ({"schedule": "yearly", "schedule_month": "June"}, ["2022-06-30", "2023-06-30"]),
        ({"schedule": "yearly", "schedule_month": 7, "schedule_day": 3}, ["2022-07-06", "2023-07-06"]),
        (
            {"schedule": "quarterly", "schedule_month": 1, "schedule_day": "third friday"},
            ["2022-01-21", "2022-04-18"],
        ),
        (
            {"schedule_day": "last monday"},
            ["2022-01-31", "2022-02-28", "2022-03-28", "2022-04-25", "2022-05-31"],
        ),
        ({"schedule_day": 20}, ["2022-01-31", "2022-02-28", "2022-03-28"]),
        ({"schedule": "weekly", "schedule_day": "Monday"}, ["2022-01-10", "2022-01-18", "2022-01-24"]),
    ],
)
def test_the_chosen_day_of_the_period(prices, keys, expected):
    days = days_of(portfolio.backtest(prices, objective="fixed", weights=SIXTY_FORTY, **keys))[1:]
    assert days[: len(expected) or None] == expected


@pytest.mark.parametrize("seed", range(12))
def test_decisions_made_all_at_once_equal_those_made_one_by_one(prices, monkeypatch, seed):
    random = np.random.default_rng(seed)
    prices = prices.iloc[:160]
    for _ in range(seed % 3):
        prices.iloc[random.integers(5, 150), random.integers(3)] = np.nan
    weights = pd.DataFrame(random.dirichlet(np.ones(4), 2)[:, :3], prices.index[[0, 90]], list("ABC"))
    weights.iloc[seed % 2, seed % 3] = 0
    schedule, lag = [("weekly", 1), ("monthly", 0), (2, 2), (3, 0), ("daily", 1), ("weekly", 3)][seed % 6]
    keys = {
        "weights": weights,
        "schedule": schedule,
        "execution_lag": lag,
        "risk_free_rate": 0.01 * (seed % 4),
    }
    if seed in (7, 11):
        keys |= {"schedule": "monthly", "bands": {"absolute": 0.004}}
    at_once = portfolio.backtest(prices, objective="fixed", **keys)
    monkeypatch.setattr("portfolio.research.walk.is_repeatable", lambda _: False)
    one_by_one = portfolio.backtest(prices, objective="fixed", **keys)
    assert len({id(each.allocation) for each in at_once.decisions}) < len(one_by_one.decisions)
    for record in ("returns", "costs", "traded", "gross", "net", "drift"):
        expected = getattr(one_by_one.walk.ledger, record)
        assert getattr(at_once.walk.ledger, record) == pytest.approx(expected, abs=1e-13)
    assert at_once.walk.triggers == one_by_one.walk.triggers
    for quick, slow in zip(at_once.decisions, one_by_one.decisions, strict=True):
        assert (quick.day, quick.excluded, quick.doubts) == (slow.day, slow.excluded, slow.doubts)
        figures = [
            [*each.current, *each.targets, each.turnover, each.forecast_risk] for each in (quick, slow)
        ]
        np.testing.assert_allclose(*figures, atol=1e-13)


@pytest.mark.parametrize("limit", [{"max_cvar": 0.03}, {"risk_target": 0.3}, {"beta_band": [0, 2]}])
def test_a_limit_on_past_returns_still_needs_a_history(prices, limit):
    with pytest.raises(DataError, match="Too little history"):
        fixed(prices.iloc[:10], **limit)


def test_max_holdings_keeps_the_largest_weights(prices):
    decision = fixed(prices, {"A": 0.5, "B": 0.1, "C": 0.3, "D": 0.1}, max_holdings=2)
    assert decision.weights.tolist() == pytest.approx([0.625, 0, 0.375, 0], abs=1e-8)


def test_limits_that_leave_nothing_of_the_weights_are_a_conflict(prices):
    with pytest.raises(InfeasibleError, match="leave nothing of the given weights"):
        fixed(prices, {"H": 0.5, "A": -0.5}, mandate="market_neutral")


def test_a_wide_beta_band_keeps_the_weights_of_a_neutral_mandate(prices):
    decision = fixed(prices, {"H": 0.5, "A": -0.5}, mandate="market_neutral", beta_band=[-2, 2])
    assert decision.weights.to_dict() == {"H": 0.5, "A": -0.5}


def test_a_floor_on_a_group_without_a_weight_says_that_nothing_in_it_can_be_held(prices):
    groups = {"H": "Shares", "A": "Shares", "B": "Gold"}
    with pytest.raises(InfeasibleError, match="Gold: it asks for a position, and none of its tickers"):
        fixed(prices, groups=groups, group_bounds={"Gold": [0.1, 0.5]})
