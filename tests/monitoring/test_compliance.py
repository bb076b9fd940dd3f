import numpy as np
import pytest

from portfolio.allocation import AllocationSettings, Universe, check
from portfolio.decision.arguments.market import prepare
from portfolio.decision.watching import drift_beyond_limits
from tests.support.portfolios import made_up_prices

GROUPS = {"A": "tech", "B": "tech", "C": "oil"}
LONG = {"A": 0.5, "B": 0.3, "C": 0.2}
NEUTRAL = {"A": 0.9, "B": 0.4, "C": -1.15}


def limit_excess(settings, weights):
    """With betas that give the portfolio one of 0.3."""
    held = np.array(list(weights.values()))
    groups = [GROUPS[ticker] for ticker in weights]
    universe = Universe(tickers=list(weights), groups=groups, betas=0.3 * held / (held @ held))
    return check.limit_excess(settings.policy, universe, held)


@pytest.mark.parametrize(
    ("settings", "weights", "breaches"),
    [
        ({}, LONG, {}),
        ({"max_weight": 0.4}, LONG, {"position": 0.1}),
        ({"bounds": {"C": [0.25, 0.5]}}, LONG, {"position": 0.05}),
        ({"group_bounds": {"tech": [0, 0.6], "oil": [0.3, 1]}}, LONG, {"group": 0.2}),
        ({"beta_band": [0.5, 0.9]}, LONG, {"beta": 0.2}),
        ({}, {"A": 1.1, "B": -0.1}, {"position": 0.1}),
        ({}, {"A": 0.6}, {"net": 0.4}),
        ({"risk_target": 0.05}, {"A": 0.6}, {}),
        ({"mandate": "long_short", "no_short": ["B"]}, {"A": 0.6, "B": -0.2, "C": 0.6}, {"position": 0.2}),
        (
            {"mandate": "market_neutral", "max_weight": 1},
            NEUTRAL,
            {"position": 0.15, "net": 0.15, "gross": 0.45, "beta": 0.3},
        ),
    ],
)
def test_each_limit_reports_how_far_it_is_exceeded(settings, weights, breaches):
    excess = limit_excess(AllocationSettings.parse(settings), weights)

    assert {limit: amount for limit, amount in excess.items() if amount > 1e-12} == pytest.approx(breaches)


def test_a_portfolio_that_has_not_yet_bought_breaches_nothing():
    market, strategy = prepare(made_up_prices())
    assert drift_beyond_limits(market, 300, strategy, np.zeros(8), None) == {}
