"""Orders that were filled before a corporate action, which only an import after that action shows."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Self

from portfolio.accounting.journal import ZERO, Amounts, Entry, exact, in_cents, summed
from portfolio.accounting.reconciliation import (
    SLIPPAGE,
    Difference,
    Expectation,
    Explanation,
    Reconciliation,
)
from portfolio.accounting.valuation import Valuation, share_changes
from portfolio.files.corporate_action import ENDINGS, ActionKind


@dataclass(frozen=True)
class EarlyFills:
    """What such fills have added by now. Their cost may be off by `cost_range`, in the base currency."""

    shares: Amounts
    cash: Amounts
    cost_range: float

    @classmethod
    def of(cls, orders: Entry, valuation: Valuation, last_open: int, row: int) -> Self:
        """Of the orders in tickers that an action up to `row` concerns, if they were filled in full."""
        first, columns = valuation.last_row_by(orders.day), orders.detail["orders"]
        span = (bisect_right(valuation.events, each, key=attrgetter("row")) for each in (first, row))
        events = [each for each in valuation.events[slice(*span)] if each.kind != "dividend"]
        hand_outs = [each for each in events if each.kind in (ActionKind.SPIN_OFF, *ENDINGS)]
        concerned = {name for each in hand_outs for name in (each.ticker, each.into)}
        ranges = valuation.price_range(first, min(last_open, row), first)
        bought, payments, cost_range = [], [], 0.0
        rows = zip(*(columns[name] for name in ("ticker", "side", "shares", "price")), strict=True)
        for name, side, size, price in rows:
            if (ticker := valuation.names.current(name, orders.day)) in concerned:
                count, currency = exact(size if side == "buy" else -size), valuation.currency_of(ticker)
                bought.append((ticker, count))
                payments.append((currency, in_cents(-count * exact(price))))
                move = SLIPPAGE + max(abs(each - 1) for each in ranges[ticker])
                cost_range += size * price * move * valuation.rates(currency).item(row)
        shares = summed(bought)
        for event in events:
            if count := shares.get(event.ticker, ZERO):
                shares = summed([*shares.items(), *share_changes(event, count).items()])
                payments.append((valuation.currency_of(event.ticker), in_cents(count * exact(event.cash))))
        return cls(shares, summed(payments), cost_range)

    def added_to(self, expected: Expectation) -> Expectation:
        shares = summed([*expected.shares.items(), *self.shares.items()])
        cash = summed([*expected.cash.items(), *self.cash.items()])
        return replace(expected, shares=shares, cash=cash, cost_range=self.cost_range)

    def booked_in(self, found: Reconciliation, held: Amounts) -> Reconciliation:
        """`found` is against the expectation with these fills, and `held` are the shares without them."""
        had = {ticker: held.get(ticker, ZERO) for ticker in sorted(self.shares)}
        filled = [
            Difference(ticker, float(count), float(count + self.shares[ticker]), Explanation.FILLED_EARLY)
            for ticker, count in had.items()
        ]
        return replace(
            found,
            differences=[*filled, *found.differences],
            traded=summed([*found.traded.items(), *self.shares.items()]),
            paid=summed([*found.paid.items(), *self.cash.items()]),
        )
