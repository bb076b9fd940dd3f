"""One account on one day: its journal, its books, its value, and how far it is from its targets."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from portfolio.accounting.bookkeeping import Books
from portfolio.accounting.checkpoint import Checkpoint, KeptBooks
from portfolio.accounting.journal import UNNAMED, Amounts, Entry, Kind, standing
from portfolio.accounting.open_orders import Targets
from portfolio.accounting.orders import OrderSettings
from portfolio.allocation.bands import Corridor
from portfolio.errors import Advice, BlockedError, InputError, Remedy
from portfolio.market.benchmark import active_share
from portfolio.settings.accounts import AccountSettings
from portfolio.store.tables import AccountState
from portfolio.units import Vector

if TYPE_CHECKING:
    from portfolio.service.accounts.group import AccountGroup


class Account:
    """Its entries from `saved` on are not stored yet. Money is in the base currency.

    With a `checkpoint`, `journal` and `stated` have only the entries that it keeps, and those since.
    """

    def __init__(
        self,
        group: "AccountGroup",
        name: str,
        settings: AccountSettings,
        journal: list[Entry],
        state: AccountState | None,
        checkpoint: Checkpoint | None,
    ) -> None:
        self.checkpoint = checkpoint
        self.group, self.name, self.settings, self.journal = group, name, settings, journal
        self.state = state or AccountState(name=name, portfolio=settings.portfolio)
        self.saved = len(journal)
        self.is_own = name == settings.portfolio
        conversion = group.market.conversion
        self.currency = settings.currency or conversion.base
        if self.currency not in (conversion.base, *conversion.prices):
            raise InputError(
                f"accounts.{name}.currency: to keep it in {self.currency}, set the base_currency of "
                f"{settings.portfolio}, and give `instruments` and `fx` under [prices]."
            )

    @property
    def last_id(self) -> int:
        return max(
            self.journal[-1].id if self.journal else 0, self.checkpoint.last_entry if self.checkpoint else 0
        )

    @property
    def may_use_its_checkpoint(self) -> bool:
        kept = self.checkpoint
        return kept is not None and kept.prices == self.fingerprint(kept.books, kept.currencies)

    def fingerprint(self, books: KeptBooks, currencies: Collection[str]) -> str:
        """Of all that these books of its own rest on, beside the journal."""
        known = [each for each in self._published_targets if each.as_of <= books.day]
        return self.group.fingerprints.of(books, currencies, self.unnamed_currency(), known)

    @property
    def _published_targets(self) -> Sequence[Targets]:
        """Whoever reads a portfolio's targets may trade its own account to them, with no orders from here."""
        return self.group.published if self.is_own else ()

    def add(self, entries: Sequence[Entry]) -> None:
        self.journal += [replace(entry, id=number) for number, entry in enumerate(entries, self.last_id + 1)]
        if any(not entry.derived and entry.kind != Kind.ORDERS for entry in entries):
            self._forget()

    def take_back(self) -> None:
        """What was added since it was loaded."""
        del self.journal[self.saved :]
        self._forget()

    def _forget(self) -> None:
        for name in ("stated", "books", "shares", "value"):
            self.__dict__.pop(name, None)

    @cached_property
    def stated(self) -> list[Entry]:
        return [each for each in standing(self.journal) if not each.derived and each.day <= self.group.until]

    @cached_property
    def books(self) -> Books:
        if not self.stated:
            advice = Advice(Remedy.OPEN_ACCOUNT, self.name)
            raise BlockedError(f"No holdings of {self.name} have been imported.", advice=advice)
        targets = self._published_targets
        return Books(self.group.valuation, self.stated, self.unnamed_currency(), targets, self.checkpoint)

    @property
    def confirmed_on(self) -> date:
        return self.books.last_import.day if self.books.last_import else self.books.opened_on

    @cached_property
    def shares(self) -> Vector:
        """By the market's columns, without those that are not valued."""
        columns, books = self.group.valuation.columns, self.books
        shares = np.zeros(len(columns))
        valued = books.valued & columns.keys()
        shares[[columns[ticker] for ticker in valued]] = [float(books.shares[ticker]) for ticker in valued]
        return shares

    @property
    def cash(self) -> float:
        return self.in_base(self.books.cash)

    def in_base(self, cash: Amounts) -> float:
        price = self.group.market.conversion.price
        return sum(float(amount) * price(code, -1) for code, amount in cash.items())

    @cached_property
    def value(self) -> float:
        self.require_a_value()
        return float(self.shares @ self.group.valuation.worth[-1]) + self.cash

    @property
    def rate(self) -> float:
        """The price of its own currency."""
        return self.group.market.conversion.price(self.currency, -1)

    @property
    def weights(self) -> Vector:
        return (
            self.shares * self.group.valuation.worth[-1] / self.value if self.value > 0 else self.shares * 0
        )

    @property
    def targets(self) -> Vector:
        return self.group.targets if self.is_own else self.group.centre

    @property
    def approved(self) -> Vector:
        """The targets as they passed the guards. A merger may since have added two of them together."""
        return self.group.targets_as_decided if self.is_own else self.group.centre_as_decided

    @cached_property
    def order_settings(self) -> OrderSettings:
        return self.settings.orders(self.group.portfolio.settings.orders, self.rate)

    @cached_property
    def corridor(self) -> Corridor | None:
        bands = self.settings.bands
        return self.group.corridor if bands is None else Corridor(bands, self.group.market)

    @property
    def drift(self) -> float | None:
        if self.group.decision is None or self.value <= 0:
            return None
        # Cash counts as a position, or an account that holds nothing else would be only half off.
        return active_share(self.weights, self.targets * (1 - self.order_settings.cash_reserve))

    @property
    def breaches(self) -> list[str]:
        return self.group.portfolio.settings.guards.broken_by_holdings(self.weights, self.approved)

    @property
    def is_off_targets(self) -> bool:
        if (drift := self.drift) is None:
            return False
        if self.corridor is None:
            return drift > self.settings.max_drift or bool(self.breaches)
        invested = self.weights / (1 - self.order_settings.cash_reserve)
        return bool(self.corridor.breached(invested, self.group.centre).any() or self.breaches)

    def notes(self, ticker: str) -> list[str]:
        outside = [] if ticker in self.group.universe else ["outside the universe"]
        return outside + self.books.since_import.get(ticker, [])

    def require_a_value(self) -> None:
        books, valuation, market = self.books, self.group.valuation, self.group.market
        worth, valued = valuation.worth_on(len(valuation.days) - 1), books.valued
        targeted = {name for name in books.unpriced & worth.keys() if self.targets[valuation.columns[name]]}
        priceless = {ticker for ticker in valued if not worth.get(ticker)}
        for fill in reversed(self.stated) if priceless else ():
            if fill.kind == Kind.FILL and fill.shares.keys() & priceless and not fill.detail.get("closes"):
                raise BlockedError(
                    f"Entry {fill.id} trades {', '.join(fill.shares)}, which has no price. If that ticker is "
                    "misspelt, reverse the entry. Otherwise import today's holdings."
                )
        for problem, tickers in (
            ("can no longer be priced", priceless),
            ("had no price at the import, and so no weight", targeted),
            ("changed in price by no return or known split", books.in_doubt),
        ):
            if tickers:
                raise BlockedError(f"{', '.join(sorted(tickers))} {problem}. Import today's holdings.")
        market.conversion.require_rates_for_cash(books.cash, f"{self.name} has")
        market.require_rates_today({self.currency, *books.cash, *map(valuation.currency_of, valued)})

    def unnamed_currency(self) -> str:
        """Books that had no currency were kept in the one of their tickers."""
        valuation, base = self.group.valuation, self.group.market.conversion.base
        if base is None:
            return UNNAMED
        first = self.stated[0]
        held = [valuation.names.current(ticker, first.day) for ticker in first.detail.get("closes", ())]
        own = set(map(valuation.currency_of, held or self.group.universe))
        return own.pop() if len(own) == 1 else base
