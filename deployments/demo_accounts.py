"""The demo's accounts: a client who pays in each month, and a broker who fills every order at the close."""

from contextlib import suppress
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from portfolio.errors import BlockedError
from portfolio.service.accounts.account_reports import list_accounts, show_holdings
from portfolio.service.accounts.entries import enter_flow
from portfolio.service.accounts.holdings import import_holdings
from portfolio.service.accounts.ordering import prepare_orders
from portfolio.service.workspace import Workspace
from portfolio.signature import Signature

_FIRST_DEPOSIT, _MONTHLY_DEPOSIT = "250000", "5000"
_DEMO = Signature("demo", "")


def pay_in_and_trade(workspace: Workspace, day: date) -> None:
    for each in list_accounts(workspace, None):
        deposit = _MONTHLY_DEPOSIT if each.opened_on else _FIRST_DEPOSIT
        # Whoever has tried things in the demo may have frozen it, or left orders open.
        with suppress(BlockedError):
            enter_flow(workspace, each.account, deposit, _DEMO, as_of=day)
            _trade(workspace, each.account, day)


def _trade(workspace: Workspace, account: str, day: date) -> None:
    made = prepare_orders(workspace, account, day, _DEMO)
    shares = {row.ticker: row.shares for row in show_holdings(workspace, account, day).positions}
    for order in made.orders:
        shares[order.ticker] = shares.get(order.ticker, 0) + order.shares * (1 if order.side == "buy" else -1)
    with TemporaryDirectory() as folder:
        statement = Path(folder, "statement.csv")
        pd.Series(shares, name="shares").to_csv(statement, index_label="ticker")
        import_holdings(workspace, account, _DEMO, file=statement, cash=made.cash_after, as_of=day)
