"""A broker's statement against what the journal and the open orders expect."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from portfolio.accounting.journal import ZERO, Amounts, exact, in_cents, summed
from portfolio.accounting.valuation import Valuation
from portfolio.market.facts import is_split_sized

# A fill may lie this far beyond the closes of its days, fees included.
SLIPPAGE = 0.01
# Interest, fees and dividends that the prices do not show, as a share of the value for each year.
_YEARLY_INCOME = 0.03
_SHARE_ROUNDING = 1e-4


class Explanation(StrEnum):
    FILLED = "filled"
    PARTLY_FILLED = "partly filled"
    FILLED_EARLY = "filled before a corporate action"
    TOWARDS_TARGET = "traded towards its target"
    FRACTION = "a fraction was rounded or paid in cash"
    REINVESTED = "dividends were reinvested"
    HANDED_OUT = "a split or spin-off that the prices hint at"
    UNPRICED = "it has no price"
    SMALL = "a small difference"
    UNPAID = "a withdrawal has not left yet"
    FLIPPED = "the sign is flipped"
    MISSING = "missing"
    UNORDERED = "no order explains it"
    JUMP = "no flow explains it"


_UNEXPLAINED = frozenset({Explanation.FLIPPED, Explanation.MISSING, Explanation.UNORDERED, Explanation.JUMP})


@dataclass(frozen=True)
class Difference:
    """`asset` is a ticker, or "cash": all of it in the base currency, after the fills that were found."""

    asset: str
    expected: float
    found: float
    explanation: Explanation

    @property
    def is_explained(self) -> bool:
        return self.explanation not in _UNEXPLAINED

    def __str__(self) -> str:
        expected, found = (f"{round(each, 4):,.15g}" for each in (self.expected, self.found))
        return f"{self.asset}: expected {expected}, found {found} ({self.explanation})"


class OpenOrder(NamedTuple):
    """It takes a position to `aim`, upwards if `side` is 1, or else downwards.

    It was sized at `price`, and may be filled between `low` and `high` times that.
    slack: the shares by which a trade that had no order of ours may pass the aim.
    """

    aim: float
    side: int
    price: float
    low: float = 1.0
    high: float = 1.0
    slack: float = 0.0


@dataclass(frozen=True)
class Expectation:
    """What the books hold at the statement's close, and what else may have happened by then.

    dividends: by ticker, those of late, which may be unpaid, taxed or reinvested.
    recounts: the factor by which a ticker's close fell for no known reason.
    uncounted: the value of shares that were spun off, but not named. fees: those of the open orders.
    withdrawals: those that may not have been paid out yet, oldest first.
    cost_range: how far fills that `cash` allows for may have cost more or less.
    """

    shares: Amounts
    cash: Amounts
    orders: Sequence[Mapping[str, OpenOrder]]
    dividends: Mapping[str, float]
    recounts: Mapping[str, float]
    uncounted: float
    fees: float
    years: float
    withdrawals: Sequence[Amounts] = ()
    cost_range: float = 0.0


@dataclass
class Reconciliation:
    """Together, its parts take the books to the statement, less the last `unpaid` withdrawals.

    `rest` is the cash that the trades leave over.
    """

    differences: list[Difference] = field(default_factory=list)
    traded: dict[str, Decimal] = field(default_factory=dict)
    paid: dict[str, Decimal] = field(default_factory=dict)
    handed_out: dict[str, Decimal] = field(default_factory=dict)
    transferred: dict[str, Decimal] = field(default_factory=dict)
    rest: dict[str, Decimal] = field(default_factory=dict)
    rest_is_small: bool = True
    unpaid: int = 0

    @property
    def unexplained(self) -> list[Difference]:
        return [each for each in self.differences if not each.is_explained]


def reconcile(
    expected: Expectation,
    shares: Amounts,
    cash: Amounts,
    closes: Mapping[str, float],
    valuation: Valuation,
    row: int,
    tolerance: float,
) -> Reconciliation:
    """`closes` are those that the statement was valued at. `tolerance` is a share of the account's value."""

    def rate(currency: str) -> float:
        return float(valuation.rates(currency)[row])

    def in_base(amounts: Amounts) -> float:
        return sum(float(amount) * rate(currency) for currency, amount in amounts.items())

    rates = {currency: rate(currency) for currency in set(map(valuation.currency_of, closes))}
    to_base = {ticker: rates[valuation.currency_of(ticker)] for ticker in closes}
    result, payments, less, more, uncounted = Reconciliation(), [], 0.0, 0.0, expected.uncounted
    for ticker in sorted(expected.shares.keys() | shares.keys()):
        had, has = expected.shares.get(ticker, ZERO), shares.get(ticker, ZERO)
        if had == has:
            continue
        change, close = float(has - had), closes.get(ticker)
        explanation, order = _explain(expected, ticker, float(had), float(has), close)
        if order is None and close and not had and 0 < change * close * to_base[ticker] <= 2 * uncounted:
            explanation, uncounted = Explanation.HANDED_OUT, uncounted - change * close * to_base[ticker] / 2
        result.differences.append(Difference(ticker, float(had), float(has), explanation))
        if order is None:
            moved = result.handed_out if explanation == Explanation.HANDED_OUT else result.transferred
            moved[ticker] = has - had
            continue
        result.traded[ticker] = has - had
        payments.append((valuation.currency_of(ticker), in_cents((had - has) * exact(order.price))))
        cost = change * order.price * to_base.get(ticker, 1.0)
        savings = cost * (1 - order.low), cost * (1 - order.high)
        less, more = less - min(savings) + SLIPPAGE * abs(cost), more + max(savings) + SLIPPAGE * abs(cost)
    result.paid = summed(payments)
    after_trades = summed([*expected.cash.items(), *payments])
    result.rest = summed([*cash.items(), *((code, -amount) for code, amount in after_trades.items())])
    if result.rest:
        held = (float(shares[name]) * closes[name] * to_base[name] for name in shares.keys() & closes.keys())
        room = abs(in_base(cash) + sum(held)) * (tolerance + _YEARLY_INCOME * expected.years)
        room += expected.cost_range
        room += sum(abs(paid) * to_base.get(ticker, 1.0) for ticker, paid in expected.dividends.items())
        explanation = _explain_cash(
            result, expected, lambda rest: -(less + room + expected.fees) <= in_base(rest) <= more + room
        )
        before, after = (round(in_base(each), 2) for each in (after_trades, cash))
        result.differences.append(Difference("cash", before, after, explanation))
    return result


