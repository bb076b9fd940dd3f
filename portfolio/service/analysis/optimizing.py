"""Weights from a file of prices or a source of the user's own, with no configuration. Nothing is stored."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import Any

from portfolio.allocation.returns.forecast import WeighedView
from portfolio.covariance.factors.styles import STYLES
from portfolio.decision.api import reviewed_decision
from portfolio.decision.exposures import uses_exposures
from portfolio.files import read_quotes
from portfolio.files.quotes import Quotes
from portfolio.market.doubt import Doubt
from portfolio.market.sources import SourceChoice
from portfolio.service.file_options import reading_with
from portfolio.settings.configuration import PortfolioConfig
from portfolio.user_code import CodeVersion


@dataclass(frozen=True)
class Weights:
    doubts: list[Doubt]
    as_of: date
    weights: dict[str, float]
    forecast_risk: float | None
    predicted_risk: float | None
    turnover: float
    first_purchase: bool
    expected_cost: float
    expected_costs: dict[str, float | None]
    excluded: dict[str, str]
    notes: tuple[str, ...]
    currency_exposure: dict[str, float]
    exposures: dict[str, float]
    code: list[CodeVersion]
    forecast_tracking_error: float | None
    active_share: float | None
    expected_returns: dict[str, float]
    views: list[WeighedView]


def optimize_prices(
    prices: Path,
    options: Mapping[str, Any],
    as_of: date | None,
    market: str | None,
    keys: Mapping[str, Any],
    files: Mapping[str, Path | None] | None = None,
) -> Weights:
    """`options` say how to read the file, or are those of the source. `keys` may name code.

    files: those of actions, instruments and fx.
    """
    PortfolioConfig.parse(keys)  # Before a large file is read.
    given: Quotes | Mapping[str, Any] = {**options, "name": str(prices)}
    if prices.exists() or not SourceChoice.names_code(str(prices)):
        with reading_with(options) as file_format:
            given = read_quotes(prices, file_format)
    decision = reviewed_decision(given, as_of, None, market=market, **(files or {}), **keys)
    figures = {key: getattr(decision, key) for key in Weights.__dataclass_fields__.keys() - {"exposures"}}
    figures["expected_costs"] = asdict(decision.expected_costs)
    for key in ("weights", "expected_returns"):
        figures[key] = {} if figures[key] is None else figures[key].to_dict()
    figures["exposures"] = decision.exposures.to_dict() if uses_exposures(decision.strategy) else {}
    return Weights(**figures | decision.risk_figures("forecast_risk", "predicted_risk"))


def leading_factors(exposures: Mapping[str, float], most: int) -> list[str]:
    """The styles, and then the largest exposures. A fine grouping has too many factors to read."""
    return sorted(exposures, key=lambda name: (name not in STYLES, -abs(exposures[name])))[:most]
