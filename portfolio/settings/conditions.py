"""What each key of a strategy needs from the others in order to act."""

import math
from collections.abc import Collection, Iterator

from portfolio.allocation.constraints import CONSTRAINTS
from portfolio.allocation.constraints.liquidity import MaxPositionShare, MaxTradeShare
from portfolio.allocation.feature import Need
from portfolio.allocation.methods import METHODS
from portfolio.allocation.returns import EXPECTED_RETURNS
from portfolio.allocation.returns.signal import Signal
from portfolio.covariance.factors.styles import SIZE
from portfolio.errors import InputError
from portfolio.market.references import KINDS
from portfolio.market.references.named_signals import SignalTerms
from portfolio.registry import user_code_in
from portfolio.settings.idle import Condition, of_choice, of_file, refuse_idle
from portfolio.settings.schedules import PERIODS
from portfolio.settings.strategy import Strategy
from portfolio.wording import either


def conditions_of(strategy: Strategy, tables: Collection[str], days_a_week: int) -> Iterator[Condition]:
    """`tables` are the files that Python gave as tables. No code of the user's is imported."""
    given = {key for key in KINDS if key in tables or getattr(strategy, key) is not None}
    limit_keys = {key for constraint in strategy.policy.constraints for key in type(constraint).model_fields}
    for condition in of_choice("objective", strategy.objective.name, METHODS):
        if condition.key not in limit_keys:
            limits = [name for name, kind in CONSTRAINTS.items() if condition.key in kind.model_fields]
            yield condition._replace(remedy=", set ".join([condition.remedy, *limits]))
    yield from of_choice("expected_returns", strategy.expected_returns.name, EXPECTED_RETURNS)
    yield from _of_forecasts(strategy, "signals" in given)
    yield Condition(
        "views",
        strategy.expected_returns.name == "black_litterman",
        'Set expected_returns = "black_litterman"',
    )
    yield Condition("tau", "views" in given, "Set views")
    yield Condition("benchmark_max_unpriced", "benchmark" in given, "Set benchmark")
    yield from _of_factors(strategy, "factor_model" in given)
    yield from _of_short_selling(strategy)
    yield from _of_costs(strategy, tables)
    yield from _of_triggers(strategy, days_a_week)
    yield Condition("weights", strategy.policy.method.is_given, 'Set objective = "fixed"')
    yield Condition("liquidity_window", strategy.most_liquid is not None, "Set most_liquid")
    for key in KINDS:
        given = getattr(strategy, key)
        yield from of_file(given, key, f"{key}.")
        for file in given if isinstance(given, tuple) else ():
            refuse_idle(file, of_file(file, key))


def _of_forecasts(strategy: Strategy, has_signals: bool) -> Iterator[Condition]:
    policy = strategy.policy
    takers = [name for name, kind in METHODS.items() if Need.EXPECTED_RETURNS in kind.model_construct().needs]
    yield Condition(
        "expected_returns",
        strategy.objective.user_code is not None or Need.EXPECTED_RETURNS in policy.method.needs,
        "Set risk_aversion" if hasattr(policy.method, "risk_aversion") else f"Use objective {either(takers)}",
        f"objective {policy.objective} uses no expected returns",
    )
    sees_the_view = any(user_code_in((strategy.objective, strategy.expected_returns, strategy.constraints)))
    yield Condition(
        "signals",
        policy.expected_returns.needs_signals or sees_the_view,
        f'Set expected_returns = "signal" with objective {either(takers)}',
        "neither the objective nor any code of your own reads it",
    )
    yield Condition("signal_max_age", has_signals, "Set signals")
    yield from _of_each_signal(strategy)


def _of_each_signal(strategy: Strategy) -> Iterator[Condition]:
    kind, given = strategy.policy.expected_returns, dict(strategy)["signals"]
    named = given if isinstance(given, dict) else {}
    each, own = list(named.values()) or [SignalTerms()], "each signal has its own"
    scores = [terms for terms in each if isinstance(kind, Signal) and kind.is_score(terms)]
    to_scores, leave_out = 'Set signal_kind = "score"', "Leave one signal without it"
    yield Condition("information_coefficient", bool(scores), to_scores)
    for key, takers in (("information_coefficient", scores), ("signal_kind", each), ("signal_max_age", each)):
        yield Condition(key, any(getattr(terms, key) is None for terms in takers), leave_out, own)
    for name, signal in named.items():
        is_return = isinstance(kind, Signal) and not kind.is_score(signal)
        try:
            refuse_idle(
                signal,
                [*of_file(signal, "signals"), Condition("information_coefficient", not is_return, to_scores)],
            )
        except InputError as error:
            raise InputError(f"signals.{name}.{error}") from None
        if is_return and signal.weight < 0:
            raise InputError(f"signals.{name}.weight: only a score can be turned round. {to_scores}.")


