"""What the optimiser knows on one date."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from portfolio.allocation.benchmark import Benchmark
from portfolio.allocation.costs import WeighedCosts
from portfolio.allocation.feature import Need
from portfolio.covariance import RiskModel, as_risk_model
from portfolio.covariance.window import without_gaps
from portfolio.errors import DataError, InputError
from portfolio.files.groups import UNNAMED
from portfolio.market.directory import Directory, Grouping, Named
from portfolio.units import TRADING_DAYS, Mask, Matrix, Vector, annual_risk

if TYPE_CHECKING:
    from portfolio.market.view import LabelledView, MarketView


@dataclass(frozen=True, eq=False, kw_only=True)
class Universe:
    """Every array runs over the same assets, in the order of `tickers`. Returns and risk are daily."""

    tickers: Sequence[str]
    matrix: Matrix | RiskModel | None = None
    """Positive definite, though perhaps ill-conditioned. Like the rest, it is there only if needed."""
    view: "MarketView | None" = None
    returns: Matrix | None = None
    """The window, with NaN gaps. Needed to choose a penalty's strength, as is `refit`."""
    filled: Callable[[], Matrix] | None = None
    """Gives `returns` without gaps, from a caller that needs them too."""
    expected: Vector | None = None
    betas: Vector | None = None
    benchmark: Benchmark | None = None
    current: Vector | None = None
    """Weights as drifted to the date."""
    locked: Mask | None = None
    """Positions that keep exactly their current weight."""
    groups: Sequence[str | None] | None = None
    """Only without a `view`, whose `directory` has every grouping."""
    forced_turnover: float = 0.0
    """One-way turnover already spent on names that left the universe."""
    first_purchase: bool = False
    costs: WeighedCosts | None = None
    """Only if the objective is to weigh them."""
    day_volumes: Vector | None = None
    """What the market trades in a day, as a share of the fund's capital."""
    daily_risk_free: float = 0.0
    refit: Callable[[Matrix], Matrix | RiskModel] | None = None
    """The estimator behind `matrix`, to be run on the leading rows of `returns`."""
    forecast: Callable[[Vector], float] | None = None
    """Annualised risk of weights, where `matrix` is not the one to forecast with."""
    outside: Mapping[str, float] = field(default_factory=dict)
    """Locked positions that are too new to be among `tickers`. They count towards every limit on a sum."""

    def __post_init__(self) -> None:
        for name, values in (("expected return", self.expected), ("beta", self.betas)):
            if values is not None and not np.isfinite(values).all():
                ticker = self.tickers[int(np.isfinite(values).argmin())]
                raise DataError(
                    f"The {name} of {ticker} is not a finite number. Check its prices and signals."
                )

    def has(self, need: Need) -> bool:
        parts = {Need.COVARIANCE: self.matrix, Need.EXPECTED_RETURNS: self.expected, Need.BETAS: self.betas}
        return (parts | {Need.BENCHMARK: self.benchmark})[need] is not None

    def labelled_view(self) -> "LabelledView":
        if self.view is None:
            raise InputError("Your own code needs a view of the market. Use `optimize` or `backtest`.")
        return self.view.labelled()

    def positions(self, weights: Vector) -> dict[str, float]:
        """The whole portfolio by ticker: `weights`, and what is held `outside`."""
        return {**dict(zip(self.tickers, weights.tolist(), strict=True)), **self.outside}

    def held_outside(self, named: Named) -> float:
        return sum((weight for ticker, weight in self.outside.items() if ticker in named.tickers), 0.0)

    @property
    def outside_net(self) -> float:
        return sum(self.outside.values(), 0.0)

    @property
    def outside_gross(self) -> float:
        return sum(map(abs, self.outside.values()), 0.0)

    @property
    def all_tickers(self) -> Sequence[str]:
        return self.tickers if self.view is None else self.view.all_tickers

    @cached_property
    def directory(self) -> Directory:
        if self.view is not None:
            return self.view.directory
        labels = {
            ticker: group for ticker, group in zip(self.tickers, self.groups or (), strict=False) if group
        }
        groupings = () if self.groups is None else (Grouping(UNNAMED, labels),)
        return Directory(self.tickers, groupings, knows_every_group=False)

    @property
    def year_days(self) -> int:
        return TRADING_DAYS if self.view is None else self.view.year_days

    @cached_property
    def currencies(self) -> Mapping[str, str | None]:
        """By ticker, for `all_tickers`."""
        if self.view is None:
            return dict.fromkeys(self.tickers)
        return dict(zip(self.all_tickers, self.view.of_all_tickers.currencies, strict=True))

    @property
    def risk_model(self) -> RiskModel:
        assert self.matrix is not None, "this needs the covariance"
        return as_risk_model(self.matrix)

    @cached_property
    def scenarios(self) -> Matrix:
        """The window without gaps."""
        assert self.returns is not None, "this needs the window's returns"
        return self.filled() if self.filled else without_gaps(self.returns, self.tickers)

    @property
    def against(self) -> Benchmark:
        assert self.benchmark is not None, "this needs the benchmark"
        return self.benchmark

    @cached_property
    def unlocked(self) -> Mask | None:
        """None if no position is locked."""
        return None if self.locked is None or not np.count_nonzero(self.locked) else ~self.locked

    @property
    def held(self) -> Vector:
        """`current`, or all cash without it."""
        return np.zeros(len(self.tickers)) if self.current is None else self.current

    @property
    def excess_returns(self) -> Vector:
        assert self.expected is not None, "this objective needs expected returns"
        return self.expected - self.daily_risk_free

    def risk(self, weights: Vector) -> float:
        return (
            self.forecast(weights)
            if self.forecast
            else annual_risk(self.risk_model.variance(weights), self.year_days)
        )
