"""The orders that take accounts to the published targets. They are stored, and never placed from here."""

from collections.abc import Sequence
from datetime import date

from sqlmodel import Session

from portfolio.errors import Advice, BlockedError, InputError, RebalancerError, Remedy
from portfolio.files.corporate_action import CorporateAction
from portfolio.service.accounts.booking import by_portfolio, locked_accounts, save
from portfolio.service.accounts.group import AccountGroup
from portfolio.service.accounts.order_lists import OrderBatch, OrderList
from portfolio.service.accounts.order_writer import OrderRequest, OrderWriter
from portfolio.service.deciding.overtaken import is_overtaken
from portfolio.service.portfolio import ACTIONS, Portfolio
from portfolio.service.prices.markets import MarketLoader, PriceSelection
from portfolio.service.workspace import Workspace
from portfolio.signature import Signature, sign
from portfolio.store import decisions
from portfolio.store.controls import describe_freeze, freezes_on, whole_freeze
from portfolio.store.journals import account_states
from portfolio.store.portfolios import stored_portfolio
from portfolio.store.tables import DecisionRecord


def prepare_orders(
    workspace: Workspace,
    name: str,
    as_of: date | None = None,
    by: Signature | None = None,
    *,
    cash_only: bool = False,
    accept: bool = False,
) -> OrderList:
    """`cash_only` invests or raises cash, and no more. `accept` lets the orders breach a guard."""
    lists, refused = _prepare(workspace, [name], as_of, OrderRequest(by or sign(""), cash_only, accept))
    if refused:
        raise refused[name]
    return lists[0]


def prepare_all_orders(
    workspace: Workspace,
    name: str | None,
    as_of: date | None = None,
    by: Signature | None = None,
    *,
    cash_only: bool = False,
    accept: bool = False,
) -> OrderBatch:
    """For the open accounts of a portfolio, or of all. One that is refused does not stop the others."""
    with workspace.database.read() as session:
        opened = account_states(session, wanted := workspace.config.accounts_under(name))
    if not opened:
        raise BlockedError("No account is open.", advice=Advice(Remedy.OPEN_ACCOUNT, "NAME"))
    names = [each for each in wanted if each in opened]
    lists, refused = _prepare(workspace, names, as_of, OrderRequest(by or sign(""), cash_only, accept))
    return OrderBatch(lists, {account: str(error) for account, error in refused.items()})


def _prepare(
    workspace: Workspace, names: Sequence[str], as_of: date | None, request: OrderRequest
) -> tuple[list[OrderList], dict[str, RebalancerError]]:
    if request.accept:
        request.by.require_reason_to_accept()
    members, markets = by_portfolio(workspace, names), MarketLoader()
    portfolios = [workspace.portfolio(name, as_of) for name in members]
    lists: list[OrderList] = []
    refused: dict[str, RebalancerError] = {}
    with locked_accounts(workspace, members) as session:
        for portfolio in portfolios:
            try:
                record = _targets_to_trade(session, portfolio)
            except BlockedError as error:
                refused |= dict.fromkeys(members[portfolio.name], error)
                continue
            until = portfolio.day if as_of else date.max
            group = AccountGroup(session, markets, portfolio, members[portfolio.name], until)
            writer = OrderWriter(group, record, request)
            for name, account in group.accounts.items():
                try:
                    lists.append(writer.orders_of(account))
                except (BlockedError, InputError) as error:
                    refused[name] = error
            save(group, markets, request.by)
    return lists, refused


def _targets_to_trade(session: Session, portfolio: Portfolio) -> DecisionRecord:
    record = decisions.latest_decision(session, portfolio.name, up_to=portfolio.day)
    if record is None:
        raise BlockedError(f"{portfolio.name} has no published targets. Run it, or approve its proposal.")
    if (freeze := whole_freeze(freezes_on(session, portfolio.name))) is not None:
        raise BlockedError(f"No orders: {describe_freeze(freeze)}")
    state, known = stored_portfolio(session, portfolio.name), portfolio.all_prices(session)
    seen = set(ACTIONS.validate_python(state.actions))
    has_seen_it = state.revision_id == known.revision and seen == set(known.actions)
    if not has_seen_it and is_overtaken(session, record, known):
        raise BlockedError(
            f"No orders: a ruling or corporate action has changed the prices behind decision {record.id}.",
            advice=Advice(Remedy.RUN_AGAIN, portfolio.name),
        )
    priced = set(PriceSelection.model_validate(record.inputs).tickers)
    for action in known.actions:
        if action not in seen and action.day <= portfolio.day and _hands_out_a_new_ticker(action, priced):
            advice = Advice(Remedy.RUN, portfolio.name)
            raise BlockedError(f"No orders: {action.into} has yet to be priced ({action}).", advice=advice)
    return record


def _hands_out_a_new_ticker(action: CorporateAction, tickers: set[str]) -> bool:
    return bool(action.ratio and action.into) and action.ticker in tickers and action.into not in tickers
