"""From returns and a chosen estimator to a checked risk model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from portfolio.covariance.estimator import BLEND, BlendPart, Estimator
from portfolio.covariance.gaps import UnusableAssetsError
from portfolio.covariance.model import CheckedEstimate, Estimate, checked
from portfolio.covariance.registry import DEFAULT_ESTIMATOR, ESTIMATORS
from portfolio.covariance.risk_model import FactorRisk
from portfolio.covariance.riskless import riskless_assets, widened
from portfolio.covariance.rolling import RollingProducts
from portfolio.covariance.user_estimator import run_user_estimator
from portfolio.covariance.window import FactorSource, Window
from portfolio.errors import DataError, InputError
from portfolio.units import Mask, Matrix, Vector
from portfolio.wording import either


def estimate(
    returns: Matrix,
    estimator: Estimator,
    market: Vector | None = None,
    rolling: RollingProducts | None = None,
    *,
    dates: Any = None,
    tickers: Sequence[str] | None = None,
    factors: FactorSource | None = None,
) -> CheckedEstimate:
    """The daily risk model of simple returns: days by assets, oldest first, NaN where there is none.

    `rolling`, kept from one date to the next, only saves time. The labels are for users' estimators.
    No estimator sees a riskless asset, whose variance and covariances are zero.
    """
    risky = ~riskless_assets(returns)
    if risky.all():
        by_peers = estimator.name not in ESTIMATORS or not ESTIMATORS[estimator.name].in_factor_form
        window = Window.of(returns, market, rolling, dates, tickers, factors, by_peers=by_peers)
        return checked(_run(window, estimator), None if window.returns is returns else window.returns)
    seen = returns.compress(risky, axis=1)
    if not risky.any():
        nothing = FactorRisk.uncorrelated(np.zeros(len(risky)))
        return CheckedEstimate(nothing, nothing, filled_returns=seen, risky=risky)
    names = None if tickers is None else list(compress(tickers, risky))
    with _numbered_among(risky):
        model = estimate(seen, estimator, market, rolling, dates=dates, tickers=names, factors=factors)
    optimised = model.optimised.widened(risky)
    return replace(
        model,
        optimised=optimised,
        risk=optimised if model.risk is model.optimised else model.risk.widened(risky),
        filled_returns=seen if model.filled_returns is None else model.filled_returns,
        risky=risky,
        factors=model.factors and model.factors.widened(risky),
    )


@contextmanager
def _numbered_among(risky: Mask) -> Iterator[None]:
    try:
        yield
    except UnusableAssetsError as error:
        raise UnusableAssetsError(
            error.problem, np.flatnonzero(risky)[list(error.columns)].tolist()
        ) from None


def asset_graph(returns: Matrix, estimator: Estimator) -> Matrix:
    """The filtered, weighted adjacency matrix behind `network` or `signature`, with a zero diagonal."""
    graphs = {name: entry.graph for name, entry in ESTIMATORS.items() if entry.graph}
    if estimator.name not in graphs:
        raise InputError(f"{estimator} builds no graph. Choose from: {', '.join(graphs)}.")
    risky = ~riskless_assets(returns)
    if not risky.any():
        return np.zeros((len(risky), len(risky)))
    with _numbered_among(risky):
        window = Window.of(returns.compress(risky, axis=1))
        return widened(graphs[estimator.name](window, **estimator.options), risky)


def estimate_covariance(
    returns: pd.DataFrame,
    estimator: str | Mapping[str, Any] | Callable[..., Any] | Estimator | None = None,
    *,
    market: pd.Series | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Estimate the daily covariance of some returns, with nothing screened or dropped.

    For `network` and `signature` the result is the matrix that they optimise: it has the sample
    variances on its diagonal, but its other entries are no covariances.

    returns: Daily simple returns, dates by assets. A missing one is NaN.
    estimator: A name, a table of `name` and options, or your own function. By default, "adaptive_peers".
    market: The index's daily returns, which are aligned by date.
    options: The estimator's, such as `half_life=30` for "ewma".
    """
    chosen = estimator.model_dump() if isinstance(estimator, Estimator) else estimator
    chosen = DEFAULT_ESTIMATOR if chosen is None else chosen
    table = {**(chosen if isinstance(chosen, Mapping) else {"name": chosen}), **options}
    settings = Estimator.parse(table, code_folders=[Path.cwd()])
    if not isinstance(returns, pd.DataFrame):
        raise InputError(f"returns must be a DataFrame of dates by assets, not {type(returns).__name__}.")
    if returns.columns.has_duplicates:
        raise InputError(f"returns has the column {returns.columns[returns.columns.duplicated()][0]} twice.")
    if isinstance(returns.index, pd.DatetimeIndex):
        returns = returns.sort_index(kind="stable")
    values, index_returns = _numbers(returns, "returns"), _aligned(market, returns.index)
    if market is not None and not any(entry.reads_market for entry in settings.entries):
        takers = either([name for name, entry in ESTIMATORS.items() if entry.reads_market])
        raise InputError(f"market would have no effect on {settings}. Use estimator {takers}, or remove it.")
    try:
        model = estimate(
            values,
            settings,
            index_returns,
            dates=returns.index,
            tickers=returns.columns.tolist(),
        )
    except UnusableAssetsError as error:
        raise DataError(error.naming(list(returns.columns))) from None
    covariance = pd.DataFrame(model.matrix, index=returns.columns, columns=returns.columns, copy=False)
    covariance.attrs["notes"] = model.notes
    return covariance


def _run(window: Window, estimator: Estimator) -> Estimate:
    if estimator.user_code is not None:
        return run_user_estimator(estimator.user_code, window)
    if estimator.name == BLEND:
        return _blend(window, estimator.options["parts"])
    return ESTIMATORS[estimator.name].function(window, **estimator.options)


def _blend(window: Window, parts: tuple[BlendPart, ...]) -> Estimate:
    total = sum(part.weight for part in parts)
    models = [(part.weight / total, checked(_run(window, part))) for part in parts]

    def mean(field: str) -> Any:
        return sum(share * getattr(model, field) for share, model in models)

    all_covariances = all(model.risk is model.optimised for _, model in models)
    return Estimate(
        mean("matrix"),
        mean("shrinkage"),
        1 / sum(share / min(model.effective_days, window.days) for share, model in models),
        definite=not any(model.singular for _, model in models),
        covariance=None if all_covariances else mean("covariance"),
        notes=tuple(note for _, model in models for note in model.notes),
    )


def _aligned(market: pd.Series | pd.DataFrame | None, dates: pd.Index) -> Vector | None:
    if market is None:
        return None
    if isinstance(market, pd.DataFrame):
        market = market.squeeze(axis="columns")
    if not isinstance(market, pd.Series) or market.index.has_duplicates:
        raise InputError("market must be one Series of index returns, with each date once.")
    values = _numbers(market.reindex(dates).to_frame(), "market")[:, 0]
    if np.isinf(values).any():
        raise InputError("market has an infinite return.")
    return values


def _numbers(frame: pd.DataFrame, argument: str) -> Matrix:
    others = frame.select_dtypes(exclude="number").columns
    if len(others):
        raise InputError(f"{argument} must hold numbers only, but the column {others[0]} does not.")
    values = frame.to_numpy(dtype=float, na_value=np.nan)
    if len(values) >= 10 and not (values <= 0).any() and (values > 0.5).any():
        raise InputError(f"{argument} is always above zero, as prices are. Pass `prices.pct_change()`.")
    return values
