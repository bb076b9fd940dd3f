"""Every limit. A class's fields are its keys; `explain` lists binding limits in this order."""

from portfolio.allocation.constraints import (
    active,
    currencies,
    exposures,
    factors,
    groups,
    linear,
    liquidity,
    positions,
    risk_target,
    sizes,
    tail_risk,
    trading,
)
from portfolio.allocation.constraints.constraint import Constraint
from portfolio.allocation.constraints.user_constraint import UserConstraint
from portfolio.registry import BriefChoice, Registry

__all__ = ["CONSTRAINTS", "Constraint", "ConstraintChoice", "UserConstraint"]

CONSTRAINTS: Registry[type[Constraint]] = Registry(
    "constraint",
    "rebalancer.constraints",
    {
        "mandate": positions.MandateSizes,
        "max_weight": positions.MaxWeight,
        "bounds": positions.TickerBounds,
        "no_short": positions.NoShort,
        "shortable": liquidity.Borrowable,
        "max_position_volume_share": liquidity.MaxPositionShare,
        "max_trade_volume_share": liquidity.MaxTradeShare,
        "do_not_trade": trading.Locks,
        "net_band": exposures.NetExposure,
        "beta_band": exposures.Beta,
        "group_bounds": groups.GroupBounds,
        "linear_constraints": linear.LinearConstraints,
        "group_neutral": factors.GroupNeutral,
        "exposure_bounds": factors.ExposureBounds,
        "currency_bounds": currencies.CurrencyBounds,
        "max_active_weight": active.MaxActiveWeight,
        "active_group_bounds": active.ActiveGroupBounds,
        "max_tracking_error": active.MaxTrackingError,
        "max_gross": exposures.GrossExposure,
        "max_turnover": trading.MaxTurnover,
        "max_holdings": positions.MaxHoldings,
        "min_position": sizes.MinPosition,
        "ucits": sizes.Ucits,
        "max_cvar": tail_risk.MaxCvar,
        "risk_target": risk_target.RiskTarget,
    },
)


class ConstraintChoice(BriefChoice):
    """Only the user's own are chosen by name: a built-in one is in force when its key is set."""

    registry = CONSTRAINTS

    @classmethod
    def built_in_names(cls) -> list[str]:
        return []


TICKER_KEYS = frozenset(key for constraint in CONSTRAINTS.values() for key in constraint.ticker_keys)
