"""Between the targets and the broker: holdings, flows, fills and orders."""

import io
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import quote

from pydantic import Field

from portfolio.errors import InputError
from portfolio.files import write_orders
from portfolio.service import entries, holdings, ordering
from portfolio.service.account_reports import HoldingsReport
from portfolio.service.browsing import JournalRow, journal_page
from portfolio.service.order_lists import OrderList, order_table
from portfolio.service.status import note_action
from portfolio.service.workspace import Workspace
from portfolio.signature import Signature
from rebalancer.cli.options import key_values
from rebalancer.web.declarations import Day, Name, Number, SignedAction
from rebalancer.web.uploads import Upload

_AS_OF = Field(None, title="As of", description="By default the file's day, or else the last close.")
_FILE_OPTIONS = Field(
    "",
    title="How to read the file",
    max_length=2000,
    description="Only if a message asks for it. One a line, such as day_first=true.",
)


class OnAccount(SignedAction):
    slow = True

    account: Name

    def summary(self) -> str:
        return f"account {self.account}"

    def home(self) -> str:
        return f"/accounts/{self.account}"


class ImportHoldings(OnAccount):
    """Import a broker's positions and cash, and check them against the account's journal."""

    name, title, effect = "import-holdings", "Import holdings", "holdings"

    file: Upload | None = Field(None, description="A CSV file or a workbook, as the broker exports it.")
    cash: float | None = Field(
        None, ge=-1e15, le=1e15, description="If the file has none. Without a file, it opens a new account."
    )
    as_of: Day | None = _AS_OF
    accept: bool = Field(False, title="Accept differences that nothing explains")
    file_options: str = _FILE_OPTIONS

    def perform(self, subject: Workspace, by: Signature) -> HoldingsReport:
        if self.file is None and self.cash is None:
            raise InputError("Choose a file of positions, or give the cash of a new account.")
        with self.file.as_file() if self.file else nullcontext() as file:
            return holdings.import_holdings(
                subject,
                self.account,
                by,
                file=file,
                cash=self.cash,
                file_options=_options(self.file_options),
                as_of=self.as_of,
                accept=self.accept,
            )

    def essence(self, result: HoldingsReport) -> Any:
        return result.as_of, list(map(str, result.differences))


@dataclass(frozen=True)
class OrderFile:
    """`csv` is the file for the broker. It is given only once the orders are stored."""

    orders: OrderList
    csv: str


class DownloadOrders(OnAccount):
    """Size the orders that take the account to its targets, and store them in its journal. None is placed."""

    name, title, effect = "download-orders", "Download orders", "orders"

    layout: Literal["rebalancer", "ibkr"] = Field(
        "rebalancer", description="The plain file, or a basket for Interactive Brokers."
    )
    cash_only: bool = Field(False, title="Only invest cash, or raise it")
    accept: bool = Field(False, title="Make them although they breach a guard")

    def perform(self, subject: Workspace, by: Signature) -> OrderFile:
        made = ordering.prepare_orders(
            subject, self.account, None, by, cash_only=self.cash_only, accept=self.accept
        )
        what = f"{len(made.orders)} orders of {self.account}"
        note_action(subject.database, "download orders", made.portfolio, what, by)
        write_orders(order_table([made]), text := io.StringIO(), self.layout)
        return OrderFile(made, text.getvalue())

    def file_of(self, result: OrderFile) -> tuple[str, str]:
        return f"orders-{quote(self.account, safe='')}-{result.orders.as_of}.csv", result.csv

    def before_confirming(self, result: OrderFile) -> OrderFile:
        return OrderFile(result.orders, "")

    def essence(self, result: OrderFile) -> Any:
        return [
            (each.ticker, each.action, each.shares) for each in result.orders.orders
        ], result.orders.replaces


@dataclass(frozen=True)
class Booking:
    """`entries` are the latest of the new ones."""

    booked: entries.Booked
    entries: list[JournalRow]


class OnJournal(OnAccount):
    effect = "booking"

    def perform(self, subject: Workspace, by: Signature) -> Booking:
        booked = self.book(subject, by)
        latest = journal_page(subject.database, self.account, max(booked.entries, default=0) + 1).rows
        return Booking(booked, [each for each in latest if each.id in booked.entries])

    def book(self, workspace: Workspace, by: Signature) -> entries.Booked:
        raise NotImplementedError

    def essence(self, result: Booking) -> Any:
        return len(result.booked.entries), result.booked.cash


class EnterFlow(OnJournal):
    """Enter a deposit or a withdrawal; or a fee or interest."""

    name, title = "enter-flow", "Enter a flow"

    amount: Name = Field(description="Such as 5000. A withdrawal is negative.")
    kind: Literal["flow", "fee", "interest"] = "flow"
    currency: Name | None = Field(None, description="By default, the account's.")
    as_of: Day | None = Field(None, title="Day", description="By default, the last close.")

    def book(self, workspace: Workspace, by: Signature) -> entries.Booked:
        return entries.enter_flow(
            workspace, self.account, self.amount, by, kind=self.kind, currency=self.currency, as_of=self.as_of
        )


class ImportFills(OnJournal):
    """Import a broker's executed trades, with any deposits, fees and dividends in the same file."""

    name, title = "import-fills", "Import fills"

    file: Upload
    file_options: str = _FILE_OPTIONS

    def book(self, workspace: Workspace, by: Signature) -> entries.Booked:
        with self.file.as_file() as file:
            booked = entries.import_fills(
                workspace, self.account, file, by, file_options=_options(self.file_options)
            )
        if not booked:
            raise InputError("The file has no fills.")
        return booked[0]


class ReverseEntry(OnJournal):
    """Undo an entry of the journal by appending its opposite."""

    name, title = "reverse-entry", "Reverse an entry"

    entry: Number

    def book(self, workspace: Workspace, by: Signature) -> entries.Booked:
        return entries.reverse_entry(workspace, self.account, self.entry, by)


def _options(lines: str) -> dict[str, str]:
    return key_values([line for line in lines.splitlines() if line.strip()])
