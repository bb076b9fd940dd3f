"""Which candidates a comparison runs, by what it ranks them, and when."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from cronsim import CronSim, CronSimError
from pydantic import (
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_serializer,
    model_validator,
)

from portfolio.allocation.mandates import MandateName
from portfolio.allocation.methods import METHODS, MethodChoice
from portfolio.covariance import ESTIMATORS, Estimator
from portfolio.describing import Shape, any_of, written_as
from portfolio.settings.strategy import Strategy
from portfolio.validation import Settings

MAX_CANDIDATES = 1000

MeasureName = Literal[
    "realized_risk",
    "semideviation",
    "expected_shortfall",
    "max_drawdown",
    "tracking_error",
    "annual_return",
    "sharpe_ratio",
    "sortino_ratio",
    "information_ratio",
]
_SHORT_NAMES = {
    "risk": "realized_risk",
    "realised_risk": "realized_risk",
    "volatility": "realized_risk",
    "cvar": "expected_shortfall",
    "drawdown": "max_drawdown",
    "return": "annual_return",
    "sharpe": "sharpe_ratio",
    "sortino": "sortino_ratio",
}
_LIST_OF_KEY = {
    "objective": "objectives",
    "estimator": "estimators",
    "window": "windows",
    "mandate": "mandates",
}
# Candidates that differed in these would not be judged alike.
_COMMON_KEYS = (
    "base_currency",
    "benchmark",
    "risk_free_rate",
    "execution_lag",
    "cost_bps",
    "borrow_bps",
    "impact",
    "capital",
)


class ObjectiveCandidate(Settings):
    """An objective, alone or as the `name` of a table of portfolio keys that hold for it only.

    Beside the name of a user's function stand its options, as in `objective`. That table can be the `name`.
    """

    objective: MethodChoice
    _keys: dict[str, Any]
    _places: tuple[Path | None, tuple[Path, ...] | None]

    @model_validator(mode="wrap")
    @classmethod
    def _split(cls, given: Any, _: Any, info: ValidationInfo) -> Any:
        if isinstance(given, cls):
            return given
        name = given.get("name") if isinstance(given, Mapping) else None
        has_keys = isinstance(name, Mapping) or (isinstance(name, str) and name in METHODS)
        keys = {key: value for key, value in given.items() if key != "name"} if has_keys else {}
        for key in keys:
            if key in _LIST_OF_KEY:
                raise ValueError(f"{key} cannot be a candidate's own key. List it under {_LIST_OF_KEY[key]}")
            if key in _COMMON_KEYS:
                raise ValueError(f"{key} must be the same for all candidates. Set it for the portfolio")
            if key not in Strategy.model_fields:
                raise ValueError(f"{key}: unknown key. {Strategy.hint_for(key)}")
        context = info.context or {}
        objective = MethodChoice.model_validate(name if has_keys else given, context=context)
        candidate = cls.model_construct(objective=objective)
        candidate._keys, candidate._places = keys, (context.get("folder"), context.get("code_folders"))
        return candidate

    @classmethod
    def with_shorthands(cls, table: Shape) -> Shape:
        return any_of(*table["properties"]["objective"]["allOf"], {"type": "object", "required": ["name"]})

    @property
    def own_keys(self) -> dict[str, Any]:
        return self._keys

    @property
    def settings(self) -> dict[str, Any]:
        return {"objective": self.objective, **self._keys}

    @property
    def places(self) -> tuple[Path | None, tuple[Path, ...] | None]:
        """Where the files lie that its keys name, and where the code does."""
        return self._places

    @model_serializer
    def _as_given(self) -> Any:
        name = self.objective.model_dump()
        return {"name": name, **self._keys} if self._keys else name


@written_as(lambda full: any_of(full, {"enum": list(_SHORT_NAMES)}))
def _full_name(name: Any) -> Any:
    return _SHORT_NAMES.get(name.lower(), name) if isinstance(name, str) else name


class CompareSettings(Settings):
    objectives: tuple[ObjectiveCandidate, ...] = Field(
        (),
        description="The objectives to compare. Each is a name, or a table of `name` and the portfolio's "
        "keys that hold for it alone. Left out, only the portfolio's own runs.",
    )
    estimators: tuple[Estimator, ...] = Field(
        (),
        description="The estimators to compare. Left out, all of them run, or only the portfolio's own if "
        "`objectives` is given.",
    )
    windows: tuple[Annotated[int, Field(ge=10, le=25_000)], ...] = Field(
        (), description="The windows to compare, in trading days. Left out, only the portfolio's own runs."
    )
    mandates: tuple[MandateName, ...] = Field(
        (),
        description="The mandates to compare. Each is ranked apart. Left out, only the portfolio's own runs.",
    )
    measure: Annotated[MeasureName | None, BeforeValidator(_full_name)] = Field(
        None, description="What ranks the candidates. Left out, it is realised risk."
    )
    cron: str | None = Field(
        None,
        description="When `serve` runs the comparison, as a cron schedule in UTC: `0 6 * * 6` is Saturdays "
        "at 06:00.",
    )

    @field_validator("cron")
    @classmethod
    def _valid_cron(cls, cron: str | None) -> str | None:
        if cron is not None and not _ever_fires(cron):
            raise ValueError(
                f"{cron!r} is no cron schedule of five fields. Saturdays at 06:00 is '0 6 * * 6'"
            )
        return cron

    @model_validator(mode="after")
    def _few_enough(self) -> Self:
        count = len(self.estimators) or (1 if self.objectives else len(ESTIMATORS))
        for others in (self.objectives, self.windows, self.mandates):
            count *= len(others) or 1
        if count > MAX_CANDIDATES:
            raise ValueError(f"that is {count:,} candidates; the limit is {MAX_CANDIDATES:,}. List fewer")
        return self


def _ever_fires(cron: str) -> bool:
    try:
        return len(cron.split()) == 5 and any(CronSim(cron, datetime.now()))
    except CronSimError:
        return False
