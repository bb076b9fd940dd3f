"""The returns under which the benchmark is the best portfolio, alone or blended with an investor's views."""

from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field

from portfolio.allocation.benchmark import Benchmark
from portfolio.allocation.feature import Need
from portfolio.allocation.returns.forecast import ExpectedReturns, ReturnsForecast, WeighedView
from portfolio.allocation.returns.picks import Picks
from portfolio.allocation.returns.posterior import blend
from portfolio.covariance.risk_model import ReducedRisk
from portfolio.errors import InputError
from portfolio.files.views import View
from portfolio.units import Vector, annual_risk

if TYPE_CHECKING:
    from portfolio.allocation.universe import Universe

# A view is taken for a percentage if it passes both: a yearly return, and a multiple of its own risk.
_MOST_RETURN, _MOST_SHARPE = 0.2, 3.0
_LEAST_VARIANCE = 1e-20


class Equilibrium(ExpectedReturns):
    """The risk-free rate plus δΣb, where δ is `market_risk_aversion` and b the benchmark's weights."""

    needs: ClassVar[frozenset[Need]] = frozenset({Need.BENCHMARK})

    market_risk_aversion: float = Field(
        2.5,
        gt=0,
        le=100,
        description="The market's yearly excess return over its variance, which sets the level of "
        "equilibrium returns. See docs/views.md#equilibrium.",
    )

    @property
    def matching_risk_aversion(self) -> float:
        # The literature weighs half the variance by δ, and mean_variance the whole of it.
        return self.market_risk_aversion / 2

    def forecast(self, universe: "Universe") -> ReturnsForecast:
        benchmark = universe.against
        return ReturnsForecast(self._premiums(benchmark)[benchmark.own] + universe.daily_risk_free)

    def _premiums(self, benchmark: Benchmark) -> Vector:
        return self.market_risk_aversion * benchmark.covariances


class BlackLitterman(Equilibrium):
    """`tau`·Σ is the uncertainty of the equilibrium returns.

    The uncertainty that the views leave counts as risk, as in He and Litterman. Their covariance is divided
    by 1 + `tau` here, so that a portfolio without views is the benchmark and not a share of it.
    """

    tau: float = Field(
        0.05,
        ge=0,
        le=1,
        description="How uncertain equilibrium returns are, as a share of the covariance, when `views` are "
        "blended in. See docs/views.md.",
    )

    def forecast(self, universe: "Universe") -> ReturnsForecast:
        benchmark, cash, year = universe.against, universe.daily_risk_free, universe.year_days
        views, picks, notes = _usable_views(benchmark)
        if not views:
            note = "No view counts on this date, so the returns are those of equilibrium."
            return super().forecast(universe)._replace(notes=(*notes, note))
        prior, rows = self._premiums(benchmark) + cash, np.array(picks)
        stated = np.array([view.expected_return for view in views]) / year
        posterior = blend(benchmark.risk, prior, rows, stated, np.array([view.confidence for view in views]))
        if posterior.contradictory.any():
            subjects = "; ".join(views[at].subject for at in np.flatnonzero(posterior.contradictory))
            raise InputError(
                f"views: these contradict each other on {benchmark.view.day}, and all have a confidence of "
                f"1: {subjects}. Correct one, or lower its confidence."
            )
        figures = (year * np.column_stack([rows @ prior, stated, rows @ posterior.returns])).tolist()
        weighed = (
            WeighedView(view.subject, view.confidence, *row) for view, row in zip(views, figures, strict=True)
        )
        learnt = posterior.explained[benchmark.own] * (self.tau / (1 + self.tau)) ** 0.5
        risk = (
            ReducedRisk(universe.risk_model, learnt) if self.tau and universe.has(Need.COVARIANCE) else None
        )
        return ReturnsForecast(posterior.returns[benchmark.own], risk, tuple(weighed), tuple(notes))


def _usable_views(benchmark: Benchmark) -> tuple[list[View], list[Vector], list[str]]:
    """The views that count, the weights that each speaks of, and why the others were set aside."""
    market, baskets = benchmark.view, Picks(benchmark)
    views, picks, notes = [], [], []
    for view in market.known("views") or ():
        pick, lacking = baskets.of(view)
        variance = benchmark.risk.variance(pick)
        if lacking or variance < _LEAST_VARIANCE:
            cause = f"{lacking} has no current prices or too few" if lacking else "it has no risk"
            notes.append(f"The view on {view.subject} is set aside: {cause}.")
            continue
        risk, stated = annual_risk(variance, market.year_days), view.expected_return
        if abs(stated) > max(_MOST_RETURN, _MOST_SHARPE * risk):
            raise InputError(
                f"views: {stated:g} for {view.subject} would mean {stated:.0%} a year for a risk of "
                f"{risk:.1%}. Write {stated:g}% as {stated / 100:g}."
            )
        views.append(view)
        picks.append(pick)
    return views, picks, notes
