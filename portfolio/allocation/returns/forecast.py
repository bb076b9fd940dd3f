"""What every forecast of returns offers."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from portfolio.allocation.feature import Need
from portfolio.covariance import RiskModel
from portfolio.units import Vector
from portfolio.validation import Settings

if TYPE_CHECKING:
    from portfolio.allocation.universe import Universe
    from portfolio.market.view import MarketView


@dataclass(frozen=True)
class WeighedView:
    """The yearly return of a view's subject: in equilibrium, as stated, and with all the views blended in."""

    subject: str
    confidence: float
    equilibrium: float
    stated: float
    blended: float


class ReturnsForecast(NamedTuple):
    """`risk` is the covariance to optimise under, where it allows for the forecast's own uncertainty."""

    daily: Vector
    risk: RiskModel | None = None
    views: tuple[WeighedView, ...] = ()
    notes: tuple[str, ...] = ()


class ExpectedReturns(Settings):
    """needs_signals: it is made of the `signals` file, and a ticker without a signal is not eligible.

    of_the_window: it is made of past returns, which hold the interest rates of their time.
    """

    needs: ClassVar[frozenset[Need]] = frozenset()
    needs_signals: ClassVar[bool] = False
    of_the_window: ClassVar[bool] = False

    @property
    def matching_risk_aversion(self) -> float | None:
        """The default of mean_variance, where these returns imply one."""
        return None

    def forecast(self, universe: "Universe") -> ReturnsForecast:
        """`universe` holds all that the policy `needs`, but for expected returns."""
        assert universe.view is not None
        return ReturnsForecast(self.daily(universe.view))

    def daily(self, view: "MarketView") -> Vector:
        """One for each ticker, from a forecast that needs nothing but the view."""
        raise NotImplementedError