def _explain_cash(
    result: Reconciliation, expected: Expectation, is_small: Callable[[Amounts], bool]
) -> Explanation:
    """Money that is to leave stays out of the books, so that no order invests it again."""
    rest = result.rest
    for unpaid, withdrawal in enumerate([{}, *reversed(expected.withdrawals)]):
        rest = summed([*rest.items(), *withdrawal.items()])
        if is_small(rest):
            result.rest, result.unpaid = rest, unpaid
            return Explanation.UNPAID if unpaid else Explanation.SMALL
    result.rest_is_small = False
    return Explanation.JUMP


def _explain(
    expected: Expectation, ticker: str, had: float, has: float, close: float | None
) -> tuple[Explanation, OpenOrder | None]:
    """With the terms of the trade, if it was one."""
    change = has - had
    for orders in reversed(expected.orders):
        if (order := orders.get(ticker)) is not None and change * order.side > 0:
            beyond = (has - order.aim) * order.side
            if beyond <= order.slack + _SHARE_ROUNDING:
                filled = Explanation.PARTLY_FILLED if beyond < -_SHARE_ROUNDING else Explanation.FILLED
                return Explanation.TOWARDS_TARGET if order.slack else filled, order
    if close is None:
        return Explanation.UNPRICED, None
    if had * has < 0:
        return Explanation.FLIPPED, None
    at_the_close = OpenOrder(has, 0, close)
    if abs(change) <= _SHARE_ROUNDING or (abs(change) < 1 and has.is_integer()):
        return Explanation.FRACTION, at_the_close
    if 0 < change * close <= 1.25 * expected.dividends.get(ticker, 0.0):
        return Explanation.REINVESTED, at_the_close
    if (
        had * has
        and ticker in expected.recounts
        and not is_split_sized(has / had / expected.recounts[ticker])
    ):
        return Explanation.HANDED_OUT, None
    return Explanation.UNORDERED if has else Explanation.MISSING, None
