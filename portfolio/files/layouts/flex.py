"""Interactive Brokers' Flex XML as tables: an element is a row, and its attributes are the cells.

The library ibflex refuses a whole file for one code or section that it does not know, and takes a day
for a month where the day comes first. As tables, these files get the checks of all others.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from xml.parsers import expat

import numpy as np

from portfolio.errors import InputError
from portfolio.files.cells.dates import read_stamps
from portfolio.files.cells.table import Table, text_column
from portfolio.files.file_format import FileFormat
from portfolio.files.layouts.statements import CashCell, Statement
from portfolio.validation import as_path

MAX_XML_BYTES = 250_000_000
_MAX_ELEMENTS = 2_000_000
_MAX_DEPTH = 10
_BLOCK_BYTES = 1 << 20

_TRADE = (
    "accountId symbol isin currency assetCategory multiplier tradeDate dateTime quantity tradePrice price "
    "proceeds ibCommission ibCommissionCurrency commission commissionCurrency taxes tax tradeID "
    "transactionID ibExecID execID orderReference levelOfDetail"
)
# The elements and attributes that are read. All others are passed over.
_ATTRIBUTES = {
    "AccountInformation": "currency",
    "OpenPosition": "accountId symbol isin description currency position markPrice positionValue side "
    "levelOfDetail openDateTime conid",
    "CashReportCurrency": "accountId currency endingCash",
    "Trade": _TRADE,
    "TradeConfirm": _TRADE,
    "CashTransaction": "accountId symbol isin currency type amount dateTime settleDate reportDate "
    "transactionID levelOfDetail",
}
_KEPT = {element: names.split() for element, names in _ATTRIBUTES.items()}

# A row is its line in the file, and its attributes.
_Row = tuple[int, dict[str, str]]


@dataclass
class _Statement:
    heading: _Row
    rows: defaultdict[str, list[_Row]] = field(default_factory=lambda: defaultdict(list))
    sections: set[str] = field(default_factory=set)

    @property
    def account(self) -> str | None:
        return self.heading[1].get("accountId") or None


def is_xml(path: Path) -> bool:
    """A file that cannot be opened is left to the reader of tables, which says why."""
    path = as_path("path", path)
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return path.suffix.lower() == ".xml" or bool(re.search(rb"<Flex\w+Response", file.read(1000)))
    except OSError:
        return False


def flex_positions(path: Path, file_format: FileFormat) -> list[Statement]:
    """Of a report that is broken out by day, each account's last day."""
    statements = _parse(path)
    if not any("OpenPositions" in each.sections for each in statements):
        raise InputError(f"{path} has no Open Positions. Add that section and Cash Report to the Flex query.")
    latest: dict[str | None, tuple[date | None, _Statement]] = {}
    for day, each in zip(_last_days(path, file_format, statements), statements, strict=True):
        if each.account in latest and latest[each.account][0] == day:
            raise InputError(f"{path} has two statements of {each.account} for one day. Export one.")
        if each.account not in latest or (day or date.min) > (latest[each.account][0] or date.min):
            latest[each.account] = day, each
    found = []
    for account, (day, each) in latest.items():
        tables = [_table(path, file_format, rows) for rows in [each.rows["OpenPosition"]] if rows]
        for table in tables:
            if missing := {"position"} - set(table.header) or {"symbol"} - set(table.header):
                raise table.error(f"Open Positions lack the field {missing.pop()}. Add it to the Flex query.")
        found.append(Statement(tables, _cash(path, file_format, each), account, day))
    return found


def flex_history(path: Path, file_format: FileFormat) -> list[Table]:
    """A table of trades and one of cash transactions, for all accounts together."""
    statements = _parse(path)
    if not any({"Trades", "TradeConfirms", "CashTransactions"} & each.sections for each in statements):
        raise InputError(f"{path} has no Trades. Add that section to the Flex query.")
    tables = []
    for element in ("Trade", "TradeConfirm", "CashTransaction"):
        rows = [
            (line, {"flexSection": element, "accountId": each.account or ""} | cells)
            for each in statements
            for line, cells in each.rows[element]
        ]
        tables += [_table(path, file_format, rows)] if rows else []
    return tables


