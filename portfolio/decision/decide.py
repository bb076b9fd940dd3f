"""History up to a day, a strategy and the drifted weights go in; a decision comes out."""

from functools import partial
from itertools import compress

import numpy as np

from portfolio.accounting.ledger import turnover
from portfolio.allocation import Universe, allocate, forecast_returns
from portfolio.covariance import estimate, forecast_risk, market_betas
from portfolio.decision.evidence import Evidence
from portfolio.decision.fitting import Fit, Fitter
from portfolio.decision.result import Decision
from portfolio.decision.selection import select
from portfolio.decision.threads import threads_for
from portfolio.settings.strategy import Strategy
from portfolio.units import TRADING_DAYS, Indices, Matrix, Vector


def decide(
    evidence: Evidence,
    day: int,
    strategy: Strategy,
    current: Vector,
    *,
    fitter: Fitter | None = None,
    warm: Vector | None = None,
) -> Decision:
    """Decide on row `day`. `fitter` and `warm`, the previous targets, only save time over many days."""
    if fitter is None:
        with threads_for(len(current)):
            return decide(evidence, day, strategy, current, fitter=Fitter(evidence), warm=warm)
    history = evidence.history
    window = strategy.window_on(day)
    eligibility = select(evidence, day, strategy, current)
    kept = eligibility.untradable & (current != 0)
    modelled = eligibility.free
    if kept.any():
        # One with too few returns still uses up its budget, but stays out of the risk model.
        modelled |= kept & history.measurable(day, window)
    columns = np.flatnonzero(modelled)
    fit = fitter.fit(day, window, columns, strategy.estimator)

    targets = np.where(kept, current, 0.0)
    unmodelled = targets[~modelled]
    forecast = partial(
        forecast_risk,
        returns=fit.returns,
        model=fit.model,
        horizon_days=strategy.holding_days,
        fitted=strategy.objective != "equal_weight",
    )
    everyone = len(columns) == len(history.tickers)
    tickers = history.tickers if everyone else list(compress(history.tickers, modelled.tolist()))
    groups = evidence.references.groups
    first_purchase = not current.any()
    universe = Universe(
        tickers=tickers,
        matrix=fit.model.matrix,
        returns=fit.returns,
        expected=_expected_returns(evidence, day, strategy, fit, columns),
        betas=market_betas(fit.returns, fit.market) if strategy.needs_betas else None,
        current=current[columns],
        locked=kept[columns],
        groups=None if groups is None else [groups.get(ticker) for ticker in tickers],
        forced_turnover=0.0 if everyone else turnover(current[~modelled], unmodelled),
        outside_net=float(unmodelled.sum()),
        outside_gross=float(np.abs(unmodelled).sum()),
        first_purchase=first_purchase,
        daily_risk_free=strategy.risk_free_rate / TRADING_DAYS,
        refit=partial(_refit, strategy, fit),
        forecast=forecast,
    )
    allocation = allocate(strategy, universe, None if warm is None else warm[columns])
    targets[columns] = allocation.weights
    covariance_with_portfolio = fit.model.covariance @ allocation.weights
    return Decision(
        evidence=evidence,
        day=day,
        window=window,
        eligibility=eligibility,
        columns=columns,
        current=current,
        targets=targets,
        kept_mask=kept,
        allocation=allocation,
        model_notes=fit.model.notes,
        variance_contributions=allocation.weights * covariance_with_portfolio,
        forecast_risk=forecast(allocation.weights),
        turnover=turnover(current, targets),
        first_purchase=first_purchase,
    )


def _expected_returns(
    evidence: Evidence, day: int, strategy: Strategy, fit: Fit, columns: Indices
) -> Vector | None:
    if not strategy.needs_expected_returns:
        return None
    if strategy.expected_returns != "signal":
        return forecast_returns(strategy.expected_returns, fit.returns)
    yearly = evidence.references.signal(evidence.history.days[day], evidence.history.tickers)[columns]
    # Only a kept position can lack a signal here, and its weight is fixed.
    return np.nan_to_num(yearly) / TRADING_DAYS


def _refit(strategy: Strategy, fit: Fit, leading_returns: Matrix) -> Matrix:
    market = None if fit.market is None else fit.market[: len(leading_returns)]
    return estimate(leading_returns, strategy.estimator, market).matrix
