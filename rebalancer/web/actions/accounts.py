"""Between the targets and the broker: holdings, flows, fills and orders."""

import io
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any, Literal
from urllib.parse import quote

from pydantic import Field

from portfolio.errors import BlockedError, InputError, Remedy
from portfolio.files.order_files import write_orders
from portfolio.service.accounts import entries, holdings, ordering
from portfolio.service.accounts.account_reports import HoldingsReport
from portfolio.service.accounts.order_lists import OrderBatch, OrderList, order_table
from portfolio.service.reading.browsing import JournalRow, journal_page
from portfolio.service.reading.status import note_action
from portfolio.service.workspace import Workspace
from portfolio.signature import Signature
from rebalancer.cli.options import key_values
from rebalancer.web.declarations import Day, Name, Number, SignedAction
from rebalancer.web.uploads import Upload

_AS_OF = Field(None, title="As of", description="By default the file's day, or else the last close.")
_AS_EXPORTED = "A CSV file, a workbook or Flex XML, as the broker exports it."
_ACCEPT_DIFFERENCES = Field(False, title="Accept differences that nothing explains")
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


@dataclass(frozen=True)
class ImportEffect:
    """Holdings that do not reconcile have a `refusal`. Once that is confirmed, the account gets no orders."""

    report: HoldingsReport | None
    refusal: str | None = None


class ImportHoldings(OnAccount):
    """Import a broker's positions and cash, and check them against the account's journal."""

    name, title, effect = "import-holdings", "Import holdings", "holdings"

    file: Upload | None = Field(None, description=_AS_EXPORTED)
    cash: float | None = Field(
        None, ge=-1e15, le=1e15, description="If the file has none. Without a file, it opens a new account."
    )
    as_of: Day | None = _AS_OF
    accept: bool = _ACCEPT_DIFFERENCES
    file_options: str = _FILE_OPTIONS

    def perform(self, subject: Workspace, by: Signature) -> ImportEffect:
        if self.file is None and self.cash is None:
            raise InputError("Choose a file of positions, or give the cash of a new account.")
        terms = self.model_dump(include={"cash", "as_of", "accept"})
        try:
            with self.file.as_file() if self.file else nullcontext() as file:
                options = _options(self.file_options)
                report = holdings.import_holdings(
                    subject, self.account, by, file=file, file_options=options, **terms
                )
        except BlockedError as error:
            if error.advice is None or error.advice.remedy != Remedy.RECONCILE:
                raise
            return ImportEffect(None, str(error))
        return ImportEffect(report)

    def essence(self, result: ImportEffect) -> Any:
        report = result.report
        return result.refusal if report is None else (report.as_of, list(map(str, report.differences)))


class OnAllAccounts(SignedAction):
    slow = True

    def home(self) -> str:
        return "/accounts"


class ImportAllHoldings(OnAllAccounts):
    """Import each account in a broker's file. One that does not reconcile is refused alone."""

    name, title, effect = "import-all-holdings", "Import all holdings", "all_holdings"

    file: Upload = Field(description=_AS_EXPORTED)
    as_of: Day | None = _AS_OF
    accept: bool = _ACCEPT_DIFFERENCES
    file_options: str = _FILE_OPTIONS

    def perform(self, subject: Workspace, by: Signature) -> list[holdings.Imported]:
        with self.file.as_file() as file:
            return holdings.import_all_holdings(
                subject,
                by,
                file,
                file_options=_options(self.file_options),
                as_of=self.as_of,
                accept=self.accept,
            )

    def essence(self, result: list[holdings.Imported]) -> Any:
        return [(each.account, each.day, each.outcome, list(map(str, each.differences))) for each in result]


@dataclass(frozen=True)
class OrderFile:
    """`csv` is the broker's file, once the orders are stored. `refused` says why an account has none."""

    accounts: list[OrderList]
    refused: dict[str, str]
    csv: str


class OnOrders(SignedAction):
    layout: Literal["rebalancer", "ibkr"] = Field(
        "rebalancer", description="The plain file, or a basket for Interactive Brokers."
    )
    cash_only: bool = Field(False, title="Only invest cash, or raise it")
    accept: bool = Field(False, title="Make them although they breach a guard")

    def perform(self, subject: Workspace, by: Signature) -> OrderFile:
        batch = self.make(subject, by)
        for made in batch.accounts:
            what = f"{len(made.orders)} orders of {made.account}"
            note_action(subject.database, "download orders", made.portfolio, what, by)
        write_orders(order_table(batch.accounts), text := io.StringIO(), self.layout)
        return OrderFile(batch.accounts, batch.refused, text.getvalue())

    def make(self, workspace: Workspace, by: Signature) -> OrderBatch:
        raise NotImplementedError

    def before_confirming(self, result: OrderFile) -> OrderFile:
        return replace(result, csv="")

    def file_of(self, result: OrderFile) -> tuple[str, str]:
        whose = [f"{made.account}-{made.as_of}" for made in result.accounts]
        return f"orders-{quote(whose[0], safe='') if len(whose) == 1 else 'all'}.csv", result.csv

    def essence(self, result: OrderFile) -> Any:
        return {
            made.account: (made.replaces, [(each.ticker, each.action, each.shares) for each in made.orders])
            for made in result.accounts
        }


class DownloadOrders(OnOrders, OnAccount):
    """Size the orders that take the account to its targets, and store them in its journal. None is placed."""

    name, title, effect = "download-orders", "Download orders", "orders"

    def make(self, workspace: Workspace, by: Signature) -> OrderBatch:
        terms = self.model_dump(include={"cash_only", "accept"})
        return OrderBatch([ordering.prepare_orders(workspace, self.account, None, by, **terms)])


class DownloadAllOrders(OnOrders, OnAllAccounts):
    """Size and store the orders of every open account, in one file. None is placed."""

    name, title, effect = "download-all-orders", "Download all orders", "orders"

    portfolio: Name | None = Field(None, description="Only the accounts that follow this one.")

    def make(self, workspace: Workspace, by: Signature) -> OrderBatch:
        terms = self.model_dump(include={"cash_only", "accept"})
        return ordering.prepare_all_orders(workspace, self.portfolio, None, by, **terms)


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

    amount: Name = Field(coerce_numbers_to_str=True, description="Such as 5000. A withdrawal is negative.")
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

    file: Upload = Field(description=_AS_EXPORTED)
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
