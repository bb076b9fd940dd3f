import numpy as np
import pytest

from portfolio.covariance.model import Estimate, checked
from portfolio.errors import DataError


def test_impossible_correlations_are_repaired_on_the_record_and_variances_kept():
    volatilities = np.array([0.01, 0.02, 0.03])
    impossible = np.array([[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]])
    model = checked(Estimate(impossible * np.outer(volatilities, volatilities), shrinkage=0))
    assert np.linalg.eigvalsh(model.matrix)[0] > 0
    assert not model.singular
    np.testing.assert_allclose(np.diag(model.matrix), volatilities**2)
    assert np.array_equal(np.sign(model.matrix), np.sign(impossible))
    assert "as low as -0.8" in model.notes[0]


@pytest.mark.parametrize("matrix", [np.ones((2, 2)), np.diag([1.0, 0.0])])
def test_a_singular_matrix_is_flagged_and_left_alone(matrix):
    model = checked(Estimate(matrix, shrinkage=0))
    assert model.singular
    assert np.array_equal(model.matrix, matrix)


def test_very_different_volatilities_are_not_mistaken_for_singularity():
    assert not checked(Estimate(np.diag([1e-2, 1e-14]), shrinkage=0)).singular


def test_a_matrix_that_is_not_finite_is_refused():
    with pytest.raises(DataError, match="not finite"):
        checked(Estimate(np.array([[1, np.nan], [np.nan, 1]]), shrinkage=0))
