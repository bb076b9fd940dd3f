"""The user's own limits on sums of weights, written in the configuration."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import BeforeValidator, Field, FiniteFloat, ValidationInfo, model_validator

from portfolio.allocation.constraints.constraint import Constraint, unit_of
from portfolio.allocation.feature import Unbounded
from portfolio.allocation.inequalities import Inequality, read_inequalities
from portfolio.allocation.limits import Band, Row
from portfolio.allocation.measure import Measure
from portfolio.allocation.universe import Universe
from portfolio.market.directory import Directory, Named, names_of, qualified
from portfolio.units import Vector
from portfolio.validation import ONE_OR_SEVERAL, Settings
from portfolio.wording import first_few


class Coefficients(Settings):
    """low ≤ Σ coefficient · the weight of its ticker or group ≤ high."""

    coefficients: Annotated[dict[str, FiniteFloat], BeforeValidator(qualified)] = Field(
        description="The number by which the weight of each ticker or group is multiplied in the sum."
    )
    low: Unbounded = Field(-math.inf, description="The least that the sum may be.")
    high: Unbounded = Field(math.inf, description="The most that the sum may be.")
    name: str = Field("", description="What decisions and messages call this limit.")

    @model_validator(mode="after")
    def _limits_something(self) -> Self:
        if not any(self.coefficients.values()):
            raise ValueError("coefficients: give at least one that is not 0.")
        if not (self.low <= self.high and (math.isfinite(self.low) or math.isfinite(self.high))):
            raise ValueError("give low, high or both, with low at most high.")
        return self


def _text_or_table(given: Any, info: ValidationInfo) -> Any:
    if isinstance(given, str):
        read_inequalities(given)
        return given
    if not isinstance(given, Mapping | Coefficients):
        raise ValueError('give text such as "Equity <= 2 * Bonds", or a table with coefficients.')
    return Coefficients.model_validate(given, context=info.context)


class LinearConstraints(Constraint):
    watched_as: ClassVar[str | None] = "linear"

    linear_constraints: Annotated[
        tuple[Annotated[str | Coefficients, BeforeValidator(_text_or_table)], ...],
        ONE_OR_SEVERAL,
    ] = Field(
        (),
        description='Limits on sums of the weights of tickers and groups, such as `["Equity <= 2 * '
        'Bonds"]`. See docs/groups.md#linear-constraints.',
    )

    def rows(self, universe: Universe) -> Iterator[Row]:
        for name, inequality in self._inequalities:
            loadings, taken = np.zeros(len(universe.tickers)), 0.0
            for named, coefficient in _terms(inequality, universe.directory):
                loadings[named.among(universe.tickers)] += coefficient
                taken += coefficient * universe.held_outside(named)
            yield Band(name, loadings, inequality.low - taken, inequality.high - taken)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        by_ticker = universe.positions(weights)
        for name, inequality in self._inequalities:
            terms = _terms(inequality, universe.directory)
            value = math.fsum(coefficient * named.total(by_ticker) for named, coefficient in terms)
            yield Measure(name, "the sum of its terms", value, inequality.low, inequality.high)

    def notes(self, universe: Universe) -> Iterator[str]:
        known = universe.directory
        for name in dict.fromkeys(name for _, each in self._inequalities for name in each.coefficients):
            named = known.ticker_or_group(name)
            if named.grouping is None:
                continue
            if named.tickers.isdisjoint(universe.tickers):
                yield f"linear_constraints names {name}, which has no eligible ticker."
            yield from known.doubts_about(name)

    def sizes(self) -> Mapping[str, Iterable[float]]:
        sizes: dict[str, list[float]] = {}
        for name, (coefficients, *ends) in self._inequalities:
            largest = max(map(abs, coefficients.values()))
            sizes.setdefault(name, []).extend(end / largest for end in ends)
        return sizes

    def limited_groups(self, known: Directory) -> Iterable[Named]:
        terms = (term for _, inequality in self._inequalities for term in _terms(inequality, known))
        return [named for named, _ in terms if named.grouping is not None]

    @cached_property
    def _inequalities(self) -> list[tuple[str, Inequality]]:
        """Each with its name, and in units that suit the solvers."""
        read = []
        for given in self.linear_constraints:
            if isinstance(given, str):
                name, inequalities = " ".join(given.split()), read_inequalities(given)
            else:
                name = given.name or f"on {first_few(given.coefficients, 3)}"
                inequalities = (Inequality(given.coefficients, given.low, given.high),)
            for coefficients, low, high in inequalities:
                unit = unit_of(np.array(list(coefficients.values())))
                scaled = {term: coefficient / unit for term, coefficient in coefficients.items()}
                label = f"linear constraint {name}" + f", in units of {unit:.6g}" * (unit != 1)
                read.append((label, Inequality(scaled, low / unit, high / unit)))
        return read


def _terms(inequality: Inequality, known: Directory) -> list[tuple[Named, float]]:
    with names_of("linear_constraints"):
        return [(known.ticker_or_group(name), factor) for name, factor in inequality.coefficients.items()]