def _last_days(path: Path, file_format: FileFormat, statements: list[_Statement]) -> list[date | None]:
    rows = [(each.heading[0], {"toDate": each.heading[1].get("toDate", "")}) for each in statements]
    days: list[date | None] = read_stamps(_table(path, file_format, rows), 0).astype("datetime64[D]").tolist()
    return days


def _cash(path: Path, file_format: FileFormat, statement: _Statement) -> list[CashCell]:
    """The summary is the sum of the currencies, in the base one."""
    rows = statement.rows["CashReportCurrency"]
    parts = [row for row in rows if row[1].get("currency") != "BASE_SUMMARY"]
    base = next((cells.get("currency", "") for _, cells in statement.rows["AccountInformation"]), "")
    return [
        CashCell(
            _table(path, file_format, [(line, {"endingCash": cells.get("endingCash", "")})]),
            0,
            cells.get("currency", "") if parts else base,
        )
        for line, cells in parts or rows[-1:]
    ]


def _table(path: Path, file_format: FileFormat, rows: list[_Row]) -> Table:
    header = list(dict.fromkeys(name for _, cells in rows for name in cells))
    columns = [text_column([cells.get(name, "") for _, cells in rows]) for name in header]
    settings = FileFormat(decimal=".", day_first=file_format.day_first, date_format=file_format.date_format)
    return Table(str(path), settings, columns, np.array([line for line, _ in rows]), [], header, " ")


def _parse(path: Path) -> list[_Statement]:
    path = as_path("path", path)
    reader = _Reader(path)
    try:
        if (size := path.stat().st_size) > MAX_XML_BYTES:
            raise reader.refusal(f"holds {size / 1e6:,.0f} MB, and the limit is {MAX_XML_BYTES / 1e6:.0f}")
        with path.open("rb") as file:
            while block := file.read(_BLOCK_BYTES):
                reader.parser.Parse(block)
                if file.tell() - reader.last_element_at > 2 * _BLOCK_BYTES:
                    raise reader.refusal("has an element that is far too long")
        reader.parser.Parse(b"", True)
    except InputError:
        raise
    except (expat.ExpatError, OSError, ValueError, LookupError) as error:
        raise InputError(f"{path} is not whole XML ({error!s:.200}). Download it again.") from None
    if not reader.statements:
        raise InputError(f"{path} holds no Flex statement. Download it again.")
    return reader.statements


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path, self.parser = path, expat.ParserCreate()
        self.statements: list[_Statement] = []
        self.depth = self.count = self.last_element_at = 0
        self.parser.StartElementHandler, self.parser.EndElementHandler = self.start, self.end
        self.parser.StartDoctypeDeclHandler = self.doctype

    def refusal(self, problem: str) -> InputError:
        return InputError(
            f"{self.path} {problem}. Give a Flex statement as it was downloaded, or a shorter one."
        )

    def doctype(self, *_: object) -> None:
        """Entities can only be declared there, and they can fill the memory or read other files."""
        raise self.refusal("declares a document type, which Flex statements never do")

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self.depth, self.count = self.depth + 1, self.count + 1
        self.last_element_at = self.parser.CurrentByteIndex
        if self.depth > _MAX_DEPTH or self.count > _MAX_ELEMENTS:
            raise self.refusal("has too many elements, or nests them too deeply")
        if self.depth == 1 and name != "FlexQueryResponse":
            is_answer = name == "FlexStatementResponse"
            raise self.refusal("is a message of the Flex service" if is_answer else "is not Flex XML")
        if name == "FlexStatement":
            self.statements.append(_Statement((self.parser.CurrentLineNumber, attributes)))
        elif self.statements and name in _KEPT:
            cells = {key: attributes[key] for key in _KEPT[name] if key in attributes}
            self.statements[-1].rows[name].append((self.parser.CurrentLineNumber, cells))
        elif self.statements and self.depth == 4:
            self.statements[-1].sections.add(name)

    def end(self, _: str) -> None:
        self.depth -= 1
