"""History up to a day, a strategy and the drifted weights go in; a decision comes out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from portfolio.accounting.ledger import turnover
from portfolio.allocation import Allocation, Universe, allocate
from portfolio.allocation.bands import Corridor
from portfolio.allocation.benchmark import Benchmark
from portfolio.allocation.feature import Need
from portfolio.allocation.returns.forecast import ReturnsForecast
from portfolio.covariance import market_betas
from portfolio.decision.benchmark import count_benchmark
from portfolio.decision.fitting import Fit, Fitter, PartOfFit
from portfolio.decision.given_weights import forecast_of_given, measured_part
from portfolio.decision.reference_rules import group_notes
from portfolio.decision.result import Decision, InSample
from portfolio.decision.selection import select
from portfolio.decision.threads import threads_for
from portfolio.decision.trading import Trading
from portfolio.errors import InfeasibleError
from portfolio.market.data import MarketData
from portfolio.settings.strategy import Strategy
from portfolio.units import TRADING_DAYS, Mask, Vector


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
    kept, start = frozen | trading.unwinding, trading.start
    modelled = eligibility.free
    if np.count_nonzero(kept):
        # One with too few returns still uses up its budget, but stays out of the risk model.
        modelled |= kept & market.history.measurable(day, window) if strategy.needs_history else kept
    fit = wide = fitter.fit(day, window, modelled, strategy)
    can_compare = strategy.needs_history or (
        market.benchmark is not None and market.history.measurable(day, window)[modelled].all()
    )
    if counted := count_benchmark(market, day, strategy, modelled) if can_compare else None:
        wide = fitter.fit(day, window, counted.span, strategy)
    if wide is not fit and Need.BENCHMARK in policy.needs:
        fit = PartOfFit(fit.view, wide)
    view, columns = fit.view, fit.view.columns
    # Read now, so that an index that is too short stops the decision whatever it needs.
    market_returns = view.market_returns

    targets = np.where(kept, start, 0.0)
    outside = targets[~modelled].tolist()
    needs_covariance, first_purchase = Need.COVARIANCE in policy.needs, not np.count_nonzero(current)
    # The model's forecast is for an exchange's year.
    stretch = (market.year_days / TRADING_DAYS) ** 0.5

    def forecast(weights: Vector, fit: Fit = fit) -> float:
        days, fitted = strategy.holding_days, policy.method.fits_the_past
        # Weights that fit the window's own days gain nothing from an estimator that only a limit needs.
        by_model = Need.COVARIANCE in (policy.method.needs if fitted else policy.needs)
        return stretch * fit.forecast(weights, modelled=by_model, horizon_days=days, fitted=fitted)

    benchmark = None
    if counted:
        span = wide.view.columns
        benchmark = Benchmark(
            wide.view,
            counted.measured[span],
            span.searchsorted(columns),
            wide.to_optimise,
            partial(forecast, fit=wide),
        )
    universe = Universe(
        tickers=view.tickers,
        view=view,
        matrix=fit.to_optimise(may_be_singular=policy.takes_singular) if needs_covariance else None,
        returns=view.returns,
        benchmark=benchmark,
        betas=market_betas(view.returns, market_returns) if Need.BETAS in policy.needs else None,
        current=start[columns],
        locked=kept[columns],
        groups=view.groups,
        forced_turnover=turnover(current, np.where(modelled, start, targets))
        if outside or start is not current
        else 0.0,
        outside_net=sum(outside, 0.0),
        outside_gross=sum(map(abs, outside), 0.0),
        first_purchase=first_purchase,
        refit=fit.refit,
        forecast=forecast,
    )
    universe, expected = _with_expected_returns(universe, strategy)
    universe = trading.shown_to_the_optimiser(universe)
    if warm is None and not first_purchase:
        warm = current
    notes = list(group_notes(eligibility, market, current, policy.limited_groupings(market.directory)))
    try:
        allocation = allocator(strategy, universe, None if warm is None else warm[columns])
    except InfeasibleError as conflict:
        raise InfeasibleError(" ".join([str(conflict), *notes])) from None
    aim = None
    if by_bands and strategy.bands is not None and strategy.bands.trade_to == "edge":
        aim = targets.copy()
        aim[columns] = allocation.weights
        allocation = Corridor(strategy.bands, market).to_the_edge(policy, universe, columns, allocation)
    if market.references.membership is not None:
        notes += market.references.membership.notes(market.history.days[day])
    notes += [*(counted.notes if counted else ()), *(expected.notes if expected else ())]
    if notes:
        allocation = replace(allocation, notes=(*notes, *allocation.notes))
    targets[columns] = weights = allocation.weights
    allocation = trading.annotated(allocation, targets)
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
        allocation=allocation,
        in_sample=(
            fit.variance_contributions(weights)
            if needs_covariance
            else partial(in_sample_risk, market, fitter, day, strategy, modelled, targets)
        ),
        forecast=(
            forecast(weights)
            if strategy.needs_history
            else partial(forecast_of_given, market, fitter, day, strategy, modelled, targets)
        ),
        aim=aim,
        turnover=turnover(current, targets),
        first_purchase=first_purchase,
        strategy=strategy,
        expected=expected,
        benchmark=counted and counted.weights,
        forecast_tracking_error=None if benchmark is None else benchmark.tracking_error(weights),
    )


def _with_expected_returns(universe: Universe, strategy: Strategy) -> tuple[Universe, ReturnsForecast | None]:
    """And the forecast, without its matrix."""
    kind, view = strategy.policy.expected_returns, universe.view
    if Need.EXPECTED_RETURNS not in strategy.policy.needs or view is None:
        return universe, None
    dated = view.daily_cash_rate(of_the_window=kind.of_the_window)
    rate = strategy.fixed_rate / view.year_days if dated is None else dated
    universe = replace(universe, daily_risk_free=rate)
    forecast = kind.forecast(universe)
    universe = replace(universe, expected=forecast.daily, matrix=forecast.risk or universe.matrix)
    return universe, forecast._replace(risk=None)


def in_sample_risk(
    market: MarketData, fitter: Fitter, day: int, strategy: Strategy, modelled: Mask, targets: Vector
) -> InSample:
    window = strategy.window_on(day)
    if not strategy.needs_history:
        modelled = measured_part(market, day, window, modelled, targets)
    if not modelled.any():
        return np.empty(0), (), None
    with threads_for(len(modelled)):
        return fitter.fit(day, window, modelled, strategy).variance_contributions(targets[modelled])
