"""History up to a day, a strategy and the drifted weights go in; a decision comes out."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from portfolio.accounting.ledger import turnover
from portfolio.allocation import Allocation, Universe, allocate
from portfolio.allocation.bands import Corridor
from portfolio.allocation.feature import Need
from portfolio.allocation.policy import Policy
from portfolio.allocation.returns.forecast import ReturnsForecast
from portfolio.covariance import market_betas
from portfolio.decision.fitting import Fitter
from portfolio.decision.modelling import Modelling
from portfolio.decision.reference_rules import group_notes
from portfolio.decision.result import Decision
from portfolio.decision.selection import select
from portfolio.decision.threads import threads_for
from portfolio.decision.trading import Trading
from portfolio.errors import InfeasibleError
from portfolio.market.data import MarketData
from portfolio.settings.strategy import Strategy
from portfolio.units import Mask, Vector


def decide(
    market: MarketData,
    day: int,
    strategy: Strategy,
    current: Vector,
    *,
    fitter: Fitter | None = None,
    warm: Vector | None = None,
    by_bands: bool = False,
    allocator: Callable[[Strategy, Universe, Vector | None], Allocation] = allocate,
) -> Decision:
    """Decide on row `day`. `fitter` and `warm`, the previous targets, only save time over many days.

    by_bands: the bands triggered it, so it stops at their edge if they say so.
    """
    if fitter is None:
        with threads_for(len(current)):
            return decide(
                market,
                day,
                strategy,
                current,
                fitter=Fitter(market),
                warm=warm,
                by_bands=by_bands,
                allocator=allocator,
            )
    strategy = strategy.following(market.history.names)
    policy, window = strategy.policy, strategy.window_on(day)
    eligibility = select(market, day, strategy, current)
    trading = Trading(market, day, strategy, eligibility, current)
    frozen = eligibility.untradable & (current != 0)
    # To the optimiser, what is left of a position that is on its way out is one more that it cannot move.
    kept = frozen | trading.unwinding
    modelled = eligibility.free
    if np.count_nonzero(kept):
        # One with too few returns still uses up its budget, but stays out of the risk model.
        modelled |= kept & market.history.measurable(day, window) if strategy.needs_history else kept
    modelling = Modelling(market, fitter, day, strategy, modelled)
    columns, counted = modelling.fit.view.columns, modelling.counted

    universe = _universe(modelling, policy, current, trading.start, kept)
    universe, expected = _with_expected_returns(universe, strategy)
    universe = trading.shown_to_the_optimiser(universe)
    if warm is None and not universe.first_purchase:
        warm = current
    notes = list(group_notes(eligibility, market, current, policy.limited_groupings(market.directory)))
    try:
        allocation = allocator(strategy, universe, None if warm is None else warm[columns])
    except InfeasibleError as conflict:
        raise type(conflict)(" ".join([str(conflict), *notes])) from None

    targets, aim = np.where(kept, trading.start, 0.0), None
    if by_bands and strategy.bands is not None and strategy.bands.trade_to == "edge":
        aim = targets.copy()
        aim[columns] = allocation.weights
        allocation = Corridor(strategy.bands, market).to_the_edge(policy, universe, columns, allocation)
    targets[columns] = allocation.weights

    if market.references.membership is not None:
        notes += market.references.membership.notes(market.history.days[day])
    notes += [*(counted.notes if counted else ()), *(expected.notes if expected else ())]
    if notes:
        allocation = replace(allocation, notes=(*notes, *allocation.notes))
    return Decision(
        market=market,
        day=day,
        window=window,
        eligibility=eligibility,
        columns=columns,
        current=current,
        targets=targets,
        kept_mask=frozen,
        trading=trading,
        allocation=trading.annotated(allocation, targets),
        in_sample=modelling.in_sample_now_or_later(targets),
        forecast=modelling.forecast_now_or_later(targets),
        aim=aim,
        turnover=turnover(current, targets),
        first_purchase=universe.first_purchase,
        strategy=strategy,
        expected=expected,
        benchmark=counted and counted.weights,
        forecast_tracking_error=None
        if counted is None
        else universe.against.tracking_error(allocation.weights),
    )


def _universe(modelling: Modelling, policy: Policy, current: Vector, start: Vector, kept: Mask) -> Universe:
    """What the optimiser sees. It trades from `start`, which is `current` after any sales that are forced."""
    fit, modelled = modelling.fit, modelling.modelled
    view = fit.view
    # Read now, so that an index that is too short stops the decision whatever it needs.
    market_returns = view.market_returns
    fixed = np.where(kept, start, 0.0)
    outside = {view.all_tickers[at]: float(fixed[at]) for at in (kept & ~modelled).nonzero()[0].tolist()}
    nothing_forced = start is current and len(view.columns) == len(current)
    needs_covariance = Need.COVARIANCE in policy.needs
    return Universe(
        tickers=view.tickers,
        view=view,
        matrix=fit.to_optimise(may_be_singular=policy.takes_singular) if needs_covariance else None,
        returns=view.returns,
        filled=lambda: fit.scenarios,
        benchmark=modelling.benchmark,
        betas=market_betas(view.returns, market_returns) if Need.BETAS in policy.needs else None,
        current=start[view.columns],
        locked=kept[view.columns],
        forced_turnover=0.0 if nothing_forced else turnover(current, np.where(modelled, start, fixed)),
        outside=outside,
        first_purchase=not np.count_nonzero(current),
        refit=fit.refit,
        forecast=modelling.forecast,
    )


def _with_expected_returns(universe: Universe, strategy: Strategy) -> tuple[Universe, ReturnsForecast | None]:
    """Also gives the forecast, less its risk model, which a decision should not keep in memory."""
    kind, view = strategy.policy.expected_returns, universe.view
    if Need.EXPECTED_RETURNS not in strategy.policy.needs or view is None:
        return universe, None
    dated = view.daily_cash_rate(of_the_window=kind.of_the_window)
    rate = strategy.fixed_rate / view.year_days if dated is None else dated
    universe = replace(universe, daily_risk_free=rate)
    forecast = kind.forecast(universe)
    universe = replace(universe, expected=forecast.daily, matrix=forecast.risk or universe.matrix)
    return universe, forecast._replace(risk=None)
