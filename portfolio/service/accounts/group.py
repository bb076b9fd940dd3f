"""The accounts of one portfolio on one day, with the prices and targets that are loaded once for all."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, partial
from itertools import compress
from typing import Self

import pandas as pd
from sqlmodel import Session

from portfolio.accounting.checkpoint import Checkpoint, Fingerprints
from portfolio.accounting.journal import UNNAMED, Entry
from portfolio.accounting.open_orders import Targets
from portfolio.accounting.valuation import Valuation
from portfolio.allocation.bands import Corridor
from portfolio.errors import InputError
from portfolio.market.facts import is_split_sized
from portfolio.market.shares import changed_unit, trusted_closes
from portfolio.market.sources.source import BEGINNING
from portfolio.service.accounts.account import Account
from portfolio.service.portfolio import Portfolio, needs_of
from portfolio.service.prices.markets import MarketLoader, PriceSelection
from portfolio.store import decisions
from portfolio.store.journals import account_states, read_journals, read_recent
from portfolio.store.prices import earliest_change, first_revision_with
from portfolio.store.tables import AccountState, PortfolioState
from portfolio.units import Vector

# Prices from before an account's first entry, for the screen to judge its first days by.
_LEAD_IN = timedelta(days=280)
# New days and mended closes reach back no further. The rewriting for a split does.
_USUAL_CORRECTIONS = timedelta(days=60)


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
        self.session, self.portfolio, self.until, self._markets = session, portfolio, until, markets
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

        since, infers = min(needed.since, more.since, portfolio.day), not portfolio.source.lists_splits
        self.valuation = Valuation(market, since, self._usual_rewriting, infers_splits=infers)
        self.universe = frozenset(compress(market.history.tickers, market.universe))
        self.accounts = {
            name: Account(self, name, settings[name], journals[name], states.get(name), checkpoints.get(name))
            for name in names
        }
        self.read_whole([name for name in checkpoints if not self.accounts[name].may_use_its_checkpoint])

    def read_whole(self, names: Collection[str]) -> None:
        """In place of their checkpoints, before anything is added to these accounts."""
        for name, journal in read_journals(self.session, names).items():
            short = self.accounts[name]
            self.accounts[name] = Account(self, name, short.settings, journal, short.state, None)

    @cached_property
    def fingerprints(self) -> Fingerprints:
        return Fingerprints(self.valuation)

    @property
    def opened(self) -> list[Account]:
        return [account for account in self.accounts.values() if account.stated]

    @cached_property
    def targets_as_decided(self) -> Vector:
        return self.market.history.as_vector(self._positions, self._decided_on)

    @cached_property
    def centre_as_decided(self) -> Vector:
        """The targets, or where the model traded only to the edge of its bands, what they lie around."""
        centre = self.decision and self.decision.inputs.get("centre_of_bands")
        return self.market.history.as_vector(centre, self._decided_on) if centre else self.targets_as_decided

    @cached_property
    def targets(self) -> Vector:
        return self._after_mergers(self.targets_as_decided)

    @cached_property
    def centre(self) -> Vector:
        return self._after_mergers(self.centre_as_decided)

    @cached_property
    def corridor(self) -> Corridor | None:
        bands = self.portfolio.settings.bands
        return None if bands is None else Corridor(bands, self.market)

    @cached_property
    def changed_unit(self) -> set[str]:
        return changed_unit(self.market.history)

    @cached_property
    def closes_before_rewriting(self) -> tuple[int, dict[str, float]]:
        """The revision that first had this day, and its closes that have since been rewritten for a split.

        A close is NaN if it was rewritten just as it came, which leaves open whether the split came first.
        """
        day, price_set, latest = self.portfolio.day, self.selection.price_set, self.selection.revision
        is_past = self.portfolio.source.goes_beyond(day)
        if not (is_past and (first := first_revision_with(self.session, price_set, day))):
            return latest, {}
        if (earliest_change(self.session, price_set, first - 1, latest) or day) > day - _USUAL_CORRECTIONS:
            return latest, {}
        before, since = self._usual_rewriting(first - 1), self._usual_rewriting(first)
        closes = self._closes_at(first).ffill().iloc[-1]
        return first, {
            **{ticker: float(closes[ticker]) for ticker, ratio in since.items() if is_split_sized(ratio)},
            **{
                ticker: math.nan
                for ticker, ratio in before.items()
                if is_split_sized(ratio / since.get(ticker, ratio))
            },
        }

    def _usual_rewriting(self, revision: int) -> dict[str, float]:
        ratios = self._closes_at(revision) / trusted_closes(self.market.history).ffill()
        return ratios.median().dropna().to_dict()

    def _closes_at(self, revision: int) -> pd.DataFrame:
        selection = self.selection.model_copy(update={"revision": revision})
        return trusted_closes(self._markets.load(self.session, selection).history)

    @cached_property
    def published(self) -> list[Targets]:
        def weights(decision_id: int, as_of: date) -> Mapping[str, float]:
            return self.valuation.names.amounts(decisions.targets(self.session, decision_id), as_of)

        return [
            Targets(as_of, effective_on or as_of, partial(weights, decision_id, as_of))
            for decision_id, as_of, effective_on in decisions.published_days(
                self.session, self.portfolio.name
            )
        ]

    def _after_mergers(self, weights: Vector) -> Vector:
        """Orders would otherwise sell the shares that a merger paid, and leave the money idle."""
        history = self.market.history
        return history.after_mergers(weights, history.row_of(self._decided_on))

    @property
    def _decided_on(self) -> date:
        return self.decision.as_of if self.decision else self.portfolio.day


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
