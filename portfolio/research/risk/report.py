"""All the risk figures of some positions."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any, Literal

import numpy as np

from portfolio.allocation.costs import Cost
from portfolio.decision.threads import threads_for
from portfolio.errors import DataError
from portfolio.market.data import MarketData
from portfolio.market.liquidity import mean_traded_values
from portfolio.research.breakdowns import (
    FACTOR,
    SPECIFIC,
    TICKER,
    doubts_about_factors,
    groupings_of,
    membership,
)
from portfolio.research.risk.positions import Positions, cash_name
from portfolio.research.risk.replays import replays
from portfolio.research.risk.result import Liquidity, Risk, RiskPart, Sale
from portfolio.research.risk.shocks import DEFAULT_SHOCKS, shocked
from portfolio.research.risk.tail import tail_losses
from portfolio.settings.risk import RiskSettings
from portfolio.settings.strategy import Strategy
from portfolio.units import Vector
from portfolio.wording import first_few

_USUAL_VOLUME_SHARE = 0.1
_SALE_DAYS = (1, 5, 21)


def risk_settings_and_capital(
    strategy: Strategy, shocks: Mapping[str, Any] | None = None, capital: float | None = None
) -> tuple[RiskSettings, float | None]:
    """The strategy's own keys with any further `shocks`, and a checked `capital`."""
    own = RiskSettings.taken_from(strategy) if isinstance(strategy, RiskSettings) else RiskSettings()
    more = RiskSettings.parse({"shocks": {} if shocks is None else shocks}).shocks
    return own.model_copy(update={"shocks": own.shocks | more}), Cost.parse({"capital": capital}).capital


def risk_of(
    positions: Positions,
    settings: RiskSettings,
    past: MarketData | None,
    of: Literal["positions", "targets", "weights"],
    notes: Sequence[str] = (),
) -> Risk:
    """`past` has the prices for the replays."""
    market, weights, notes = positions.market, positions.weights, list(notes)
    value = positions.value or positions.strategy.policy.cost.capital
    with threads_for(len(weights)):
        if positions.unmeasured.any():
            names = first_few(compress(market.history.tickers, positions.unmeasured > 0))
            notes.append(f"There is too little history of {names}, so it is taken to be like the rest.")
        forecast = positions.forecast(positions.strategy.holding_days)
        return Risk(
            as_of=market.history.days[positions.day].date(),
            of=of,
            currency=market.conversion.base,
            market=positions.market_name,
            value=value,
            gross=float(np.abs(weights).sum()),
            net=float(weights.sum()),
            forecast_risk=forecast,
            by=_breakdowns(positions, forecast, notes),
            tail=tail_losses(positions),
            replays=replays(positions, past),
            shocks=[shocked(positions, *each) for each in (settings.shocks or DEFAULT_SHOCKS).items()],
            liquidity=_liquidity(positions, value, settings, notes),
            notes=notes,
        )


def _breakdowns(positions: Positions, forecast: float, notes: list[str]) -> dict[str, list[RiskPart]]:
    """The risk model gives the shares, and the forecast the size."""
    weights, measured, unmeasured = positions.weights, positions.measured, positions.unmeasured
    cash = {
        cash_name(code): (positions.foreign_cash[code], variance / (forecast**2 or 1.0))
        for code, variance in positions.cash_variances.items()
    }
    of_positions = 1 - sum(share for _, share in cash.values())

    def parts(names: Iterable[str], sizes: Iterable[float | None], variances: Vector) -> list[RiskPart]:
        shares = (variances * of_positions / (variances.sum() or 1.0)).tolist()
        rows = [*zip(names, sizes, shares, strict=True), *((name, *own) for name, own in cash.items())]
        found = (RiskPart(name, size, share * forecast, share) for name, size, share in rows if size or share)
        return sorted(found, key=lambda part: -part.share)

    variances = np.zeros(len(weights))
    variances[measured] = positions.fit.variance_contributions(weights[measured])[0]
    like_the_rest = unmeasured / (1 - unmeasured.sum())
    variances += like_the_rest * variances.sum()
    by = {TICKER: parts(positions.market.history.tickers, weights.tolist(), variances)}
    for grouping, labels in groupings_of(positions.market).items():
        names, members = membership(labels)
        by[grouping] = parts(names, (weights @ members).tolist(), variances @ members)
    try:
        factors = positions.factors
    except DataError as error:
        notes.append(f"There is no risk by factor. {error}")
        return by
    if positions.market.references.get("factor_model") is None:
        notes += doubts_about_factors(positions.market)
    exposures, specific = weights[measured] @ factors.exposures, weights[measured] ** 2 @ factors.specific
    common = exposures * (factors.covariance @ exposures)
    by[FACTOR] = parts([*factors.names, SPECIFIC], [*exposures.tolist(), None], np.append(common, specific))
    return by


def _liquidity(
    positions: Positions, value: float | None, settings: RiskSettings, notes: list[str]
) -> Liquidity | None:
    held, history = positions.held, positions.market.history
    volumes, weights = mean_traded_values(history, positions.day)[held], positions.weights[held]
    if not len(held):
        return None
    if not (value and volumes.any()):
        lacking = {"volumes beside the prices": not volumes.any(), "`capital`, the size in money": not value}
        needs = compress(lacking, lacking.values())
        notes.append(f"Days to sell need {' and '.join(needs)}.")
        return None
    limit = dict(positions.strategy).get("max_trade_volume_share")
    share, sizes = settings.sale_volume_share or limit or _USUAL_VOLUME_SHARE, np.abs(weights) * value
    sales = [
        Sale(history.tickers[column], weight, volume, size / (share * volume) if volume else None)
        for column, weight, volume, size in zip(
            *(each.tolist() for each in (held, weights, volumes, sizes)), strict=True
        )
    ]
    if unknown := [sale.ticker for sale in sales if sale.days is None]:
        notes.append(f"There is no recent volume of {first_few(unknown)}, which counts as never sold.")
    return Liquidity(
        capital=value,
        volume_share=share,
        sold_within={
            days: float(np.minimum(sizes, days * share * volumes).sum() / sizes.sum()) for days in _SALE_DAYS
        },
        positions=sorted(sales, key=lambda sale: -np.inf if sale.days is None else -sale.days),
    )
