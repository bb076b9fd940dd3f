"""From target weights to whole-lot orders that the cash can pay for."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from portfolio.accounting.lots import Lots
from portfolio.allocation.bands import Corridor
from portfolio.errors import BlockedError
from portfolio.units import BASIS_POINT, Indices, Mask, Matrix, Vector
from portfolio.validation import Settings

Lot = Annotated[float, Field(ge=1e-8, allow_inf_nan=False)]

_COIN_LOT = 1e-6
_FRACTIONAL_LOT = 1e-4
_LEAST_FRACTIONAL_ORDER = 1.0
# A smaller weight is a solver's noise: it is not worth a note, nor a reason to borrow.
_LEAST_WEIGHT = 1e-6
# The share of its tracking error that an account must lose before lots are sold only to round the other way.
_WORTH_A_SWAP = 0.2


class OrderSettings(Settings):
    """Amounts are in the account's currency."""

    lot_size: Lot = Field(
        1, description="The number of shares in a lot, which may be a fraction. Orders are whole lots."
    )
    lots: dict[str, Lot] = Field(
        default_factory=dict,
        description="The number of shares in a lot, by ticker. A coin's lot is 0.000001 unless it is set "
        "here.",
    )
    fractional_shares: bool = Field(
        False,
        description="Trades in lots of 0.0001 shares, with no order worth less than 1 in the account's "
        "currency.",
    )
    cash_reserve: float = Field(
        0.0,
        ge=0,
        lt=1,
        description="The fraction of the account's value to leave in cash. The targets apply to the rest.",
    )
    fee: float = Field(0.0, ge=0, allow_inf_nan=False, description="The charge for each order, in money.")
    fee_bps: float = Field(0.0, ge=0, le=1000, description="The charge on an order's value, in basis points.")
    min_order: float = Field(
        0.0,
        ge=0,
        allow_inf_nan=False,
        description="No order is worth less money than this, or than `fee`, unless it closes a position.",
    )
    do_not_buy: tuple[str, ...] = Field((), description="Tickers that the account must not buy.")
    do_not_sell: tuple[str, ...] = Field((), description="Tickers that the account must not sell.")
    cash_only: bool = Field(
        False,
        description="Never rebalances: orders only invest spare cash, and raise missing cash. See "
        "docs/orders.md#what-is-traded.",
    )
    rounding: Literal["tracking_error", "money"] = Field(
        "tracking_error",
        description="What rounding to whole lots keeps small: the tracking error against the targets, or "
        "the gaps in money. See docs/orders.md#rounding.",
    )

    @model_validator(mode="after")
    def _one_lot_size(self) -> Self:
        if self.fractional_shares and self.lot_size != 1:
            raise ValueError("fractional_shares is a lot_size of 0.0001. Give only one of them")
        return self

    @property
    def least_order(self) -> float:
        """In money. An order that is worth less than its fee is never of use."""
        return max(self.min_order, self.fee, _LEAST_FRACTIONAL_ORDER * self.fractional_shares)

    def fees(self, trades: Vector, prices: Vector, held: Vector | None = None) -> Vector:
        """With the shares `held`, a trade through zero pays for two orders."""
        fees = np.abs(trades) * prices * (self.fee_bps * BASIS_POINT)
        if self.fee:
            fees += self.fee * (trades != 0)
            if held is not None:
                fees += self.fee * (held * (held + trades) < 0)
        return fees


@dataclass(frozen=True)
class Positions:
    shares: Vector
    prices: Vector
    cash: float

    @cached_property
    def value(self) -> float:
        return float(self.shares @ self.prices + self.cash)

    def spending(self, trades: Vector, settings: OrderSettings) -> Vector:
        return trades * self.prices + settings.fees(trades, self.prices, self.shares)

    def cash_after(self, trades: Vector, settings: OrderSettings) -> float:
        return float(self.cash - self.spending(trades, settings).sum())


