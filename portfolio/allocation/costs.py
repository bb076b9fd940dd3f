"""What trading and short selling cost. The optimiser weighs, and the ledger charges, the same `Tariff`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pydantic import Field

from portfolio.allocation.feature import NonNegative
from portfolio.market.history import History
from portfolio.market.liquidity import daily_volatilities, mean_traded_values
from portfolio.market.references import References
from portfolio.market.references.trading_terms import FeeSetting, SpreadSetting
from portfolio.units import BASIS_POINT, Indices, Matrix, Vector
from portfolio.validation import Settings

# Yearly basis points, dates by tickers, for an array of dates.
DatedFees = Callable[[np.ndarray], Matrix]


@dataclass(frozen=True, eq=False)
class Tariff:
    """One day's rates, for all assets or by asset. Trading a weight z costs spreads·|z| + impact·|z|^1.5.

    daily_fees: a day's borrowing, on each unit sold short.
    later_fees: the same for some rows of the history, where they are dated.
    """

    spreads: Vector | float = 0.0
    impact: Vector | None = None
    daily_fees: Vector | float = 0.0
    later_fees: Callable[[slice], Matrix] | None = None

    def of(self, columns: Indices) -> "Tariff":
        spreads, fees = (
            rate[columns] if isinstance(rate, np.ndarray) else rate
            for rate in (self.spreads, self.daily_fees)
        )
        return Tariff(spreads, None if self.impact is None else self.impact[columns], fees)

    def trading_charge(self, sizes: Vector) -> float:
        """What trades of these sizes cost, as a fraction of the portfolio's value."""
        return self.spread_charge(sizes) + self.impact_charge(sizes)

    def spread_charge(self, sizes: Vector) -> float:
        return float(
            sizes @ self.spreads if isinstance(self.spreads, np.ndarray) else sizes.sum() * self.spreads
        )

    def impact_charge(self, sizes: Vector) -> float:
        return 0.0 if self.impact is None else float(self.impact @ sizes**1.5)

    def borrowing_charges(self, opening: Vector, values: Matrix, rows: slice) -> Vector | None:
        """The fee of each of the `rows`, on the shorts and at the rates of the close before. None if free."""
        if self.later_fees is None and not np.count_nonzero(self.daily_fees):
            return None
        fees = (
            self.daily_fees
            if self.later_fees is None
            else self.later_fees(slice(rows.start - 1, rows.stop - 1))
        )
        return (np.maximum(-np.vstack([opening, values[:-1]]), 0.0) * fees).sum(axis=1)


class WeighedCosts(NamedTuple):
    """The optimiser spreads what is paid once over `holding_days`."""

    tariff: Tariff
    holding_days: float


class Cost(Settings):
    turnover_penalty: NonNegative = Field(
        0.0,
        description="Added to the yearly objective for each unit of one-way turnover. At 0.01, trading 10% "
        "must gain 0.001 of yearly variance or, for `mean_variance`, of yearly return. The "
        "first purchase is exempt.",
    )
    cost_bps: SpreadSetting = Field(
        5.0,
        description="The basis points paid on each unit bought or sold: half the bid-ask spread, plus "
        "commission. Give one number, or rates by ticker. See docs/costs.md#tables-of-rates.",
    )
    borrow_bps: FeeSetting = Field(
        0.0,
        description="The yearly basis points paid on short positions. Give one number, or rates by ticker. "
        "See docs/costs.md#tables-of-rates.",
    )
    impact: float = Field(
        0.0,
        ge=0,
        le=10,
        description="The coefficient of market impact, which is how far your own order moves the price. "
        "Published estimates lie between about 0.5 and 1. It needs `capital`. See "
        "docs/costs.md#what-is-charged.",
    )
    capital: float | None = Field(
        None,
        ge=1000,
        le=1e15,
        description="The fund's size in the base currency, written in full, for market impact and the caps "
        "by volume. It needs volumes. See docs/costs.md#what-is-charged.",
    )
    weigh_costs: bool | None = Field(
        None,
        description="Whether costs move the weights. Left out, the objective and the kind of rates decide. "
        "They are charged either way. See docs/costs.md#when-costs-move-the-weights.",
    )
    holding_period: float | None = Field(
        None,
        ge=1,
        le=25_000,
        description="The trading days over which a trade must earn its cost. Left out, it follows from how "
        "fast expected returns change. See docs/costs.md#when-costs-move-the-weights.",
    )

    def trading_term(self, year_days: int) -> float:
        """What the daily objective pays for each unit traded, beside the real costs."""
        # The penalty is annual and one-way; the problem is daily and counts both ways.
        return self.turnover_penalty / year_days / 2

    def lacks_capital(self, key: str) -> str | None:
        return (
            None if self.capital else f"{key} needs capital: the fund's size in money, such as 200_000_000."
        )

    def on(
        self,
        history: History,
        day: int,
        references: References,
        year_days: int,
        fees: DatedFees | None = None,
    ) -> Tariff:
        """As known on row `day`. `fees` stand in for the table of them, on the days after."""

        def rate(key: str) -> Vector | float:
            table = references.get(key)
            return BASIS_POINT * (
                table.on(history.days[day], history.tickers) if table else getattr(self, key)
            )

        def later_fees(rows: slice) -> Matrix:
            dates = history.dates[rows]
            yearly = fees(dates) if fees else references.get("borrow_bps").over(dates, history.tickers)
            return yearly * (BASIS_POINT / year_days)

        spreads, impact = rate("cost_bps"), None
        if self.impact and self.capital:
            values, moves = mean_traded_values(history, day), self.impact * daily_volatilities(history, day)
            impact = moves * np.sqrt(self.capital / np.where(values > 0, values, np.inf))
            if not values.all():
                # Only a sale that cannot wait is made without a volume. It pays as a whole day's would.
                spreads = spreads + moves * (values == 0)
        dated = later_fees if references.get("borrow_bps") else None
        return Tariff(spreads, impact, rate("borrow_bps") / year_days, dated)
