"""The accounts of one portfolio on one day: their journals and books, at prices that are loaded once."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property, partial
from itertools import compress
from typing import Self

import numpy as np
from sqlmodel import Session

from portfolio.accounting.bookkeeping import Books
from portfolio.accounting.checkpoint import Checkpoint, Fingerprints
from portfolio.accounting.journal import UNNAMED, Entry, Kind, standing
from portfolio.accounting.ledger import turnover
from portfolio.accounting.open_orders import Targets
from portfolio.accounting.orders import OrderSettings
from portfolio.accounting.valuation import Valuation
from portfolio.allocation.bands import Corridor
from portfolio.errors import Advice, BlockedError, InputError, RebalancerError, Remedy
from portfolio.market.history import Status
from portfolio.market.shares import changed_unit, trusted_closes
from portfolio.market.sources.source import BEGINNING
from portfolio.service.portfolio import Portfolio, needs_of
from portfolio.service.prices.markets import MarketLoader, PriceSelection
from portfolio.settings.accounts import AccountSettings
from portfolio.store import decisions
from portfolio.store.journals import account_states, read_journals, read_recent
from portfolio.store.tables import AccountState, DecisionRecord, PortfolioState
from portfolio.units import Vector
from portfolio.wording import first_few

# Prices from before an account's first entry, for the screen to judge its first days by.
_LEAD_IN = timedelta(days=280)
_MOST_NAMED = 20


@dataclass(frozen=True)
class Assets:
    """What needs prices, and from which day."""

    tickers: frozenset[str] = frozenset()
    currencies: frozenset[str] = frozenset()
    since: date = date.max

    @classmethod
    def of(cls, entries: Iterable[Entry], checkpoints: Collection[Checkpoint] = ()) -> Self:
        tickers = set[str]().union(*(each.tickers for each in checkpoints))
        currencies = set[str]().union(*(each.currencies for each in checkpoints))
        since = min((each.books.opened_on for each in checkpoints), default=date.max)
        for entry in entries:
            tickers.update(entry.shares, entry.detail.get("shares", ()), entry.detail.get("closes", ()))
            currencies.update(entry.cash, entry.detail.get("cash", ()))
            since = min(since, entry.day)
        return cls(frozenset(tickers), frozenset(currencies - {UNNAMED}), since)

    def added_to(self, selection: PriceSelection) -> PriceSelection:
        selection = selection.including(self.tickers).with_cash_in(self.currencies)
        return selection.reaching_back_to(max(self.since, BEGINNING + _LEAD_IN) - _LEAD_IN)


class AccountGroup:
    """Entries that are dated after `until` do not count. `more` is what entries yet to be added will need.

    An account's journal is read from its checkpoint on, unless the caller needs the `whole` of it.
    """

    def __init__(
        self,
        session: Session,
        markets: MarketLoader,
        portfolio: Portfolio,
        names: Collection[str],
        until: date,
        more: Assets | None = None,
        *,
        whole: bool = False,
    ) -> None:
        require_share_prices(portfolio)
        self.session, self.portfolio, self.until = session, portfolio, until
        settings = {name: portfolio.config.account(name) for name in names}
        states = account_states(session, names)
        journals, checkpoints = read_recent(session, names, None if whole else min(until, portfolio.day))
        _refuse_accounts_of_others(session, portfolio, states.values())
        self.decision = decisions.latest_decision(session, portfolio.name, up_to=portfolio.day)
        self._positions = {} if self.decision is None else decisions.targets(session, self.decision.id)
        stated = (each for own in journals.values() for each in own if not each.derived and each.day <= until)
        needed, more = Assets.of(stated, checkpoints.values()), more or Assets()
        selection = needs_of(session, portfolio).prices.including(self._positions)
        selection = selection.with_cash_in(filter(None, (each.currency for each in settings.values())))
        self.selection = selection = more.added_to(needed.added_to(selection))
        self.market = market = markets.load(session, selection)

        def usual_rewriting(revision: int) -> dict[str, float]:
            then = markets.load(session, selection.model_copy(update={"revision": revision})).history
            return (trusted_closes(then) / trusted_closes(market.history).ffill()).median().dropna().to_dict()

        since, infers = min(needed.since, more.since, portfolio.day), not portfolio.source.lists_splits
        self.valuation = Valuation(market, since, usual_rewriting, infers_splits=infers)
        self.universe = frozenset(compress(market.history.tickers, market.universe))
        self.accounts = {
            name: Account(self, name, settings[name], journals[name], states.get(name), checkpoints.get(name))
            for name in names
        }
        outdated = [name for name in checkpoints if not self.accounts[name].has_the_prices_of_its_checkpoint]
        for name, journal in read_journals(session, outdated).items():
            self.accounts[name] = Account(self, name, settings[name], journal, states.get(name), None)

    @cached_property
    def fingerprints(self) -> Fingerprints:
        return Fingerprints(self.valuation)

    @property
    def opened(self) -> list["Account"]:
        return [account for account in self.accounts.values() if account.stated]

    @cached_property
    def targets(self) -> Vector:
        return self._as_vector(self._positions)

    @cached_property
    def centre(self) -> Vector:
        """The targets, or where the model traded only to the edge of its bands, what they lie around."""
        centre = self.decision and self.decision.inputs.get("centre_of_bands")
        return self._as_vector(centre) if centre else self.targets

    @cached_property
    def corridor(self) -> Corridor | None:
        bands = self.portfolio.settings.bands
        return None if bands is None else Corridor(bands, self.market)

    @cached_property
    def changed_unit(self) -> set[str]:
        return changed_unit(self.market.history)

    @cached_property
    def published(self) -> list[Targets]:
        def weights(record: DecisionRecord) -> Mapping[str, float]:
            return self.valuation.names.amounts(decisions.targets(self.session, record.id), record.as_of)

        records = decisions.list_decisions(self.session, self.portfolio.name)
        return [
            Targets(each.as_of, each.effective_on or each.as_of, partial(weights, each)) for each in records
        ]

    def _as_vector(self, weights: Mapping[str, float]) -> Vector:
        return self.market.history.as_vector(weights, self.decision.as_of if self.decision else date.max)


class Account:
    """Its entries from `saved` on are not stored yet. Money is in the base currency.

    With a `checkpoint`, `journal` and `stated` have only the entries that it keeps, and those since.
    """

    def __init__(
        self,
        group: AccountGroup,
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
    def has_the_prices_of_its_checkpoint(self) -> bool:
        kept, fingerprints = self.checkpoint, self.group.fingerprints
        return kept is not None and kept.prices == fingerprints.of(
            kept.books, kept.currencies, self.unnamed_currency()
        )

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
        # Whoever reads a portfolio's targets may trade its own account to them, with no orders from here.
        targets = self.group.published if self.is_own else ()
        return Books(self.group.valuation, self.stated, self.unnamed_currency(), targets, self.checkpoint)

    @property
    def confirmed_on(self) -> date:
        return self.books.last_import.day if self.books.last_import else self.books.opened_on

    @cached_property
    def shares(self) -> Vector:
        """By the market's columns, without those that are not valued."""
        columns, books = self.group.valuation.columns, self.books
        shares = np.zeros(len(columns))
        valued = [ticker for ticker in books.shares if ticker not in books.unpriced and ticker in columns]
        shares[[columns[ticker] for ticker in valued]] = [float(books.shares[ticker]) for ticker in valued]
        return shares

    @property
    def cash(self) -> float:
        price = self.group.market.conversion.price
        return sum(float(amount) * price(code, -1) for code, amount in self.books.cash.items())

    @cached_property
    def value(self) -> float:
        self._require_a_value()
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
        return turnover(self.weights, self.targets * (1 - self.order_settings.cash_reserve))

    @property
    def breaches(self) -> list[str]:
        return self.group.portfolio.settings.guards.broken_by_holdings(self.weights, self.targets)

    @property
    def is_off_targets(self) -> bool:
        if (drift := self.drift) is None:
            return False
        if self.corridor is None:
            return drift > self.settings.max_drift or bool(self.breaches)
        invested = self.weights / (1 - self.order_settings.cash_reserve)
        return bool(self.corridor.breached(invested, self.group.centre).any() or self.breaches)

    @property
    def problem(self) -> str | None:
        try:
            self.require_fit_for_orders()
        except RebalancerError as error:
            return str(error)
        return None

    @property
    def is_unreconciled(self) -> bool:
        try:
            self._require_reconciled()
        except RebalancerError as error:
            return error.advice is not None and error.advice.remedy == Remedy.RECONCILE
        return False

    def _require_reconciled(self) -> None:
        state, name = self.state, self.name
        if state.refused_on is not None and state.refused_on <= self.group.until:
            raise BlockedError(
                f"{name} does not reconcile: its import of {state.refused_on} was refused. {state.refusal}",
                advice=Advice(Remedy.RECONCILE, name),
            )
        unexplained, imported = self.books.last_reconciliation.unexplained, self.books.last_import
        if unexplained and imported and not imported.detail["accepted"]:
            raise BlockedError(
                f"{name} does not reconcile: the journal no longer explains its import of {imported.day}. "
                f"{in_words(unexplained)}",
                advice=Advice(Remedy.RECONCILE, name),
            )

    def require_fit_for_orders(self) -> None:
        self._require_reconciled()
        name, history, imported = self.name, self.group.market.history, self.books.last_import
        sizes = np.abs(self.shares * self.group.valuation.worth[-1])
        lacking = (sizes > 0) & ~np.isin(history.status[-1], (Status.GOOD, Status.PAUSED))
        stated = {} if imported is None else imported.detail["unpriced"]
        unknown = self._of_unknown_value(stated) if imported else []
        usual = sizes.sum() / np.count_nonzero(sizes) if sizes.any() else max(self.value, 0.0)
        outside = stated | dict.fromkeys(unknown, usual)
        whole = max(sizes.sum(), self.value) + sum(outside.values())
        unpriced, most = (
            sizes[lacking].sum() + sum(outside.values()),
            self.group.portfolio.settings.max_unpriced,
        )
        if unpriced > most * whole:
            tickers = first_few([*compress(history.tickers, lacking), *outside], 5)
            guess = (
                " A position with no price at all counts as one of average size. Give its price in the file."
            )
            raise BlockedError(
                f"{unpriced / whole:.0%} of {name} has no good price on {self.group.portfolio.day} "
                f"({tickers}), above max_unpriced = {most:g}.{guess * bool(unknown)}"
            )

    def _of_unknown_value(self, stated: Collection[str]) -> list[str]:
        """The positions that neither source nor broker prices. Not those that are known to have ended."""
        history, books = self.group.market.history, self.books
        unknown = (books.unpriced & books.shares.keys()).difference(stated)
        return sorted(
            unknown and unknown.difference(compress(history.tickers, history.status[-1] == Status.ENDED))
        )

    def notes(self, ticker: str) -> list[str]:
        outside = [] if ticker in self.group.universe else ["outside the universe"]
        return outside + self.books.since_import.get(ticker, [])

    def _require_a_value(self) -> None:
        books, valuation, market = self.books, self.group.valuation, self.group.market
        worth, valued = valuation.worth_on(len(valuation.days) - 1), books.shares.keys() - books.unpriced
        targeted = {name for name in books.unpriced & worth.keys() if self.targets[valuation.columns[name]]}
        for problem, tickers in (
            ("can no longer be priced", {ticker for ticker in valued if not worth.get(ticker)}),
            ("had no price at the import, and so no weight", targeted),
            ("changed in price by no return or known split", books.in_doubt),
        ):
            if tickers:
                raise BlockedError(f"{', '.join(sorted(tickers))} {problem}. Import today's holdings.")
        base = market.conversion.base
        unvalued = books.cash.keys() - {base, *market.conversion.prices}
        if unvalued and (base is not None or len(unvalued) > 1):
            raise InputError(
                f"{self.name} has cash in {', '.join(sorted(filter(None, unvalued)))}. Keep base_currency "
                "set, and its rates in `fx`."
            )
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


def in_words(differences: Sequence[object]) -> str:
    """One a line."""
    lines = [*map(str, differences[:_MOST_NAMED])]
    if len(differences) > _MOST_NAMED:
        lines.append(f"and {len(differences) - _MOST_NAMED} more")
    return "".join(f"\n  {line}" for line in lines) + "\n"


def require_share_prices(portfolio: Portfolio) -> None:
    if not portfolio.source.has_share_prices:
        raise InputError(
            "A file of returns does not say what a share costs. Holdings and orders need prices."
        )


def _refuse_accounts_of_others(
    session: Session, portfolio: Portfolio, states: Iterable[AccountState]
) -> None:
    """Two configurations in one database would otherwise write to one journal."""
    for state in states:
        if state.portfolio not in portfolio.config.portfolios and state.active:
            other = session.get(PortfolioState, state.portfolio)
            if other is not None and other.active:
                raise InputError(
                    f"In this database the account '{state.name}' follows {other.name}, of "
                    f"{other.config_path}. Give this one another name. If that portfolio is gone, "
                    "a run of its configuration retires it."
                )
