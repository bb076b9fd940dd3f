"""Pantaleo, Tumminello, Lillo and Mantegna (2010): ten covariance estimators on NYSE stocks, 1997 to 2007.

The folder holds nyse90_close.parquet and nyse90_index.parquet. Minimum variance is fitted on one block of
calendar months and held through the next, with and without short selling.
"""

import math
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.study import print_table, read_panel, run_study
from portfolio.allocation import AllocationSettings, Universe, allocate
from portfolio.covariance import CheckedEstimate, Estimator, estimate
from portfolio.research.diversification import weight_measures
from portfolio.research.measures import realized_risk
from portfolio.research.reliability import absolute_reliability, relative_reliability
from portfolio.research.significance import paired_p_value
from portfolio.units import Vector, annual_risk

ESTIMATORS = (
    "sample",
    "single_index",
    "rmt_zero",
    "rmt_mean",
    "upgma",
    "wpgma",
    "hausdorff",
    "shrink_single_index",
    "shrink_common_covariance",
    "shrink_constant_correlation",
)
MANDATES = {
    "short selling": AllocationSettings(mandate="long_short", max_gross=math.inf),
    "long only": AllocationSettings(mandate="long_only"),
}
TABLE_MONTHS = (12, 6, 1)
FIGURE_MONTHS = (1, 2, 3, 6, 9, 12, 24)
_RIDGE = 1e-8


def read_returns(folder: Path) -> tuple[pd.DataFrame, pd.Series]:
    """Gaps are carried forward, and VLO's false +92% is set to zero."""
    returns = read_panel(folder, "nyse90_close").ffill().pct_change().iloc[1:]
    returns.loc["1997-08-01", "VLO"] = 0.0
    market = read_panel(folder, "nyse90_index")["GSPC"].ffill().pct_change()
    return returns, market.reindex(returns.index)


def minimum_variance(model: CheckedEstimate, settings: AllocationSettings) -> Vector:
    """Many portfolios minimise a singular matrix. A vanishing ridge picks the one of least norm."""
    assets = len(model.matrix)
    matrix = model.matrix + model.singular * _RIDGE * model.matrix.diagonal().mean() * np.eye(assets)
    return allocate(settings, Universe(tickers=list(map(str, range(assets))), matrix=matrix)).weights


def block_results(returns: pd.DataFrame, market: pd.Series, months: int) -> pd.DataFrame:
    """One row for each block, estimator and mandate. A last block that is cut short is dropped."""
    month = (returns.index.year - returns.index.year[0]) * 12 + returns.index.month - returns.index.month[0]
    blocks = [month // months == block for block in range((month[-1] + 1) // months)]
    rows = []
    for (past, future), name in product(pairwise(blocks), ESTIMATORS):
        model = estimate(returns[past].to_numpy(), Estimator.parse(name), market[past].to_numpy())
        for mandate, settings in MANDATES.items():
            weights = minimum_variance(model, settings)
            risks = {
                "predicted": annual_risk(weights @ model.matrix @ weights),
                "realized": realized_risk(returns[future].to_numpy() @ weights),
            }
            rows.append({"mandate": mandate, "estimator": name, **risks, **weight_measures(weights)})
    return pd.DataFrame(rows)


def against_sample(results: pd.DataFrame) -> pd.DataFrame:
    """The paper's Tables I to V for one horizon. Risks are in percent."""
    groups = dict(iter(results.groupby(["mandate", "estimator"])))
    rows = {}
    for mandate, name in product(MANDATES, ESTIMATORS):
        (predicted, realized), (sample_predicted, sample_realized) = (
            100 * groups[mandate, each][["predicted", "realized"]].to_numpy().T for each in (name, "sample")
        )
        errors, sample_errors = abs(realized - predicted), abs(sample_realized - sample_predicted)
        rows[mandate, name] = {
            "predicted": predicted.mean(),
            "realised": realized.mean(),
            "p (risk)": paired_p_value(realized, sample_realized),
            "% below sample": 100 * (1 - realized / sample_realized).mean(),
            "reliability": absolute_reliability(predicted, realized),
            "p (reliability)": paired_p_value(errors, sample_errors),
            "relative reliability": relative_reliability(predicted, realized),
            **groups[mandate, name][["effective_positions", "n90", "short_ratio"]].mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["mandate", "estimator"])


def tables(folder: Path) -> None:
    returns, market = read_returns(folder)
    for months in TABLE_MONTHS:
        print_table(f"{months}-month blocks", against_sample(block_results(returns, market, months)), 3)


def horizons(folder: Path) -> None:
    returns, market = read_returns(folder)
    risks = {
        months: block_results(returns, market, months).groupby(["mandate", "estimator"], sort=False)[
            "realized"
        ]
        for months in FIGURE_MONTHS
    }
    table = pd.DataFrame({months: 100 * each.mean() for months, each in risks.items()})
    print_table("Mean realised risk (%) by months in a block (Figure 1)", table.loc[list(MANDATES)])


if __name__ == "__main__":
    run_study(__doc__, {"tables": tables, "horizons": horizons})
