"""Every objective, mandate and penalty, with each kind of limit alone and with all of them at once."""

from itertools import product

import numpy as np
import pytest

from portfolio.allocation import AllocationSettings, allocate, penalty_ladder
from portfolio.errors import InputError
from tests.support.allocation_cases import make_universe, worst_violation

SIZE = 12
MANDATES = ("long_only", "long_short", "beta_neutral", "market_neutral")
OBJECTIVES = ("min_variance", "mean_variance", "max_sharpe", "risk_parity", "equal_weight")
PENALTIES = (None, "l1", "l2", "lq", "log")


def is_allowed(objective, mandate, penalty):
    return (
        (penalty is None or objective in ("min_variance", "mean_variance"))
        and (mandate == "long_only" or objective not in ("risk_parity", "equal_weight"))
        and (mandate != "market_neutral" or objective == "mean_variance")
    )


def limits_for(objective, mandate, penalty):
    net = float(mandate != "market_neutral")
    limits = {
        "max_weight": 0.5 if mandate == "beta_neutral" else 0.2,
        "max_gross": 3.5 if mandate == "beta_neutral" else 1.3,
        "bounds": {"T0": [0.02, 0.05]},
        "no_short": ["T1", "T2"],
        "group_bounds": {"G0": [0.1, 0.25]},
        "beta_band": [-0.05, 0.05] if "neutral" in mandate else [0.2, 0.9],
        "max_turnover": 0.3,
        "risk_target": 0.1 if net else 0.04,
        "do_not_trade": ["T4"],
    }
    if objective != "max_sharpe":
        limits["net_band"] = [net - 0.1, net]
    if objective in ("min_variance", "mean_variance"):
        limits["turnover_penalty"] = 0.002
        if penalty != "l2" and (penalty, mandate) != ("l1", "long_only"):
            limits["max_holdings"] = 10
    # Searches nest, so strengths are chosen with no limit or with all, and counts meet all limits only once.
    fixed = {"penalty": {"name": penalty, "strength": 2 * penalty_ladder(penalty)[0]}} if penalty else {}
    together = {key: value for key, value in limits.items() if key != "max_holdings" or penalty is None}
    return [{}, *({key: value, **fixed} for key, value in limits.items()), together]


COMBINATIONS = list(product(OBJECTIVES, MANDATES, PENALTIES))


def test_every_other_combination_is_refused():
    for objective, mandate, penalty in (each for each in COMBINATIONS if not is_allowed(*each)):
        with pytest.raises(InputError, match="Use "):
            AllocationSettings.parse({"objective": objective, "mandate": mandate, "penalty": penalty})


@pytest.mark.parametrize(
    ("objective", "mandate", "penalty"), [each for each in COMBINATIONS if is_allowed(*each)]
)
def test_an_allowed_combination_works_with_every_limit(objective, mandate, penalty):
    current = np.tile([0.04, -0.04], SIZE // 2) if mandate == "market_neutral" else np.full(SIZE, 1 / SIZE)
    for limits in limits_for(objective, mandate, penalty):
        settings = AllocationSettings.parse(
            {"objective": objective, "mandate": mandate, "penalty": penalty, **limits}
        )
        universe = make_universe(
            SIZE, current=current, locked=(np.arange(SIZE) == 4) & ("do_not_trade" in limits)
        )
        allocation = allocate(settings, universe)
        weights, waived = allocation.weights, {}
        if allocation.exceeds_turnover_cap:
            waived["max_turnover"] = None
        if settings.risk_target:
            assert 252 * weights @ universe.matrix @ weights <= settings.risk_target**2 + 1e-9
            waived["net_band"] = (min(settings.policy.net_range[0], 0), settings.policy.net_range[1])
        assert worst_violation(settings.model_copy(update=waived), universe, weights) <= 1e-8, limits
        assert 0 < np.count_nonzero(weights) <= limits.get("max_holdings", SIZE)
        assert "general_solver" not in allocation.fallbacks
