import pickle

import pytest

from portfolio.covariance import Estimator
from portfolio.errors import InputError
from portfolio.validation import Settings


class Portfolio(Settings):
    estimator: Estimator


PARTS = [{"name": "ewma", "half_life": 30, "weight": 0.25}, {"name": "qis", "weight": 0.75}]


@pytest.mark.parametrize(
    ("setting", "label"),
    [
        ("upgma", "upgma"),
        ({"name": "signature", "level": 5}, "signature"),
        ({"name": "signature", "level": 3}, "signature(level=3)"),
        ({"name": "blend", "parts": {"qis": 0.7, "upgma": 0.3}}, "blend(0.7 qis + 0.3 upgma)"),
        ({"name": "blend", "parts": PARTS}, "blend(0.25 ewma(half_life=30) + 0.75 qis)"),
    ],
)
def test_a_setting_has_a_label_and_survives_storage(setting, label):
    portfolio = Portfolio.parse({"estimator": setting})
    assert str(portfolio.estimator) == label
    copies = [Portfolio.parse(portfolio.model_dump(mode="json")), pickle.loads(pickle.dumps(portfolio))]
    assert {portfolio, *copies} == {portfolio}


def test_options_tell_estimators_apart_and_defaults_are_stored():
    assert Estimator.parse("ewma") != Estimator.parse({"name": "ewma", "half_life": 30})
    assert Estimator.parse("ewma").model_dump() == {"name": "ewma", "half_life": 60}


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("ledoit-wolf", "Did you mean 'ledoit_wolf'"),
        ({"name": "signature", "levl": 3}, "estimator.levl: unknown key. Did you mean 'level'"),
        ({"name": "signature", "level": 30}, "estimator.level: .* 8"),
        ({"name": "ewma", "half_life": 0}, "estimator.half_life"),
        ({"name": "qis", "level": 3}, "qis takes no options"),
        ({"level": 3}, "a table with a `name`"),
        ({"name": "blend", "parts": {}}, "at least one"),
        ({"name": "blend", "parts": {"qis": -1}}, "weight: .* greater than 0"),
        ({"name": "blend", "parts": {"upgm": 1}}, "Did you mean 'upgma'"),
    ],
)
def test_a_mistake_is_named(setting, message):
    with pytest.raises(InputError, match=message):
        Portfolio.parse({"estimator": setting})
