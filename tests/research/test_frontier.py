from pathlib import Path

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.errors import InfeasibleError, InputError
from tests.support.commands import rebalancer
from tests.support.html_page import Page
from tests.support.research_prices import configure, made_up_prices

PRICES = made_up_prices(days=201, assets=8, seed=3)
SAMPLE = {"estimator": "sample", "window": 200}
HELD = dict.fromkeys(PRICES.columns, 1 / 8)


def drawdown_tail(earned):
    peaks = cp.Variable(earned.size)
    return tail(peaks - cp.cumsum(earned)), [peaks >= cp.cumsum(earned), peaks >= 0, cp.diff(peaks) >= 0]


def tail(losses):
    threshold = cp.Variable()
    return threshold + cp.sum(cp.pos(losses - threshold)) / (0.05 * losses.size)


RISKS = {
    "min_variance": lambda earned: (cp.norm(earned - cp.mean(earned)) * (252 / 199) ** 0.5, []),
    "min_semivariance": lambda earned: (cp.norm(cp.neg(earned - cp.mean(earned))) * (252 / 199) ** 0.5, []),
    "min_cvar": lambda earned: (tail(-earned), []),
    "min_cdar": drawdown_tail,
}
LIMITS = [
    ({"max_weight": 0.3}, lambda w: [cp.sum(w) == 1, w >= 0, w <= 0.3]),
    (
        {"mandate": "long_short", "max_gross": 1.6},
        lambda w: [cp.sum(w) == 1, cp.norm1(w) <= 1.6, cp.abs(w) <= 1],
    ),
    (
        {"current": HELD, "max_turnover": 0.2, "do_not_trade": ["S7"]},
        lambda w: [cp.sum(w) == 1, w >= 0, cp.norm1(w - 1 / 8) <= 0.4, w[7] == 1 / 8],
    ),
]


def solved(objective, limits):
    return cp.Problem(objective, limits).solve(solver=cp.CLARABEL, tol_feas=1e-9)


@pytest.mark.parametrize("objective", RISKS)
@pytest.mark.parametrize(("seed", "case"), list(enumerate(LIMITS)))
def test_points_agree_with_cvxpy_and_are_evenly_spread_up_to_the_highest_return(objective, seed, case):
    (keys, limits), prices = case, made_up_prices(days=201, assets=8, seed=seed)
    found = portfolio.frontier(prices, points=4, objective=objective, **SAMPLE, **keys)
    returns, w = prices.pct_change().iloc[1:].to_numpy(), cp.Variable(8)
    (risk, helpers), yearly = RISKS[objective](returns @ w), 252 * returns.mean(axis=0)
    levels = found.table["expected_return"].to_numpy()
    np.testing.assert_allclose(found.weights @ yearly, levels, atol=1e-12)
    np.testing.assert_allclose(np.diff(levels), np.diff(levels).mean(), atol=1e-8)
    assert levels[-1] == pytest.approx(solved(cp.Maximize(yearly @ w), limits(w)), abs=1e-6)
    for place, level in enumerate(levels):
        floor = [yearly @ w >= level - 1e-9] if place else []
        least = solved(cp.Minimize(risk), [*limits(w), *helpers, *floor])
        assert found.table["risk"].iloc[place] == pytest.approx(least, abs=1e-6)
        w.value = found.weights.iloc[place].to_numpy()
        assert max(np.max(each.violation()) for each in limits(w)) < 1e-8


def test_the_present_target_and_the_weights_held_are_measured_alike():
    keys = {**SAMPLE, "objective": "risk_parity", "current": HELD, "risk_free_rate": 0.03}
    present = portfolio.frontier(PRICES, **keys).present
    returns = PRICES.pct_change().iloc[1:]
    for name, weights in {
        "target": portfolio.optimize(PRICES, **keys).weights,
        "held": pd.Series(HELD),
    }.items():
        earned = returns @ weights
        assert present.loc[name, "risk"] == pytest.approx(earned.std() * 252**0.5)
        assert present.loc[name, "expected_return"] == pytest.approx(earned.mean() * 252)