@dataclass(frozen=True)
class Model:
    """What the accounts that follow one portfolio have in common.

    covariance: in any unit. Without it, all tickers count as equally risky and unrelated.
    current: today's name for a ticker that the settings name.
    only_kept: the positions that must not grow, since only a merger gave them a target.
    """

    tickers: Sequence[str]
    targets: Vector
    tradable: Mask
    covariance: Matrix | None = None
    corridor: Corridor | None = None
    coins: Collection[str] = frozenset()
    current: Callable[[str], str] = str
    only_kept: Mask | bool = False

    @cached_property
    def risk(self) -> Matrix:
        return np.eye(len(self.tickers)) if self.covariance is None else self.covariance

    @cached_property
    def borrowed(self) -> float:
        """The share of an account's value that targets which sum to over 1 borrow."""
        excess = float(self.targets.sum()) - 1
        return excess if excess > _LEAST_WEIGHT else 0.0

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {ticker: column for column, ticker in enumerate(self.tickers)}

    def among(self, tickers: Collection[str]) -> Mask:
        mask = np.zeros(len(self.tickers), dtype=bool)
        mask[[self._columns[name] for name in map(self.current, tickers) if name in self._columns]] = True
        return mask

    def lots(self, settings: OrderSettings) -> Vector:
        usual = _FRACTIONAL_LOT if settings.fractional_shares else float(settings.lot_size)
        lots = np.where(self.among(self.coins), _COIN_LOT, usual)
        # An entry under today's name comes last, and so wins.
        for ticker in sorted(settings.lots, key=lambda name: self.current(name) == name):
            if (column := self._columns.get(self.current(ticker))) is not None:
                lots[column] = settings.lots[ticker]
        return lots


@dataclass(frozen=True)
class Plan:
    """`trades` are shares to buy (positive) or sell. `note` says why they are not a full rebalance."""

    trades: Vector
    not_traded: dict[str, str]
    note: str = ""


def plan_orders(
    held: Positions,
    model: Model,
    settings: OrderSettings,
    *,
    deposited: bool = False,
    withdrawn: bool = False,
) -> Plan:
    """After the trades and their fees, cash is at least the reserve, unless the account is left alone.

    deposited, withdrawn: whether money has come or gone since the last orders. `held.cash` allows for it.
    """
    if held.value < 0:
        raise BlockedError(f"Even after every possible sale, cash falls {-held.value:,.2f} short.")
    sizing = _Sizing(held, model, settings, model.lots(settings))
    has_flow = deposited or withdrawn or (held.cash < 0 and not model.borrowed)
    if not has_flow and sizing.is_inside_bands(0.0):
        return Plan(np.zeros(len(held.shares)), {}, "It is inside its bands, so it is left alone.")
    if settings.cash_only or (has_flow and model.corridor is not None):
        plan = sizing.for_the_cash()
        if settings.cash_only or sizing.is_inside_bands(plan.trades) or sizing.is_inside_bands(0.0):
            return plan
    return sizing.to_the_targets()


def legs(held: Vector, trades: Vector) -> tuple[Indices, Vector, np.ndarray]:
    """The column, signed shares and action of each order. A trade through zero closes, then opens."""
    closed = np.clip(trades, np.minimum(-held, 0), np.maximum(-held, 0))
    parts = np.column_stack([closed, trades - closed]).round(10)
    columns, opens = parts.nonzero()
    shares = parts[columns, opens]
    return columns, shares, np.array(["sell", "buy_to_cover", "sell_short", "buy"])[2 * opens + (shares > 0)]


