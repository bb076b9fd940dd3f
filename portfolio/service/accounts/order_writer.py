"""One account's orders: whether it may have any, their sizes, the guards, and their entry in its journal."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from portfolio.accounting.journal import Entry, Kind, digest, order_id, standing
from portfolio.accounting.orders import Model, OrderSettings, Plan, Positions, legs, plan_orders
from portfolio.decision.doubts.terms import AS_TRADED
from portfolio.errors import Advice, BlockedError, InputError, Remedy
from portfolio.files.listing import InstrumentKind
from portfolio.market.doubt import Cause
from portfolio.market.history import Status
from portfolio.service.accounts.account import Account
from portfolio.service.accounts.account_reports import UNVALUED
from portfolio.service.accounts.broker_names import other_spellings
from portfolio.service.accounts.group import AccountGroup
from portfolio.service.accounts.obstacles import require_fit_for_orders, why_no_orders
from portfolio.service.accounts.order_lists import Order, OrderList
from portfolio.service.deciding.doubting import doubts_about_positions
from portfolio.service.target_risk import TargetRisk
from portfolio.service.track_record.posting import moment, trades_since
from portfolio.signature import Signature
from portfolio.store.controls import freezes_on, log_action
from portfolio.store.portfolios import holdings_imports
from portfolio.store.tables import DecisionRecord
from portfolio.units import Mask, Vector

_VOLUME_DAYS = 21
_STORED = ("ticker", "side", "shares", "price", "currency", "action")


@dataclass(frozen=True)
class OrderRequest:
    by: Signature
    cash_only: bool
    accept: bool


class OrderWriter:
    """What the orders of a portfolio's accounts have in common is worked out once."""

    def __init__(self, group: AccountGroup, record: DecisionRecord, request: OrderRequest) -> None:
        self._group, self._record, self._request = group, record, request
        self._history, self._portfolio = group.market.history, group.portfolio
        worth = group.valuation.worth[-1]
        # A ticker with no price is neither held nor tradable, so any stand-in price will do.
        self._prices = np.where(worth > 0, worth, 1.0)
        self._listings = self._portfolio.config.prices.feed.listings()
        self._guards = self._portfolio.settings.guards
        self._risk = TargetRisk(group.market, group.centre != 0)

    def orders_of(self, account: Account) -> OrderList:
        value, books, tickers = account.value, account.books, self._history.tickers
        if not (self._history.status[-1] == Status.GOOD).any():
            advice = Advice(Remedy.RUN, self._portfolio.name)
            raise BlockedError(f"No prices of {self._portfolio.day} are stored.", advice=advice)
        require_fit_for_orders(account)
        carries_out_a_decision = self._require_current_holdings(account)
        self._require_confirmed_prices(account)
        settings = self._settings(account)
        shares = self._shares_to_trade(account, settings)
        held = Positions(shares, self._prices / account.rate, account.cash / account.rate)
        unpaid = min(books.unpaid_dividends / account.rate, max(held.cash, 0.0))
        flows = books.orders.flows_to_trade(books.shares)
        has_bands = not (carries_out_a_decision or account.breaches)
        model = replace(
            self._model,
            targets=account.targets,
            corridor=account.corridor if has_bands else None,
            only_kept=~self._group.market.universe & (np.abs(account.targets) > np.abs(account.approved)),
        )
        plan = plan_orders(
            replace(held, cash=held.cash - unpaid),
            model,
            settings,
            deposited=Kind.DEPOSIT in flows,
            withdrawn=Kind.WITHDRAWAL in flows,
        )
        fees = float(settings.fees(plan.trades, held.prices, held.shares).sum())
        after = (held.shares + plan.trades) * held.prices / max(held.value - fees, 1e-9)
        orders, aims = self._listed(account, plan, held, settings)
        entry, replaces = self._store(account, orders, aims, flows, fees, after, plan)
        involved = (account.targets != 0) | (held.shares != 0)
        kept = {name: self._untradable[name] for name in compress(tickers, involved & ~model.tradable)}
        notes = [plan.note, f"It keeps {unpaid:,.2f} of dividends that may not be paid yet." * (unpaid > 0)]
        if value > 0 and (left := self._guards.broken_by_holdings(after, account.approved)):
            notes += ["The account is left beyond a guard.", *left]
        return OrderList(
            portfolio=self._portfolio.name,
            account=account.name,
            broker_account=next(iter(account.settings.number), account.name),
            decision_id=self._record.id,
            as_of=self._portfolio.day,
            holdings_of=account.confirmed_on,
            simulated=self._record.simulated,
            orders=[
                Order(*row, order_id=order_id(account.name, entry, at) if entry else None)  # type: ignore[misc]
                for at, row in enumerate(orders, 1)
            ],
            value=value / account.rate,
            fees=fees,
            cash_after=held.cash_after(plan.trades, settings),
            currency=account.currency,
            cash_after_by_currency=self._cash_after(account, plan.trades, fees),
            tracking_error=self._risk.yearly(after - account.targets) if value > 0 else 0.0,
            not_traded=kept | plan.not_traded | dict.fromkeys(sorted(books.unvalued), UNVALUED),
            note=" ".join(filter(None, notes)),
            entry=entry,
            replaces=replaces,
        )

    def _shares_to_trade(self, account: Account, settings: OrderSettings) -> Vector:
        """Without the part of a share that an action has left, which most brokers pay out in cash."""
        if not account.books.since_import:
            return account.shares
        changed = [self._group.valuation.columns.get(ticker, -1) for ticker in account.books.since_import]
        is_cut = np.isin(np.arange(len(account.shares)), changed) & (self._model.lots(settings) >= 1)
        return np.where(is_cut, np.trunc(account.shares), account.shares)

    def _require_current_holdings(self, account: Account) -> bool:
        """Orders from holdings that earlier orders have since changed would trade twice.

        Returns whether they carry out a decision that was made from this very account.
        """
        session, portfolio, orders = self._group.session, self._portfolio, account.books.orders
        advice = Advice(Remedy.IMPORT_HOLDINGS, account.name)
        shown = holdings_imports(session, account.name, up_to=portfolio.day)[-1:] if account.is_own else ()
        if not shown:
            last = orders.last
            if (
                last
                and not orders.answered
                and last.day < portfolio.day >= date.fromisoformat(last.detail["for"])
            ):
                raise BlockedError(
                    f"Nothing says what became of the orders of {last.day} (entry {last.id}). Import their "
                    "fills, or reverse that entry if they were never placed.",
                    advice=advice,
                )
            return False
        later = trades_since(session, portfolio, shown[0])
        for each in later:
            if each.id != self._record.id or moment(each)[0] < portfolio.day:
                raise BlockedError(
                    f"The holdings of {shown[0].day} are older than the trades of {each.effective_on} "
                    f"(decision {each.id}).",
                    advice=advice,
                )
        return bool(later)

    def _require_confirmed_prices(self, account: Account) -> None:
        """After an unrecorded split, an account would be misvalued and buy its shares again."""
        if self._some_price_is_in_doubt and (doubts := self._doubts([account])):
            raise BlockedError(f"No orders: {' '.join(doubts)}")

    @cached_property
    def _some_price_is_in_doubt(self) -> bool:
        return bool(self._doubts([each for each in self._group.opened if why_no_orders(each) is None]))

    def _doubts(self, accounts: Sequence[Account]) -> list[str]:
        group, history = self._group, self._history
        # A ticker whose ending is in doubt is no longer among the targets, or held.
        targets = [group.targets_as_decided, group.centre_as_decided, group.targets, group.centre]
        sizes = np.abs([*targets, *(each.weights for each in accounts)]).max(axis=0)
        since = history.row_of(min(each.confirmed_on for each in accounts))
        today = len(history.days) - 1
        doubts = doubts_about_positions(
            group.session, self._portfolio.name, group.market, today, sizes, since
        )
        return [
            str(doubt)
            for doubt in doubts
            if doubt.cause in (Cause.MOVE, Cause.SWAP, Cause.ACTION) and doubt.likeliest != AS_TRADED
        ]

    def _settings(self, account: Account) -> OrderSettings:
        settings, known = account.order_settings, self._group.valuation.columns
        for key in ("do_not_buy", "do_not_sell"):
            unknown = [
                name for name in getattr(settings, key) if self._history.names.current(name) not in known
            ]
            for name, ours in other_spellings(unknown, known):
                raise InputError(
                    f"{key} of {account.name}: '{name}' is '{ours}' in the prices. Spell it alike."
                )
        return settings.model_copy(update={"cash_only": True}) if self._request.cash_only else settings

    @cached_property
    def _untradable(self) -> dict[str, str]:
        group, history, record = self._group, self._history, self._record
        freezes = freezes_on(group.session, self._portfolio.name)
        listed = {freeze.ticker for freeze in freezes}.union(self._portfolio.settings.policy.do_not_trade)
        statuses = zip(history.tickers, map(Status, history.status[-1].tolist()), strict=True)
        today = self._portfolio.day
        traded_by = max(group.market.next_day.date(), record.effective_on or today)
        return {
            # Today's close, count and even ticker will be out of date when the order is placed.
            **{
                history.names.current(each.ticker, today): f"ask again on {each.day}, after the {each}"
                for each in group.selection.actions
                if today < each.day <= traded_by
            },
            **{
                history.names.current(name, record.as_of): f"kept by the decision: {why}"
                for name, why in record.kept.items()
            },
            **dict.fromkeys(group.changed_unit, "its close has changed its unit, so size its order by hand"),
            **{
                name: f"no good price ({each.name.lower()})" for name, each in statuses if each != Status.GOOD
            },
            **dict.fromkeys(map(history.names.current, listed), "frozen or listed in do_not_trade"),
        }

    @cached_property
    def _model(self) -> Model:
        group, tickers = self._group, self._history.tickers
        coins = {each.ticker for each in group.market.instruments if each.kind == InstrumentKind.CRYPTO}
        tradable = np.array([ticker not in self._untradable for ticker in tickers])
        covariance, current = self._risk.of_the_targets(), self._history.names.current
        return Model(tickers, group.targets, tradable, covariance, coins=coins, current=current)

    def _listed(
        self, account: Account, plan: Plan, held: Positions, settings: OrderSettings
    ) -> tuple[list[tuple[Any, ...]], list[float]]:
        """Each order's fields, sales first and then by size; and the shares held once it is filled."""
        columns, shares, actions = legs(held.shares, plan.trades)
        closes = self._group.valuation.closes[-1, columns]
        sizes, values = np.abs(shares), (np.abs(shares) * closes).round(2)
        opens = np.isin(actions, ("buy", "sell_short"))
        order = np.lexsort((-values, opens, shares > 0))
        aims = np.where(opens, (held.shares + plan.trades)[columns], held.shares[columns] + shares)
        figures = (
            columns,
            sizes,
            values,
            settings.fees(shares, held.prices[columns]).round(2),
            sizes * self._prices[columns] / self._traded_value[columns],
            actions,
        )
        rows = []
        for column, size, value, fee, share, action in zip(
            *(each[order].tolist() for each in figures), strict=True
        ):
            ticker, price, currency, isin, kind = self._facts[column]
            side, note = "sell" if action.startswith("sell") else "buy", account.notes(ticker)
            note += ["sold short"] * (action == "sell_short")
            size, share = int(size) if size.is_integer() else size, None if math.isnan(share) else share
            rows.append(
                (ticker, side, size, price, value, fee, share, "; ".join(note), currency, isin, action, kind)
            )
        return rows, aims[order].round(10).tolist()

    @cached_property
    def _facts(self) -> list[tuple[str, float, str | None, str | None, str | None]]:
        """What an order says of each column: its ticker, price, currency, ISIN and kind."""
        market, closes = self._group.market, self._group.valuation.closes[-1].tolist()
        # Six decimals would leave little or nothing of a cheap coin's price.
        prices = (round(close, 6) if close >= 1 else float(f"{close:.6g}") for close in closes)
        return [
            (each.ticker, price, currency, getattr(self._listings.get(each.ticker), "isin", None), each.kind)
            for each, price, currency in zip(market.instruments, prices, market.currencies, strict=True)
        ]

    @cached_property
    def _traded_value(self) -> Vector:
        """In money, which a recent split does not distort."""
        if self._history.traded_value is None:
            return np.full(len(self._prices), np.nan)
        mean = pd.DataFrame(self._history.traded_value[-_VOLUME_DAYS:]).mean()
        return mean.where(mean > 0).to_numpy()

    def _store(
        self,
        account: Account,
        orders: Sequence[tuple[Any, ...]],
        aims: Sequence[float],
        flows: set[str],
        fees: float,
        after: Vector,
        plan: Plan,
    ) -> tuple[int | None, int | None]:
        """The ids of the entry that has these orders, and of the one that it replaces."""
        group, record, earlier = self._group, self._record, account.books.orders
        names = [each.name for each in fields(Order)]
        table = {name: [row[at] for row in orders] for at, name in enumerate(names) if name in _STORED}
        table["aim"] = list(aims)
        key = digest(record.id, table["ticker"], table["shares"], table["aim"])
        day = max(self._portfolio.day, *(each.day for each in account.stated))
        last = earlier.last if earlier.last and (earlier.last.day == day or not earlier.answered) else None
        if last is not None and last.key == key:
            return (last.id if orders else None), last.detail["replaces"]
        breaches = self._breaches(account, after, plan.trades) if orders else []
        if breaches and not self._request.accept:
            raise BlockedError(
                f"The orders of {account.name} breach a guard. {' '.join(breaches)}",
                advice=Advice(Remedy.ACCEPT_ORDERS, account.name),
            )
        replaces = last.id if last is not None and last.detail["orders"]["ticker"] else None
        is_past = any(each.day > group.until and not each.derived for each in standing(account.journal))
        if is_past or not (orders or replaces):
            return None, None
        detail = group.valuation.seen(table["ticker"], day) | {
            "revision": group.selection.revision,
            "orders": table,
            "decision_id": record.id,
            "for": max(day, record.effective_on or day).isoformat(),
            "base_fees": fees * account.rate,
            "flows": sorted(flows),
            "replaces": replaces,
        }
        note = " ".join([f"{len(orders)} orders for decision {record.id}", *breaches])
        account.add([Entry(day, Kind.ORDERS, key=key, note=note, detail=detail)])
        if breaches:
            log_action(
                group.session, "accept orders", record.portfolio, f"{account.name}: {note}", self._request.by
            )
        return (account.journal[-1].id if orders else None), replaces

    def _breaches(self, account: Account, after: Vector, trades: Vector) -> list[str]:
        """Investing cash and raising it are no turnover, and neither is a first purchase."""
        guards, record, money = self._guards, self._record, trades * self._prices
        swapped = min(money[money > 0].sum(), -money[money < 0].sum())
        turnover = swapped / account.value if account.shares.any() and account.value > 0 else 0.0
        risk = 0.0
        if guards.max_forecast_risk is not None and record.forecast_risk:
            risk = (
                record.forecast_risk
                * self._risk.yearly(after)
                / (self._risk.yearly(self._group.targets) or math.inf)
            )
        passed = (
            account.approved,
            record.forecast_risk or 0.0,
            0.0 if record.first_purchase else record.turnover,
        )
        # Cash that is yet to be raised swells every weight, which must not pass for an earlier breach.
        overdrawn = max(account.weights.sum() - 1 - max(account.targets.sum() - 1, 0.0), 0.0)
        return guards.broken_by_orders(account.weights / (1 + overdrawn), after, risk, turnover, passed)

    def _cash_after(self, account: Account, trades: Vector, fees: float) -> dict[str, float]:
        cash = defaultdict(float, {code: float(amount) for code, amount in account.books.cash.items()})
        cash[account.currency or ""] -= fees
        spent = np.nan_to_num(trades * self._group.valuation.closes[-1])
        for code, among in self._by_currency.items():
            if spent[among].any():
                cash[code] -= float(spent[among].sum())
        return {code: amount for code, amount in cash.items() if code}

    @cached_property
    def _by_currency(self) -> dict[str, Mask]:
        codes = np.array(self._group.market.currencies, dtype=object)
        return {code: codes == code for code in sorted(filter(None, set(codes)))}
