"""The variances that scores and impact rest on."""

import numpy as np
import pandas as pd
import pytest

from portfolio.decision.arguments.market import prepare
from tests.support.portfolios import made_up_prices


@pytest.mark.parametrize("ignored", [(), [(300, 2)]])
def test_they_are_those_of_the_window_wherever_it_lies(ignored):
    prices = made_up_prices()
    prices.iloc[:200, 0] = prices.iloc[250:253, 1] = np.nan
    prices.iloc[330, 3] *= 100
    history = prepare(prices, None)[0].history.ignoring(ignored)
    for end in (2, 31, 32, 63, 201, 255, 330, 331, 500):
        for length in (2, 32, 63, 100, 1000):
            expected = pd.DataFrame(history.window(end, length)).var()
            np.testing.assert_allclose(history.variances(end, length), expected, rtol=1e-9)
