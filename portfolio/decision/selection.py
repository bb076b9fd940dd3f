"""A strategy's rules for which tickers enter a decision."""

import numpy as np

from portfolio.decision.exposures import require_exposures
from portfolio.decision.given_weights import keep_to_given_weights
from portfolio.decision.reference_rules import judge_signals, require_groups
from portfolio.errors import DataError, InputError
from portfolio.market.cash import is_bill_like
from portfolio.market.data import MarketData
from portfolio.market.eligibility import Eligibility, Standing, named
from portfolio.settings.strategy import Strategy
from portfolio.units import Vector


def select(market: MarketData, day: int, strategy: Strategy, current: Vector) -> Eligibility:
    history = market.history
    market.require_daily_prices(day - strategy.window_on(day), day)
    eligibility = market.priced_eligibility(day, current, strategy.max_unpriced)
    if frozen := market.frozen.union(strategy.policy.do_not_trade):
        eligibility.freeze(named(history, frozen))

    if strategy.policy.method.is_given:
        keep_to_given_weights(eligibility, market, day, strategy, current)

    window = strategy.window_on(day)
    needed = strategy.returns_needed(window)
    if needed:
        counts = history.counts(day, window)
        if window >= needed:
            market.require_past_rates(day, window, eligibility.free & (counts < needed))
        eligibility.require_history(counts, needed)
    if market.references.signals is not None:
        judge_signals(eligibility, market, day, strategy)
    if limited := strategy.policy.limited_groupings(market.directory):
        require_groups(eligibility, market, day, limited)
    require_exposures(eligibility, market, day, strategy)
    if strategy.policy.method.only_risky_assets:
        _leave_out_bills(eligibility, market, day, strategy)
    if strategy.most_liquid is not None:
        _keep_most_liquid(eligibility, market, day, strategy.most_liquid, strategy.liquidity_window)

    if not np.count_nonzero(eligibility.free):
        raise _nothing_eligible(eligibility, market, day, window, needed)
    return eligibility


def _leave_out_bills(eligibility: Eligibility, market: MarketData, day: int, strategy: Strategy) -> None:
    """With next to no risk, the least error in their excess return would give them the whole portfolio."""
    history = market.history
    window = history.window(day, strategy.window_on(day))
    # Most tickers are told from a bill by their last days alone.
    calm = eligibility.free & ~(np.abs(window[-5:]) > 0.01).any(axis=0)
    calm[calm] = is_bill_like(window[:, calm])
    if not calm.any() or (calm == eligibility.free).all():
        return
    if market.cash is None and "risk_free_rate" not in strategy.model_fields_set:
        bill = history.tickers[int(calm.argmax())]
        raise InputError(
            f"{bill} is as good as cash, and against a risk_free_rate of 0 its interest would pass for "
            f'excess return. Set risk_free_rate, for example to {{ ticker = "{bill}" }}.'
        )
    eligibility.demote(calm & ~named(history, strategy.policy.required_positions), Standing.RISK_FREE)


def _keep_most_liquid(eligibility: Eligibility, market: MarketData, day: int, count: int, days: int) -> None:
    traded_value = market.history.traded_value
    trailing = None if traded_value is None else traded_value[max(day + 1 - days, 0) : day + 1]
    if trailing is None or np.isnan(trailing).all():
        raise InputError("most_liquid needs volumes: use price files that have them, or set `volume`.")
    # A day without trading counts as zero, so a recent listing has to earn its rank.
    totals = np.where(eligibility.free, np.nansum(trailing, axis=0), -np.inf)
    illiquid = np.ones(len(totals), dtype=bool)
    illiquid[np.argsort(-totals, kind="stable")[:count]] = False
    eligibility.demote(illiquid, Standing.ILLIQUID)


def _nothing_eligible(
    eligibility: Eligibility, market: MarketData, day: int, window: int, needed: int
) -> DataError:
    date = f"{market.history.days[day]:%Y-%m-%d}"
    if window < needed:
        return DataError(
            f"Too little history: there are {window} days of returns up to {date}, and {needed} are needed. "
            "Supply more, or set a shorter window."
        )
    examples = "; ".join(
        f"{market.history.tickers[column]}: {eligibility.reason(column)}"
        for column in np.flatnonzero(market.universe)[:3]
    )
    return DataError(f"No ticker is eligible on {date}; for example {examples}.")