@dataclass(frozen=True)
class _Sizing:
    """One account's trades: first in money, as if shares could be cut at will, and then in lots."""

    held: Positions
    model: Model
    settings: OrderSettings
    lots: Vector

    @cached_property
    def goals(self) -> Vector:
        return self.model.targets * (self.held.value * (1 - self.settings.cash_reserve))

    @cached_property
    def gaps(self) -> Vector:
        return self.goals - self.held.shares * self.held.prices

    @cached_property
    def may_buy(self) -> Mask:
        return self.model.tradable & ~self.model.among(self.settings.do_not_buy) & ~self._only_kept(1)

    @cached_property
    def may_sell(self) -> Mask:
        return self.model.tradable & ~self.model.among(self.settings.do_not_sell) & ~self._only_kept(-1)

    def _only_kept(self, side: int) -> Mask:
        return (self.model.targets * side > 0) & self.model.only_kept

    @cached_property
    def spare_cash(self) -> float:
        """Above the least that must stay, with room for the error of floating point."""
        kept = self.settings.cash_reserve - self.model.borrowed - 1e-14
        return self.held.cash - self.held.value * kept + 1e-9

    def is_inside_bands(self, trades: Vector | float) -> bool:
        invested = self.held.value * (1 - self.settings.cash_reserve)
        if self.model.corridor is None or not invested:
            return False
        weights = (self.held.shares + trades) * self.held.prices / invested
        return not self.model.corridor.breached(weights, self.model.targets).any()

    def to_the_targets(self) -> Plan:
        shares, gaps = self.held.shares, self.gaps
        is_closed = (shares != 0) & (shares * self.goals <= 0)
        wanted = np.where(gaps > 0, self.may_buy, self.may_sell)
        wanted &= is_closed | (np.abs(gaps) >= self._least_gaps())
        return self._plan(self._rounded(gaps * wanted, is_closed & wanted, self.spare_cash), "")

    def for_the_cash(self) -> Plan:
        """Short positions stay as they are."""
        nothing = np.zeros(len(self.gaps), dtype=bool)
        if self.spare_cash < 0:
            trades = self._rounded(nothing * 0.0, nothing, self.spare_cash)
            return Plan(trades, {}, "It only sells, to raise cash.")
        wanted = self.may_buy & (self.held.shares >= 0) & (self.gaps > 0) & (self.gaps >= self._least_gaps())
        # The cash that the model itself holds is not for investing.
        cash = min(self.spare_cash, max(float(self.gaps.sum()), 0.0) * (1 + 1e-12))
        return self._plan(self._rounded(self.gaps * wanted, nothing, cash), "It only buys, with its cash.")

    def _least_gaps(self) -> Vector:
        """A smaller gap would round to an order below the minimum."""
        return np.where(self._smallest > self.lots, self._smallest - self.lots / 2, 0) * self.held.prices

    @cached_property
    def _smallest(self) -> Vector:
        counts = np.ceil(self.settings.least_order / (self.lots * self.held.prices) - 1e-9)
        return np.maximum(counts, 1) * self.lots

    def _rounded(self, money: Vector, is_closed: Mask, cash: float) -> Vector:
        """`money` is the ideal trades, but for the cash. Where `is_closed`, lots are counted from zero."""
        held, settings, prices = self.held, self.settings, self.held.prices
        ends = held.shares + money / prices
        is_short = np.where(is_closed | (held.shares == 0), self.goals * (money != 0) < 0, held.shares < 0)
        sides = np.where(is_short, -1.0, 1.0)
        ideal = np.where(is_closed, np.abs(self.goals) / prices, np.abs(ends))
        grid = Lots(np.abs(held.shares) * ~is_closed, ideal, self.lots, self._smallest, prices)

        def trades_to(sizes: Vector) -> Vector:
            return sizes * sides - held.shares

        def spending(sizes: Vector) -> Vector:
            return held.spending(trades_to(sizes), settings)

        # Short sales come first, since the purchases depend on what they bring in.
        shorts = ideal
        if is_short.any():
            shorts = grid.nearest_in_money(is_short, (grid.high - grid.low) * prices, prices, np.inf)
        grid, left = self._affordable(grid, np.where(is_short, shorts, np.nan), spending, cash)
        unit_costs = prices * (1 + np.sign(grid.low - grid.start) * settings.fee_bps * BASIS_POINT)
        longs = grid.nearest_in_money(~is_short, spending(grid.high) - spending(grid.low), unit_costs, left)
        sizes = np.where(is_short, shorts, longs)
        if settings.rounding == "tracking_error":
            sizes = grid.with_less_risk(sizes, sides, self.model.risk, spending, cash)
        if cash >= 0 and not is_closed.any() and self._only_swaps(grid, sizes, sides):
            return np.zeros(len(sizes))
        return trades_to(sizes) + 0.0

    def _affordable(
        self, grid: Lots, shorts: Vector, spending: Callable[[Vector], Vector], cash: float
    ) -> tuple[Lots, float]:
        """Lower the long positions until the cash pays for rounding them down; with the cash then left."""
        is_long, prices = np.isnan(shorts), grid.prices
        # Much less than a lot will not become an order, so it must not be charged a fee.
        likely = np.where(np.abs(grid.ideal - grid.start) < grid.lot / 2, grid.start, grid.ideal)
        unlikely = ((grid.ideal - likely) * prices)[is_long].sum()
        lacking = spending(np.where(is_long, likely, shorts)).sum() + unlikely - cash
        lacking, fitted = max(lacking, 0.0), grid
        while True:
            if lacking:
                fitted = replace(grid, ideal=self._lowered(grid, is_long, lacking))
            left = cash - spending(np.where(is_long, fitted.low, shorts)).sum()
            if left >= 0:
                return fitted, left
            is_spent = fitted.low <= np.where(self.may_sell, 0.0, grid.start)
            if is_spent[is_long].all():
                raise BlockedError(
                    f"Even after every possible sale, cash falls {-left:,.2f} short of the reserve "
                    "and the fees."
                )
            lacking = max(lacking - left, lacking * 1.05, 1e-6)

    def _lowered(self, grid: Lots, is_long: Mask, lacking: float) -> Vector:
        """Buy less, or failing that sell more, always where a position is furthest above its target."""
        prices, settings = grid.prices, self.settings
        rate, least = settings.fee_bps * BASIS_POINT, settings.least_order
        buys = np.maximum(grid.ideal - grid.start, 0) * prices * is_long
        ideal = grid.ideal - buys / prices
        if (kept := buys.sum() - lacking / (1 + rate)) > 0:
            return ideal + _levelled(buys, buys, kept, least) / prices
        worth = ideal * prices * (is_long & self.may_sell)
        amount = -kept * (1 + rate) / (1 - rate)
        return np.maximum(ideal - _levelled(worth - self.goals, worth, amount, least) / prices, 0.0)

    def _only_swaps(self, grid: Lots, sizes: Vector, sides: Vector) -> bool:
        """Whether lots would be sold for little gain, in an account that is as near as whole lots get."""
        is_over = grid.start - grid.ideal >= grid.lot * (1 - 1e-9)
        if is_over.any() or not (sizes < grid.start).any():
            return False
        before, after = ((each - grid.ideal) * sides * grid.prices for each in (grid.start, sizes))
        if self.settings.rounding == "money":
            return bool(np.abs(after).sum() >= (1 - _WORTH_A_SWAP) * np.abs(before).sum())
        risk = self.model.risk
        return bool(after @ risk @ after >= (1 - _WORTH_A_SWAP) ** 2 * (before @ risk @ before))

    def _plan(self, trades: Vector, note: str) -> Plan:
        held, model, gaps = self.held, self.model, self.gaps
        lot_values = self.lots * held.prices
        is_missing = (held.shares + trades == 0) & (np.abs(model.targets) > _LEAST_WEIGHT) & (held.value > 0)
        is_barred = ~np.where(gaps > 0, self.may_buy, self.may_sell)
        is_barred &= is_missing | (np.abs(gaps) >= lot_values / 2)
        reasons = {}
        for at in np.flatnonzero(model.tradable & (is_barred | is_missing)).tolist():
            if is_barred[at] and self._only_kept(np.sign(gaps[at]))[at]:
                reason = "outside the universe: what a merger paid is kept, and not added to"
            elif is_barred[at]:
                reason = f"listed in do_not_{'buy' if gaps[at] > 0 else 'sell'}"
            else:
                goal, least = abs(self.goals[at]), self._smallest[at] * held.prices[at]
                digits = 1 if abs(model.targets[at]) >= 0.001 else 3
                reason = f"its target of {model.targets[at]:z.{digits}%} is {goal:,.2f}, "
                reason += (
                    f"too small for an order of at least {least:,.2f}"
                    if goal < least
                    else "but the cash does not stretch to it"
                )
            reasons[model.tickers[at]] = reason
        return Plan(trades, reasons, note)


def _levelled(heights: Vector, caps: Vector, amount: float, least: float) -> Vector:
    """Take `amount` off the top of `heights`, so that those it touches end level.

    Each gives at most its cap. Only so many are touched that each gives at least `least`.
    """
    parts, is_open = np.zeros(len(heights)), caps > 0
    while amount > 0 and is_open.any():
        order = np.flatnonzero(is_open)
        order = order[np.argsort(-heights[order], kind="stable")]
        levels = (heights[order].cumsum() - amount) / np.arange(1, len(order) + 1)
        touched = order[: max(np.count_nonzero(heights[order] - levels >= least), 1)]
        wanted = heights[touched] - levels[len(touched) - 1]
        is_full = wanted > caps[touched]
        if not is_full.any():
            parts[touched] = wanted
            break
        full = touched[is_full]
        parts[full], is_open[full] = caps[full], False
        amount -= caps[full].sum()
    return parts
