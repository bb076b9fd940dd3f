import json
import math

import pytest

from portfolio.allocation import AllocationSettings
from portfolio.errors import InputError


@pytest.mark.parametrize(
    ("mandate", "objective", "gross"),
    [
        ("long_only", "min_variance", math.inf),
        ("long_short", "min_variance", 2),
        ("beta_neutral", "min_variance", 4),
        ("market_neutral", "mean_variance", 2),
    ],
)
def test_each_mandate_has_its_defaults(mandate, objective, gross):
    policy = AllocationSettings.parse({"mandate": mandate}).policy
    assert (policy.objective, policy.gross_cap) == (objective, gross)
    assert ("betas" in policy.needs) == mandate.endswith("neutral")
    assert ("expected_returns" in policy.needs) == (objective == "mean_variance")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"mandate": "market_neutral", "objective": "min_variance"},
            "mean_variance, or mandate beta_neutral",
        ),
        ({"mandate": "market_neutral", "objective": "max_sharpe"}, "sum to 1.*mean_variance"),
        ({"mandate": "long_short", "objective": "risk_parity"}, "long only.*min_variance"),
        ({"objective": "max_sharpe", "net_band": [0.8, 1]}, "no net_band"),
        ({"objective": "max_sharpe", "penalty": "lq"}, "penalty does not go with"),
        ({"objective": "equal_weight", "turnover_penalty": 0.01}, "max_turnover goes with every"),
        ({"penalty": "l2", "max_holdings": 5}, "lq or log"),
        ({"net_band": [0, 1]}, "would hold nothing"),
        ({"mandate": "long_short", "max_gross": 0.3}, "130/30"),
        ({"bounds": {"A": [0.2, 0.1]}}, r"bounds\.A: give \[low, high\]"),
        ({"beta_band": [math.nan, 1]}, "beta_band"),
        ({"max_gross": math.nan}, "max_gross"),
        ({"max_weight": 5}, "max_weight"),
        ({"risk_target": 10}, "risk_target"),
        ({"penalty": {"name": "lq", "strength": -1}}, 'penalty.strength: give "auto"'),
        ({"penalty": {"name": "lq", "q": 1}}, r"penalty\.q"),
        ({"penalty": {"name": "l1", "q": 0.3}}, "q belongs to penalty lq"),
        ({"objective": "min_varience"}, "Did you mean 'min_variance'"),
    ],
)
def test_bad_settings_are_refused_with_the_way_out(keys, message):
    with pytest.raises(InputError, match=message):
        AllocationSettings.parse(keys)


def test_settings_survive_strict_json():
    settings = AllocationSettings.parse(
        {
            "mandate": "market_neutral",
            "max_gross": math.inf,
            "bounds": {"A": [-math.inf, 0]},
            "penalty": "log",
        }
    )
    text = json.dumps(settings.model_dump(mode="json"), allow_nan=False)
    assert AllocationSettings.parse(json.loads(text)) == settings
