import numpy as np
import pytest

from portfolio.allocation import AllocationSettings
from portfolio.allocation.check import check_weights
from portfolio.allocation.methods import variance
from portfolio.errors import SolverError
from tests.support.allocation_cases import allocate_with, universe_of


@pytest.mark.parametrize("answer", [(0.7, 0.5), (-0.02, 1.02), (np.nan, 1.0)])
def test_a_wrong_answer_from_the_solver_is_never_returned(monkeypatch, answer):
    monkeypatch.setattr(variance, "solve", lambda *_: np.array(answer))
    with pytest.raises(SolverError):
        allocate_with(universe_of(np.eye(2)))


@pytest.mark.parametrize(
    ("keys", "fields", "breach"),
    [
        ({"max_weight": 0.7}, {}, "weight of A is 0.8"),
        ({"max_gross": 1.3}, {}, "gross exposure"),
        ({"bounds": {"B": [0.5, 1]}}, {}, "weight of B"),
        ({"no_short": ["C"]}, {}, "weight of C"),
        ({"group_bounds": {"x": [0, 1]}}, {"groups": ("x", "x", None)}, "group x"),
        ({"beta_band": [0, 0.5]}, {"betas": [1.0, 1.0, 1.0]}, "beta"),
        ({"net_band": [0.5, 0.9]}, {}, "net exposure"),
        ({}, {"outside": {"NEW": 0.1}}, "net exposure"),
        ({"max_turnover": 0.25}, {"current": [0.6, 0.4, 0.0], "forced_turnover": 0.1}, "turnover"),
        ({"max_holdings": 2}, {}, "number of positions"),
        ({"risk_target": 0.1}, {}, "forecast risk"),
        ({}, {"current": [0.7, 0.3, 0.0], "locked": [True, False, False]}, "locked"),
    ],
)
def test_each_kind_of_breach_is_caught(keys, fields, breach):
    weights, matrix = np.array([0.8, 0.4, -0.2]), 1e-4 * np.eye(3)
    check_weights(AllocationSettings(mandate="long_short").policy, universe_of(matrix), weights)
    with pytest.raises(SolverError, match=breach):
        check_weights(
            AllocationSettings(mandate="long_short", **keys).policy, universe_of(matrix, **fields), weights
        )
