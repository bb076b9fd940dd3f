import numpy as np
import pytest

from portfolio.covariance import forecast_risk


@pytest.mark.parametrize("seed", range(6))
def test_a_fund_that_is_not_held_does_not_raise_the_forecast_of_the_other(seed):
    rng = np.random.default_rng(seed)
    returns = rng.standard_t(4, (1000, 2)) * [0.008, 0.002] + [0.0008, 0.0]
    alone, beside = (
        forecast_risk(np.eye(size)[0], returns[:, :size], None, horizon_days=252, fitted=False)
        for size in (1, 2)
    )
    assert beside == pytest.approx(alone, rel=0.1)
