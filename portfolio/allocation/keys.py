"""The keys that say what to optimise and within which limits. Each is declared by its own feature."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, model_validator

from portfolio.allocation.constraints import CONSTRAINTS, ConstraintChoice, UserConstraint
from portfolio.allocation.costs import Cost
from portfolio.allocation.feature import Feature, Positive
from portfolio.allocation.mandates import DEFAULT_MANDATE, MANDATES
from portfolio.allocation.methods import METHODS, Method, MethodChoice, UserMethod
from portfolio.allocation.methods.variance import MeanVariance
from portfolio.allocation.policy import Policy
from portfolio.allocation.returns import (
    DEFAULT_EXPECTED_RETURNS,
    EXPECTED_RETURNS,
    ExpectedReturns,
    ReturnsChoice,
    UserReturns,
)
from portfolio.validation import ONE_OR_SEVERAL, with_keys_of
from portfolio.wording import either


class _Choices(Feature):
    objective: MethodChoice = Field(
        default_factory=lambda keys: MethodChoice.parse(
            MANDATES[keys.get("mandate", DEFAULT_MANDATE)].objective
        ),
        description="How the weights are chosen. Left out, it is `min_variance`, or `mean_variance` under "
        "the mandate `market_neutral`. See docs/allocation.md#objectives.",
    )
    expected_returns: ReturnsChoice = Field(
        default_factory=lambda: ReturnsChoice.parse(DEFAULT_EXPECTED_RETURNS),
        description="How returns are forecast, for the objectives that use a forecast. See "
        "docs/allocation.md#objectives.",
    )
    constraints: Annotated[tuple[ConstraintChoice, ...], ONE_OR_SEVERAL] = Field(
        (),
        description="Limits from your own functions, each named as `package.module:function`. See "
        "docs/own-code.md#constraints.",
    )


def _usual_risk_aversion(keys: dict[str, Any]) -> float | None:
    """The objectives that share this key differ in its default."""
    method = METHODS.get(keys["objective"].name if "objective" in keys else "", MeanVariance)
    forecast = EXPECTED_RETURNS.get(keys["expected_returns"].name) if "expected_returns" in keys else None
    if method is MeanVariance and forecast is not None:
        own = {key: keys[key] for key in forecast.model_fields if key in keys}
        if matching := forecast.model_construct(**own).matching_risk_aversion:
            return matching
    return method.model_fields.get("risk_aversion", MeanVariance.model_fields["risk_aversion"]).default


if TYPE_CHECKING:
    _FeatureKeys = _Choices
else:
    _FeatureKeys = with_keys_of(
        [*EXPECTED_RETURNS.values(), *METHODS.values(), *CONSTRAINTS.values(), Cost], _Choices
    )


class AllocationSettings(_FeatureKeys):
    """Weights, exposures and turnover are fractions of the portfolio's value."""

    risk_aversion: Positive | None = Field(
        default_factory=_usual_risk_aversion,
        description="How heavily risk counts against expected return or costs. Left out, it is 50, or half "
        "of `market_risk_aversion` for `mean_variance` on equilibrium returns. The objectives "
        "on bad days use no expected return unless it is set. See "
        "docs/allocation.md#objectives.",
    )

    @cached_property
    def policy(self) -> Policy:
        mandate, objective, forecast = self.mandate, self.objective, self.expected_returns
        method: Method = (
            UserMethod(mandate=mandate, code=objective.user_code)
            if objective.user_code
            else METHODS[objective.name].taken_from(self)
        )
        expected_returns: ExpectedReturns = (
            UserReturns(code=forecast.user_code)
            if forecast.user_code
            else EXPECTED_RETURNS[forecast.name].taken_from(self)
        )
        built_in = (kind.taken_from(self) for kind in CONSTRAINTS.values())
        own = (
            UserConstraint(mandate=mandate, code=each.user_code)
            for each in self.constraints
            if each.user_code
        )
        constraints = (*(method.adapted(constraint) for constraint in built_in if constraint.in_force), *own)
        return Policy(objective.name, method, expected_returns, constraints, Cost.taken_from(self))

    @model_validator(mode="after")
    def _refuse_bad_combinations(self) -> Self:
        for refusal in (*self.policy.refusals(), *self._keys_of_other_methods()):
            raise ValueError(refusal)
        return self

    def _keys_of_other_methods(self) -> Iterator[str]:
        for key in dict.fromkeys(key for method in METHODS.values() for key in method.exclusive_keys):
            if getattr(self, key) and key not in self.policy.method.exclusive_keys:
                takers = [name for name, method in METHODS.items() if key in method.exclusive_keys]
                instead = METHODS[takers[0]].exclusive_keys[key]
                yield (
                    f"{key} does not go with objective {self.objective.name}. "
                    f"Use {either(takers)}, or remove {key}{f' ({instead})' if instead else ''}."
                )
