"""Finding the rows of trades and of cash in a broker's history, and what each one is."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from portfolio.files.cells.table import SAMPLE_ROWS, Table, text_column
from portfolio.files.layouts.brokers import (
    CASH_SECTION,
    CASH_SECTIONS,
    HISTORIES,
    PLAIN_HISTORY,
    HistoryLayout,
    column_of,
)
from portfolio.files.layouts.roles import find_column, is_named, is_total, looks_like_ticker, plain
from portfolio.files.layouts.statements import activity_parts, is_activity_statement
from portfolio.wording import in_quotes

# Each role, with the setting that can name its column and what a message calls it.
_ROLES = {
    "day": ("date_column", "date"),
    "ticker": ("ticker_column", "ticker"),
    "shares": ("shares_column", "number of shares"),
    "price": ("price_column", "price"),
    "amount": ("", "amount"),
    **dict.fromkeys(("currency", "action", "net", "gross", "order_id"), ("", "")),
}
# A header has the roles of trades, or those of cash alone.
_HEADERS = (("ticker", "shares"), ("day", "action", "amount"))
# Interactive Brokers may list a trade at several levels. The first of these that a table has is read.
_LEVELS = ("execution", "detail", "trade", "order", "summary")


@dataclass(frozen=True)
class History:
    """`kinds` has each row's meaning among the layout's actions; "trade" is one whose shares are signed."""

    table: Table
    layout: HistoryLayout
    account: str | None
    kinds: list[str]

    @cached_property
    def columns(self) -> dict[str, int | None]:
        return _columns(self.table, self.layout)

    @cached_property
    def fee_columns(self) -> list[int]:
        names = list(map(plain, self.table.header))
        fees = [column for column, name in enumerate(names) if re.fullmatch(self.layout.fees, name)]
        # "Currency (Transaction fee)" is no fee, but "Currency conversion fee" is.
        units = {f"currency{names[column]}" for column in fees}
        fees = [column for column in fees if names[column] not in units]
        return [column for column in fees if names[column].startswith("total")] or fees

    def required(self, role: str) -> int:
        if (column := self.columns[role]) is None:
            setting, words = _ROLES[role]
            fix = (
                f"Set {setting} to one of {in_quotes(self.table.header)}, or add it."
                if setting
                else "Add it."
            )
            raise self.table.error(f"has no column for the {words}. {fix}")
        return column

    def of_kinds(self, *kinds: str) -> "History":
        rows = [kind in kinds for kind in self.kinds]
        return replace(
            self, table=self.table.take(rows), kinds=[kind for kind in self.kinds if kind in kinds]
        )


def locate_histories(table: Table) -> list[History]:
    rows = table.all_rows()
    if is_activity_statement(rows):
        return [
            _section(_only(table.under(rows[at], at + 1, stop), 1, "data"), account)
            for account, sections in activity_parts(rows)
            for at, stop in sections.items()
            if plain(rows[at][0]) in ("trades", *CASH_SECTIONS)
        ]
    for at, row in enumerate(rows[:SAMPLE_ROWS]):
        found = _columns(replace(table, header=row), _layout_of(row))
        if any(all(found[role] is not None for role in roles) for roles in _HEADERS):
            return [in_layout(table.under(row, at + 1))]
    raise table.error(
        "has no header of trades. Give the columns date, ticker, shares and price, and any of side, fee, "
        "currency, account, isin and id; or set ticker_column and shares_column. "
        "For cash alone, give date, type and amount."
    )


def in_layout(table: Table, account: str | None = None) -> History:
    layout = _layout_of(table.header)
    columns = _columns(table, layout)
    table = table.take([_is_entry(table, row, columns) for row in table.rows()])
    table.refuse_overflow()
    if (detail := find_column(table, "detail")) is not None:
        levels = set(map(plain, table.text(detail)))
        if level := next((each for each in _LEVELS if each in levels), None):
            table = _only(table, detail, level)
    if (action := columns["action"]) is None:
        if (
            columns["day"] is None
            and column_of(table.header, "(market|position|current)val(ue)?") is not None
        ):
            raise table.error("lists positions, not trades. Export the trades instead.")
        return History(table, layout, account, ["trade"] * len(table.lines))
    cells, meanings = table.text(action), {}
    for cell in dict.fromkeys(cells):
        fitting = [kind for words, kind in layout.actions.items() if re.fullmatch(words, plain(cell))]
        if not fitting:
            known = "buy nor sell, nor a deposit, withdrawal, dividend, interest or fee"
            raise table.cell_error(cells.index(cell), action, f"is neither {known}. Correct or remove it.")
        meanings[cell] = fitting[0] or ""
    return History(table, layout, account, [meanings[cell] for cell in cells])


def _section(table: Table, account: str | None) -> History:
    kind = CASH_SECTIONS.get(plain(table.header[0]))
    if kind is None:
        return in_layout(table, account)
    # A total stands where a row has its currency, or its kind of fee.
    table = table.take([not plain(cell).startswith(("total", "notes")) for cell in table.text(2)])
    if (column := column_of(table.header, "description")) is not None:
        # The payer comes first, as in "AAA(US0000000011) Cash Dividend".
        payers = [re.match(r"(.+?) ?\(([A-Z0-9]{9,12})\)", cell) for cell in table.text(column)]
        added = [text_column([each[at] if each else "" for each in payers]) for at in (1, 2)]
        table = replace(table, header=["Symbol", "ISIN", *table.header], columns=[*added, *table.columns])
    return History(table, CASH_SECTION, account, [kind] * len(table.lines))


def _layout_of(header: list[str]) -> HistoryLayout:
    return next((each for each in HISTORIES if column_of(header, each.known_by) is not None), PLAIN_HISTORY)


def _columns(table: Table, layout: HistoryLayout) -> dict[str, int | None]:
    columns = {}
    for role, (setting, _) in _ROLES.items():
        wanted = getattr(table.file_format, setting, None)
        named = (column for column, name in enumerate(table.header) if is_named(name, wanted))
        columns[role] = next(named, None) if wanted else column_of(table.header, *getattr(layout, role))
    return columns


def _only(table: Table, column: int, word: str) -> Table:
    return table.take([plain(cell) == word for cell in table.text(column)])


def _is_entry(table: Table, row: list[str], columns: dict[str, int | None]) -> bool:
    """Not an empty line, a note, a total or the header again."""
    filled = [cell for cell in row if cell]
    if len(filled) < 2 or row == table.header:
        return False
    label = filled[0]
    is_ticker = columns["ticker"] is not None and row[columns["ticker"]] == label and looks_like_ticker(label)
    return not is_total(label) or (is_ticker and label != "TOTAL")
