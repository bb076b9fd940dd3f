import numpy as np
import pytest

from benchmarks import pantaleo, three_factor
from portfolio.covariance import Estimator, estimate
from tests.support.reference_data import shared_path

# Mean realised risk (%) on yearly blocks, with short selling and without, from a separate implementation.
YEARLY_RISKS = {
    "sample": (13.40, 12.49),
    "single_index": (13.49, 13.00),
    "rmt_zero": (12.58, 12.52),
    "rmt_mean": (12.60, 12.55),
    "upgma": (12.98, 12.55),
    "wpgma": (12.64, 12.59),
    "hausdorff": (12.60, 12.63),
    "shrink_single_index": (12.29, 12.42),
    "shrink_common_covariance": (12.27, 12.43),
    "shrink_constant_correlation": (12.33, 12.30),
}


def test_pantaleos_yearly_table_is_reproduced():
    results = pantaleo.block_results(*pantaleo.read_returns(shared_path("data")), months=12)
    risks = pantaleo.against_sample(results)["realised"]
    for name, expected in YEARLY_RISKS.items():
        assert (risks["short selling", name], risks["long only", name]) == pytest.approx(expected, abs=0.02)


def test_a_singular_sample_gives_the_portfolio_of_least_norm():
    model = estimate(np.random.default_rng(0).normal(0, 0.01, (10, 25)), Estimator.parse("sample"))
    bordered = np.block([[model.matrix, np.ones((25, 1))], [np.ones((1, 25)), np.zeros((1, 1))]])
    weights = pantaleo.minimum_variance(model, pantaleo.MANDATES["short selling"])
    np.testing.assert_allclose(weights, np.linalg.pinv(bordered)[:25, -1], atol=1e-6)


def test_the_unpenalised_end_of_a_simulated_path_flatters_itself():
    weakest = three_factor.path_risks(0, "lq").iloc[0]
    assert weakest["empirical %"] < weakest["oracle %"] < weakest["actual %"]