def _of_costs(strategy: Strategy, tables: Collection[str]) -> Iterator[Condition]:
    policy = strategy.policy
    caps = any(isinstance(each, MaxTradeShare | MaxPositionShare) for each in policy.constraints)
    remedy = "Set impact (1 is usual), max_trade_volume_share or max_position_volume_share"
    yield Condition("capital", bool(policy.cost.impact) or caps, remedy)
    takers = [name for name, kind in METHODS.items() if kind.weighs_costs is not False]
    remedy = "Set risk_aversion" if policy.objective in takers else f"Use objective {either(takers)}"
    cause = f"objective {policy.objective} weighs no costs against returns, though they are charged"
    for key in ("weigh_costs", "holding_period"):
        yield Condition(key, policy.can_weigh_costs, remedy, cause)
    rates = [key for key in ("cost_bps", "borrow_bps") if not isinstance(getattr(strategy, key), float)]
    weighs = policy.weighs_costs([*tables, *rates])
    yield Condition("holding_period", weighs, "Set weigh_costs = true")
    if policy.method.tracks:
        acts = weighs or bool(policy.cost.turnover_penalty)
        yield Condition(
            "risk_aversion", acts, "Set weigh_costs = true", "it only weighs tracking against costs"
        )


def _of_factors(strategy: Strategy, has_vendors_model: bool) -> Iterator[Condition]:
    bounded, uses_factors = (
        strategy.model_dump(include={"exposure_bounds"})["exposure_bounds"],
        strategy.estimator.uses_factors,
    )
    is_fitted = uses_factors and not has_vendors_model
    fit = "Leave out factor_model" if uses_factors else 'Set estimator = "factor"'
    yield Condition("factor_model", uses_factors or bool(bounded), 'Set estimator = "factor"')
    yield Condition("exposures", is_fitted or bool(bounded), f"{fit}, set exposure_bounds")
    yield Condition("market_caps", is_fitted or SIZE in bounded, f"{fit}, set exposure_bounds for {SIZE}")


def _of_short_selling(strategy: Strategy) -> Iterator[Condition]:
    policy, long_only = strategy.policy, strategy.terms.long_only
    low, high = policy.net_range
    remedy = "Use a mandate that sells short, such as long_short"
    for key in ("borrow_bps", "shortable", "no_short"):
        yield Condition(key, not long_only, remedy, "nothing can be short")
        yield Condition(key, policy.gross_cap > low, "Raise max_gross", "max_gross leaves no room for shorts")
    yield Condition(
        "max_gross", not (long_only and high < policy.gross_cap < math.inf), remedy, "nothing can be short"
    )
    penalty = getattr(policy.method, "penalty", None)
    yield Condition(
        "penalty",
        not (penalty is not None and penalty.name == "l1" and long_only and low == high),
        "Choose lq, log or l2",
        "l1 weighs only on short positions, and nothing can be short",
    )


def _of_triggers(strategy: Strategy, days_a_week: int) -> Iterator[Condition]:
    triggers = ("bands", "drift_trigger", "risk_trigger")
    has_trigger = any(getattr(strategy, key) is not None for key in triggers)
    yield Condition("cooldown_days", has_trigger, f"Set {either(triggers)}")
    period = PERIODS.get(str(strategy.schedule))
    yield Condition(
        "schedule_day",
        period is not None and period.has_days,
        "Set schedule to weekly, monthly, quarterly or yearly",
    )
    yield Condition(
        "schedule_month", period is not None and period.months > 1, "Set schedule to quarterly or yearly"
    )
    rest = max(strategy.cooldown_days, strategy.execution_lag)
    remedy = "Rebalance less often, lower cooldown_days and execution_lag"
    cause = f"triggers rest for {rest} days after a decision, and by then the schedule is due"
    for key in triggers:
        yield Condition(key, rest < strategy.longest_gap(days_a_week), remedy, cause)