def test_a_market_neutral_frontier_starts_from_cash_and_is_straight_without_a_cap():
    found = portfolio.frontier(
        PRICES, mandate="market_neutral", max_gross=np.inf, risk_free_rate=0.02, **SAMPLE
    )
    assert found.table.iloc[0][["risk", "expected_return"]].tolist() == pytest.approx([0, 0.02])
    both = pd.concat([found.table.iloc[1:], found.present])
    ratios = (both["expected_return"] - 0.02) / both["risk"]
    np.testing.assert_allclose(ratios, ratios.iloc[0])
    assert found.table["risk"].max() > found.present["risk"].max()
    assert "Nothing limits leverage" in found.notes[0]


def test_one_ticker_is_one_point(tmp_path):
    found = portfolio.frontier(PRICES[["S0"]])
    assert found.weights.to_numpy().tolist() == [[1]]
    portfolio.report(found, tmp_path / "one.html")
    assert "earn more than this one" in Page(tmp_path / "one.html").text


def test_tickers_that_tie_for_the_highest_return_are_mixed_for_the_least_risk():
    signals = pd.DataFrame([[0.1, 0.1, *[0.02] * 6]], PRICES.index[-1:], PRICES.columns)
    last = portfolio.frontier(PRICES, expected_returns="signal", signals=signals, **SAMPLE).weights.iloc[-1]
    np.testing.assert_allclose(
        last[:2], portfolio.optimize(PRICES[["S0", "S1"]], **SAMPLE).weights, atol=1e-6
    )


def test_a_turnover_cap_that_must_give_way_gives_way_no_further_along_the_frontier():
    found = portfolio.frontier(PRICES, current={"S0": 1}, max_weight=0.5, max_turnover=0.1, **SAMPLE)
    np.testing.assert_allclose(found.table["turnover"], 0.5)
    assert len(found.table) == 20
    assert "overrode max_turnover" in found.notes[0]


def test_limits_on_the_count_and_size_of_positions_hold_at_every_point():
    weights = portfolio.frontier(PRICES, points=5, max_holdings=3, min_position=0.2, max_weight=0.7).weights
    assert weights.astype(bool).sum(axis=1).max() <= 3
    assert weights[weights > 0].min(axis=None) >= 0.2 - 1e-8
    assert len(weights) == 5


@pytest.mark.parametrize("points", [1, 2.5, True, "many", 10**6])
def test_a_bad_count_of_points_is_refused(points):
    with pytest.raises(InputError, match="points"):
        portfolio.frontier(PRICES, points=points)


def test_limits_that_conflict_are_named():
    with pytest.raises(InfeasibleError, match="max_weight"):
        portfolio.frontier(PRICES, max_weight=0.05)


def test_the_command_starts_from_the_live_weights_and_freezes(home):
    prices = configure(home.parent, PRICES, "max_turnover = 0.1")
    assert [row["portfolio"] for row in rebalancer("frontier", "--json").json["present"]] == ["target"]
    for row in (190, 200):
        rebalancer("run", "--as-of", f"{prices.index[row]:%Y-%m-%d}")
    rebalancer("freeze", "core", "--ticker", "S0", "--reason", "audit")
    printed = rebalancer("frontier", "--points", 4, "--set", "expected_returns=shrunk", "--json").json
    assert max(row["turnover"] for row in printed["frontier"]) == pytest.approx(0.1)
    assert len({row["S0"] for row in printed["weights"]}) == 1
    assert "held" in rebalancer("frontier", "--report", "frontier.html", "--csv", "tables").out
    assert "Held now" in Path("frontier.html").read_text()
    assert pd.read_csv("tables/weights.csv", index_col="point").shape == (20, 8)
