"""The keys that say what to optimise and within which limits, and the combinations that are refused."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PlainSerializer, field_validator, model_validator

from portfolio.validation import Settings

Objective = Literal["min_variance", "mean_variance", "max_sharpe", "risk_parity", "equal_weight"]
Mandate = Literal["long_only", "long_short", "beta_neutral", "market_neutral"]
ReturnForecast = Literal["historical", "shrunk", "momentum", "signal"]

DEFAULT_MAX_GROSS = {"long_only": math.inf, "long_short": 2.0, "beta_neutral": 4.0, "market_neutral": 2.0}


def _ordered(interval: tuple[float, float]) -> tuple[float, float]:
    low, high = interval
    if not low <= high or low == math.inf or high == -math.inf:
        raise ValueError(f"give [low, high] with low at most high, not [{low:g}, {high:g}]")
    return interval


def _spell_infinity(number: float) -> float | str:
    """JSON has no infinity, and pydantic spells it out only when it writes the text itself."""
    return {math.inf: "Infinity", -math.inf: "-Infinity"}.get(number, number)


Unbounded = Annotated[float, PlainSerializer(_spell_infinity, when_used="json")]
Interval = Annotated[tuple[Unbounded, Unbounded], AfterValidator(_ordered)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Penalty(Settings):
    """A term that pulls weights towards zero. `strength` is a multiple of the average asset's variance."""

    name: Literal["l1", "l2", "lq", "log"]
    strength: float | Literal["auto"] = "auto"
    q: float = Field(default=0.5, gt=0, lt=1)
    phi: float = Field(default=0.01, gt=0, lt=1)

    @field_validator("strength", mode="before")
    @classmethod
    def _auto_or_number(cls, strength: Any) -> Any:
        if strength != "auto" and not (isinstance(strength, int | float) and 0 <= strength < math.inf):
            raise ValueError(f'give "auto" or a number of at least 0, not {strength!r}')
        return strength

    @model_validator(mode="after")
    def _refuse_stray_shape(self) -> Self:
        for key, owner in (("q", "lq"), ("phi", "log")):
            if self.name != owner and getattr(self, key) != Penalty.model_fields[key].default:
                raise ValueError(f"{key} belongs to penalty {owner}, not {self.name}")
        return self


class AllocationSettings(Settings):
    """Weights, exposures and turnover are fractions of the portfolio's value."""

    objective: Objective = "min_variance"
    mandate: Mandate = "long_only"
    risk_aversion: Positive = 50.0
    expected_returns: ReturnForecast = "historical"
    penalty: Penalty | None = None
    max_holdings: int | None = Field(default=None, ge=1)
    max_weight: float | None = Field(default=None, gt=0, le=1)
    max_gross: Unbounded | None = Field(default=None, gt=0)
    bounds: dict[str, Interval] = Field(default_factory=dict)
    no_short: tuple[str, ...] = ()
    group_bounds: dict[str, Interval] = Field(default_factory=dict)
    beta_band: Interval | None = None
    net_band: Interval | None = None
    max_turnover: NonNegative | None = None
    turnover_penalty: NonNegative = 0.0
    risk_target: float | None = Field(default=None, gt=0, le=1)
    do_not_trade: tuple[str, ...] = ()

    @property
    def needs_betas(self) -> bool:
        return self.beta_range is not None

    @property
    def needs_expected_returns(self) -> bool:
        return self.objective in ("mean_variance", "max_sharpe")

    @property
    def gross_cap(self) -> float:
        return self.max_gross or DEFAULT_MAX_GROSS[self.mandate]

    @property
    def net_range(self) -> tuple[float, float]:
        return self.net_band or ((0.0, 0.0) if self.mandate == "market_neutral" else (1.0, 1.0))

    @property
    def beta_range(self) -> tuple[float, float] | None:
        return self.beta_band or ((0.0, 0.0) if self.mandate in ("beta_neutral", "market_neutral") else None)

    @field_validator("penalty", mode="before")
    @classmethod
    def _penalty_by_name(cls, penalty: Any) -> Any:
        return {"name": penalty} if isinstance(penalty, str) else penalty

    @model_validator(mode="after")
    def _refuse_bad_allocation(self) -> Self:
        if self.mandate == "market_neutral" and "objective" not in self.model_fields_set:
            object.__setattr__(self, "objective", "mean_variance")
        refusal = _mandate_refusal(self) or _penalty_refusal(self) or _exposure_refusal(self)
        if refusal:
            raise ValueError(refusal)
        return self


def _mandate_refusal(settings: AllocationSettings) -> str | None:
    objective, mandate = settings.objective, settings.mandate
    if mandate == "market_neutral" and objective == "min_variance":
        return (
            "objective min_variance would hold nothing under market_neutral, whose weights sum to 0. "
            "Use objective mean_variance, or mandate beta_neutral, which needs no view on returns."
        )
    if objective in ("risk_parity", "equal_weight") and mandate != "long_only":
        others = (
            "mean_variance" if mandate == "market_neutral" else "min_variance, mean_variance or max_sharpe"
        )
        return (
            f"objective {objective} is long only. Use mandate long_only, "
            f"or keep {mandate} with objective {others}."
        )
    if objective == "max_sharpe" and settings.net_range != (1.0, 1.0):
        other = "no net_band" if settings.net_band else "mandate long_only, long_short or beta_neutral"
        return f"objective max_sharpe needs weights that sum to 1. Use objective mean_variance, or {other}."
    return None


def _penalty_refusal(settings: AllocationSettings) -> str | None:
    for key in ("penalty", "max_holdings", "turnover_penalty"):
        if getattr(settings, key) and settings.objective not in ("min_variance", "mean_variance"):
            instead = " (max_turnover goes with every objective)" if key == "turnover_penalty" else ""
            return (
                f"{key} does not go with objective {settings.objective}. "
                f"Use min_variance or mean_variance, or remove {key}{instead}."
            )
    if settings.max_holdings and settings.penalty:
        name = settings.penalty.name
        if name == "l2" or (name == "l1" and settings.mandate == "long_only"):
            return (
                f"penalty {name} closes no position under {settings.mandate}, so it cannot meet "
                "max_holdings. Use penalty lq or log."
            )
    return None


def _exposure_refusal(settings: AllocationSettings) -> str | None:
    low, high = settings.net_range
    if settings.objective != "mean_variance" and low <= 0:
        return (
            f"net_band lets weights sum to 0, where {settings.objective} would hold nothing. "
            "Raise its lower end above 0, or use objective mean_variance."
        )
    if settings.mandate == "long_only" and high <= 0:
        return "net_band leaves a long_only portfolio nothing to hold. Raise its upper end above 0."
    least_gross = max(low, -high)
    if settings.gross_cap < least_gross:
        return (
            f"max_gross of {settings.gross_cap:g} is below the net exposure of {least_gross:g}. Raise it: "
            "gross exposure is longs plus shorts, so a 130/30 portfolio has max_gross = 1.6."
        )
    return None
