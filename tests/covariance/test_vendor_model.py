"""A vendor's model: its layouts and units, against the matrix written out here."""

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.errors import DataError, InputError
from tests.support.factor_market import factor_market, vendor_model

PRICES, _, _ = factor_market(300, 12)
MODEL = vendor_model(PRICES)
SHORTS = {"estimator": "factor", "mandate": "long_short", "max_gross": 10}


def decide(as_of=None, **changes):
    return portfolio.optimize(PRICES, as_of=as_of, factor_model=MODEL | changes, **SHORTS)


def least_variance(day):
    exposures, covariance, specific = (
        MODEL[name].loc[day] for name in ("exposures", "factor_covariance", "specific_risk")
    )
    matrix = (exposures @ covariance @ exposures.T + np.diag(specific**2)) / 1e4
    weights = np.linalg.solve(matrix, np.ones(len(matrix)))
    weights /= weights.sum()
    return weights, np.sqrt(weights @ matrix @ weights)


@pytest.mark.parametrize("row", [-1, -2])
def test_the_latest_model_on_or_before_the_day_is_optimised(row):
    day = MODEL["specific_risk"].index[row]
    decision, (weights, risk) = decide(day + pd.Timedelta(days=3)), least_variance(day)
    np.testing.assert_allclose(decision.weights, weights, atol=1e-8)
    assert decision.predicted_risk == pytest.approx(risk)
    assert decision.exposures.to_dict() == pytest.approx((weights @ MODEL["exposures"].loc[day]).to_dict())


def test_files_that_leave_out_zeros_and_half_the_matrix_mean_the_same(tmp_path):
    exposures = MODEL["exposures"].rename_axis(columns="factor").stack().rename("exposure")
    exposures[exposures != 0].to_csv(tmp_path / "exposures.csv")
    pairs = MODEL["factor_covariance"].rename_axis(columns="other").stack().rename("covariance").reset_index()
    pairs[pairs["factor"] <= pairs["other"]].to_csv(tmp_path / "factor_covariance.csv", index=False)
    MODEL["specific_risk"].stack().rename("Specific Risk (%)").to_csv(tmp_path / "specific_risk.csv")
    files = {file.stem: file for file in tmp_path.glob("*.csv")}
    np.testing.assert_allclose(
        decide(**files, specific_risk_units="yearly").weights, decide().weights, atol=1e-9
    )
    with pytest.raises(InputError, match="specific_risk gives the typical ticker"):
        decide(**files)


@pytest.mark.parametrize(("units", "variance"), [("daily", 252e4), ("monthly_percent", 12), ("yearly", 1e4)])
def test_units_are_converted_if_true_and_refused_if_not(units, variance):
    scaled = {
        "factor_covariance": MODEL["factor_covariance"] / variance,
        "specific_risk": MODEL["specific_risk"] / variance**0.5,
    }
    assert decide(units=units, **scaled).predicted_risk == pytest.approx(decide().predicted_risk)
    with pytest.raises(InputError, match=f'Its numbers look "{units}"'):
        decide(**scaled)
    with pytest.raises(InputError, match='Its numbers look "yearly_percent"'):
        decide(units=units)


COVARIANCE = MODEL["factor_covariance"]


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"specific_risk": MODEL["specific_risk"] ** 2}, InputError, "volatilities, not variances"),
        ({"units": "annual"}, InputError, "units"),
        ({"specific": 1}, InputError, "unknown key 'specific'.*specific_risk"),
        ({"exposures": MODEL["exposures"].rename(columns={"Oil": "oil"})}, InputError, "lacks oil"),
        ({"factor_covariance": COVARIANCE.rename(columns=str.upper)}, InputError, "both 'OIL' and 'Oil'"),
        ({"factor_covariance": COVARIANCE.where(COVARIANCE > 20, 900)}, DataError, "negative variance"),
        ({"factor_covariance": COVARIANCE.where(COVARIANCE > 20)}, DataError, "has nothing for"),
        ({"specific_risk": MODEL["specific_risk"].iloc[:-3]}, DataError, "specific_risk is stale"),
        ({"specific_risk": MODEL["specific_risk"].iloc[:, :3]}, DataError, "Most tickers have no"),
    ],
)
def test_a_model_that_cannot_be_right_is_refused(changes, error, message):
    with pytest.raises(error, match=message):
        decide(**changes)


def test_a_ticker_outside_the_model_is_not_bought_and_one_that_is_locked_keeps_a_risk():
    model = MODEL | {"specific_risk": MODEL["specific_risk"].drop(columns=["T00", "T01"])}
    keys = {"current": {"T01": 0.5, "T02": 0.5}, "do_not_trade": ["T01"], "estimator": "factor"}
    decision = portfolio.optimize(PRICES, factor_model=model, **keys)
    assert "not in factor_model" in decision.excluded["T00"]
    assert decision.weights["T01"] == 0.5
    assert decision.risk_shares["T01"] > 0.5


@pytest.mark.parametrize("by_row", [False, True])
def test_a_missing_exposure_is_not_taken_for_none(tmp_path, by_row):
    earlier, last = MODEL["specific_risk"].index[-2:]
    broken, mended = MODEL["exposures"].copy(), MODEL["exposures"].copy()
    broken.loc[(last, "T03"), "World"] = np.nan
    mended.loc[(last, "T03")] = mended.loc[(earlier, "T03")]
    if by_row:
        broken = broken.rename_axis(columns="factor").stack(future_stack=True).rename("exposure")
    broken.to_csv(tmp_path / "exposures.csv", na_rep="#N/A")
    expected = decide(exposures=mended).weights
    np.testing.assert_allclose(decide(exposures=tmp_path / "exposures.csv").weights, expected, atol=1e-9)


def test_blanks_are_zeros_where_most_tickers_have_some():
    blanked = MODEL["exposures"].replace(0, np.nan)
    np.testing.assert_allclose(decide(exposures=blanked).weights, decide().weights, atol=1e-9)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"factor_covariance": COVARIANCE / 12}, "give equal weights 0.[23]"),
        ({"exposures": MODEL["exposures"].drop(columns="World")}, "exposures lacks no factor"),
        ({"specific_risk": MODEL["specific_risk"] / 12**0.5}, "specific_risk is 0.[23]"),
        ({"specific_risk": MODEL["specific_risk"] ** 2 / 100}, "volatilities, not variances"),
    ],
)
def test_a_fault_in_one_table_does_not_hide_behind_the_others(changes, message):
    with pytest.raises(InputError, match=message):
        decide(**changes)


def test_a_file_that_is_overwritten_with_its_latest_date_does_not_last_for_ever():
    assert decide(specific_risk=MODEL["specific_risk"].iloc[[-3]]).weights.any()
    with pytest.raises(DataError, match="specific_risk is stale"):
        decide(specific_risk=MODEL["specific_risk"].iloc[[-6]])
