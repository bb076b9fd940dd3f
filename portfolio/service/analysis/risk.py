"""What the positions of a live portfolio or an account can lose."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta
from typing import Any, Literal, NamedTuple

from sqlmodel import Session

from portfolio.decision.references import read_references
from portfolio.errors import Advice, DataError, InputError, RebalancerError, Remedy
from portfolio.market.data import MarketData
from portfolio.market.doubt import stored_doubts
from portfolio.market.eligibility import Outages
from portfolio.research.risk import Positions, Risk, risk_of, risk_settings_and_capital
from portfolio.research.risk.replays import EPISODES
from portfolio.service.accounts.group import AccountGroup
from portfolio.service.accounts.obstacles import why_no_orders
from portfolio.service.analysis.studies import Study
from portfolio.service.loading import load_portfolio
from portfolio.service.portfolio import Portfolio
from portfolio.service.prices.markets import MarketLoader, PriceSelection
from portfolio.service.workspace import Workspace
from portfolio.store import decisions
from portfolio.store.journals import account_states
from portfolio.store.portfolios import stored_portfolio
from portfolio.wording import first_few

# Prices from before the first crisis, for the screen to judge its first days by.
_LEAD_IN = timedelta(days=120)


class _Held(NamedTuple):
    positions: Positions
    selection: PriceSelection
    of: Literal["positions", "targets"]
    notes: list[str]


def risk_report(
    workspace: Workspace,
    name: str,
    as_of: date | None = None,
    *,
    account: bool = False,
    targets: bool = False,
    shocks: Mapping[str, Any] | None = None,
    capital: float | None = None,
    fetch: bool = True,
) -> Risk:
    """Of the positions on `as_of`, or on the last day that a run had prices for.

    account: a portfolio's name means its own account. targets: the latest ones, in place of the positions.
    fetch: the source may be asked for the prices of past crises, which the job has no use for.
    """
    markets = MarketLoader()
    with workspace.database.read() as session:
        portfolio = last_priced(session, workspace, name, as_of)
        settings, capital = risk_settings_and_capital(portfolio.settings, shocks, capital)
        if account or name != portfolio.name:
            held = _of_account(session, markets, portfolio, name, targets=targets)
        else:
            held = _of_model(session, markets, portfolio, targets=targets)
    past = _past(workspace, markets, portfolio, held, fetch=fetch)
    positions = replace(held.positions, value=capital or held.positions.value)
    return risk_of(positions, settings, past, held.of, held.notes)


def last_priced(session: Session, workspace: Workspace, name: str, as_of: date | None) -> Portfolio:
    """The portfolio of an account, on `as_of` or else the last day up to it that prices were stored for."""
    portfolio = workspace.portfolio(workspace.config.account(name).portfolio, as_of)
    days = [stored_portfolio(session, portfolio.name).priced_on]
    days += [state.valued_on for state in account_states(session, [name]).values()]
    return replace(portfolio, day=min(portfolio.day, max(filter(None, days), default=date.max)))


def _of_account(
    session: Session, markets: MarketLoader, portfolio: Portfolio, name: str, *, targets: bool
) -> _Held:
    """In the account's own currency."""
    group = AccountGroup(session, markets, portfolio, [name], portfolio.day)
    account, market, selection = group.accounts[name], group.market, group.selection
    if account.value <= 0:
        raise InputError(f"{name} has no value on {portfolio.day}, so it has no risk to measure.")
    if targets and group.decision is None:
        raise InputError(
            f"'{portfolio.name}' has no targets by {portfolio.day}.",
            advice=Advice(Remedy.RUN, portfolio.name),
        )
    price, base = market.conversion.price, market.conversion.base
    cash = {
        code: float(amount) * price(code, -1) / account.value for code, amount in account.books.cash.items()
    }
    if account.currency != base:
        selection = selection.model_copy(update={"base_currency": account.currency}).with_cash_in(cash)
        market = markets.load(session, selection)
    notes = [problem] if (problem := why_no_orders(account)) else []
    if unpriced := sorted(account.books.unvalued):
        notes.append(f"{first_few(unpriced)} has no price, and is left out.")
    positions = Positions(
        replace(market, references=read_references(portfolio.settings)),
        len(market.history.days) - 1,
        portfolio.settings,
        account.targets if targets else account.weights,
        foreign_cash={
            code: share for code, share in cash.items() if code in market.conversion.prices and not targets
        },
        value=account.value / account.rate,
    )
    return _Held(positions, selection, "targets" if targets else "positions", notes)


def _of_model(session: Session, markets: MarketLoader, portfolio: Portfolio, *, targets: bool) -> _Held:
    loaded, name = load_portfolio(session, markets, portfolio, Outages()), portfolio.name
    weights = loaded.post(loaded.today).ledger.weights
    decision, state = (
        decisions.latest_decision(session, name, up_to=portfolio.day),
        stored_portfolio(session, name),
    )
    notes = (
        [doubt.detail for doubt in stored_doubts(state.doubts)] if portfolio.day == state.priced_on else []
    )
    is_to_come = decision is not None and (decision.effective_on or date.min) > portfolio.day
    if targets or (is_to_come and not weights.any()):
        if decision is None:
            raise InputError(f"'{name}' has no targets by {portfolio.day}.", advice=Advice(Remedy.RUN, name))
        notes += ["Nothing is held yet, so these are the targets."] * (not targets)
        history, targets = loaded.market.history, True
        decided = history.as_vector(decisions.targets(session, decision.id), decision.as_of)
        weights = history.after_mergers(decided, history.row_of(decision.as_of))
    elif decision is None and not weights.any():
        raise InputError(f"'{name}' holds nothing on {portfolio.day}.", advice=Advice(Remedy.RUN, name))
    elif decision is not None and is_to_come:
        notes.append(
            f"The targets of {decision.as_of} take effect on {decision.effective_on}, and are not counted."
        )
    positions = Positions(loaded.market, loaded.today, portfolio.settings, weights)
    return _Held(positions, loaded.selection, "targets" if targets else "positions", notes)


def _past(
    workspace: Workspace, markets: MarketLoader, portfolio: Portfolio, held: _Held, *, fetch: bool
) -> MarketData | None:
    """Prices that reach back to the crises, as far as any are to be had."""
    if portfolio.source.simulated:
        return None
    selection = held.selection.reaching_back_to(EPISODES[0].start - _LEAD_IN)
    if fetch:
        try:
            return Study(workspace, portfolio.name).prices(selection, EPISODES[-1].end)
        except RebalancerError as error:
            held.notes.append(
                f"The replays have only the stored prices, as the source gave no others. {error}"
            )
    try:
        with workspace.database.read() as session:
            return markets.load(session, selection)
    except DataError:
        return held.positions.market
