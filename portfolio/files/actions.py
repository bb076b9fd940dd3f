"""Corporate actions from a table of one row an action."""

import math
import re
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from portfolio.errors import InputError
from portfolio.files.cells.dates import read_days
from portfolio.files.cells.loading import open_table, table_of_frame
from portfolio.files.cells.numbers import is_absent, is_number, read_numbers
from portfolio.files.cells.ratios import read_ratios
from portfolio.files.cells.table import SAMPLE_ROWS, Table
from portfolio.files.corporate_action import ActionKind, CorporateAction
from portfolio.files.currencies import currency_in_name, whole_unit
from portfolio.files.file_format import FileFormat
from portfolio.files.layouts.roles import (
    find_column,
    fits,
    is_total,
    looks_like_ticker,
    plain,
    require_column,
)
from portfolio.units import Vector
from portfolio.validation import suggest
from portfolio.wording import in_quotes

_REVERSE_SPLIT = "reverse(stock|share)?split|(stock|share)?consolidation"
_FORWARD_SPLIT = "forward(stock|share)?split|subdivision"
_SPELLINGS = {
    ActionKind.SPLIT: f"(stock|share)?split|{_REVERSE_SPLIT}|{_FORWARD_SPLIT}",
    ActionKind.SPIN_OFF: "sp[iu]n(off|out)|demerger",
    ActionKind.RENAME: "renam(ed?|ing)|(name|ticker|symbol)change|changeof(name|ticker|symbol)",
    ActionKind.MERGER: "(cash|stock|share|and)*(merge[rd]?|acquisition)|acquired|takeover|buyout",
    ActionKind.WRITE_OFF: "writ(e|ten)off|worthless|bankrupt(cy)?",
}
_NEEDED = "Give the columns ticker, date and action, and any of ratio, cash and into."


def read_actions(path: Path, file_format: FileFormat | None = None) -> tuple[CorporateAction, ...]:
    """Splits, spin-offs, renames, mergers and write-offs, by day and then in the file's order."""
    return _actions(open_table(path, file_format, _locate))


def actions_from_frame(frame: pd.DataFrame) -> tuple[CorporateAction, ...]:
    """The same from a frame with the file's columns."""
    return _actions(_locate(table_of_frame(frame, "actions", FileFormat()))) if len(frame) else ()


def _locate(table: Table) -> Table:
    """The rows under the header, but for titles, notes and totals."""
    rows = table.all_rows()
    top = rows[:SAMPLE_ROWS]
    headers = [at for at, row in enumerate(top) if any(fits(name, "action") for name in row)]
    if not headers:
        fullest = max(top, key=lambda row: sum(map(bool, row)))
        raise table.error(f"has no column of actions under {in_quotes(fullest)}. {_NEEDED}")
    at = max(
        headers, key=lambda at: sum(fits(name, "action", "ticker", "date", "ex_date") for name in top[at])
    )
    is_entry = [row != rows[at] and _is_entry(row) for row in rows[at + 1 :]]
    body = table.under(rows[at], at + 1).take(is_entry)
    body.refuse_overflow()
    return body


def _is_entry(row: list[str]) -> bool:
    filled = [cell for cell in row if cell]
    if not filled or filled[0].startswith("#"):
        return False
    if any(map(_kind, filled)):
        return True
    if len(filled) == 1:
        # A row that has other separators than the rest is one cell too.
        return looks_like_ticker(filled[0]) or any(map(_kind, re.split(r"[,;\t|]", filled[0])))
    is_note = len(filled[0].split()) > 3 or (len(filled) == 2 and not looks_like_ticker(filled[0]))
    return not (is_note or is_total(filled[0]))


def _kind(text: str) -> ActionKind | None:
    return next((kind for kind, pattern in _SPELLINGS.items() if re.fullmatch(pattern, plain(text))), None)


def _actions(table: Table) -> tuple[CorporateAction, ...]:
    ticker_column = find_column(table, "old_ticker", "ticker_column")
    if ticker_column is None:
        ticker_column = require_column(table, "ticker", "ticker_column")
    date_column = find_column(table, "ex_date", "date_column")
    if date_column is None:
        date_column = require_column(table, "date", "date_column")
    if not len(table.lines):
        return ()
    action_column = find_column(table, "action")
    assert action_column is not None
    ratio_column, cash_column, into_column = (find_column(table, role) for role in ("ratio", "cash", "into"))
    for column in (each for each in (ratio_column, cash_column, into_column) if each is not None):
        # A term that is lost would turn a merger into another one that looks complete.
        is_error = np.array([cell[:1] == "#" and cell != "#N/A" for cell in table.text(column)])
        table.refuse_cells(is_error, column, "is a spreadsheet's error. Correct it or leave it empty.")
    absent = np.full(len(table.lines), np.nan)
    rows = zip(
        table.text(ticker_column),
        read_days(table, date_column),
        table.text(action_column),
        (absent if ratio_column is None else read_ratios(table, ratio_column)).tolist(),
        (absent if cash_column is None else _cash(table, cash_column)).tolist(),
        [""] * len(absent) if into_column is None else table.text(into_column),
        strict=True,
    )
    adjusted_column = find_column(table, "is_adjusted")
    adjusted = None if adjusted_column is None else table.text(adjusted_column)
    known = (ticker_column, date_column, action_column, ratio_column, cash_column, into_column)
    seen: dict[tuple[object, ...], tuple[CorporateAction, int]] = {}
    for row, cells in enumerate(rows):
        try:
            action = _action(*cells)
            if adjusted and not is_absent(adjusted[row]):
                action = replace(action, adjusted=_yes_or_no(adjusted[row]))
        except InputError as error:
            raise table.error(str(error), row) from None
        if action.kind is ActionKind.MERGER and not (action.cash or action.ratio):
            _refuse_unread_terms(table, row, known)
        spun_off = action.into if action.kind is ActionKind.SPIN_OFF else None
        earlier, line = seen.setdefault(
            (action.ticker, action.day, action.kind, spun_off), (action, table.lines[row])
        )
        if earlier != action:
            raise table.error(
                f"{action.ticker} has a {action.kind.replace('_', '-')} on {action.day} with other terms on "
                f"{'line' if table.separator else 'row'} {line}. Keep one.",
                row,
            )
    return tuple(sorted((action for action, _ in seen.values()), key=lambda action: action.day))


def _yes_or_no(cell: str) -> bool:
    if plain(cell) not in ("yes", "true", "1", "no", "false", "0"):
        raise InputError(f"{cell!r:.60} under adjusted is neither yes nor no.")
    return plain(cell) in ("yes", "true", "1")


def _cash(table: Table, column: int) -> Vector:
    """In whole units, as prices are."""
    cash = read_numbers(table, [column])[0]
    written = cash.currencies.to_pylist() if cash.currencies else [""] * len(table.lines)
    named = currency_in_name(table.header[column]) or ""
    return cash.values / np.array([whole_unit(unit or named)[1] for unit in written])


def _action(ticker: str, day: date, name: str, ratio: float, cash: float, into: str) -> CorporateAction:
    if not ticker:
        raise InputError("has no ticker. Fill it in, or remove the row.")
    kind = _kind(name)
    if kind is None:
        raise InputError(f"{name!r:.60} is not a corporate action. {suggest(name, map(str, ActionKind))}")
    # NA is a ticker too, but only where one is called for.
    needs_ticker = kind is ActionKind.RENAME or (kind is not ActionKind.SPLIT and ratio > 0)
    has_into = not is_absent(into) or (needs_ticker and looks_like_ticker(into))
    # Sheets fill the terms that do not apply with 0. A merger for nothing, though, is left to be refused.
    if kind is not ActionKind.MERGER or ratio > 0 or cash > 0:
        ratio, cash = ratio or math.nan, cash or math.nan
    if kind is ActionKind.RENAME and ratio == 1:
        ratio = math.nan
    action = CorporateAction(
        ticker,
        day,
        kind,
        None if math.isnan(ratio) else ratio,
        None if math.isnan(cash) else cash,
        into if has_into else None,
    )
    if kind is ActionKind.SPLIT and ratio == 1:
        raise InputError("a split of 1 for 1 changes nothing. Give the new shares for each old one.")
    # Announcements put either number first, so the word settles the direction.
    if re.fullmatch(_REVERSE_SPLIT if ratio > 1 else _FORWARD_SPLIT, plain(name)):
        return replace(action, ratio=1 / ratio)
    return action


def _refuse_unread_terms(table: Table, row: int, known: tuple[int | None, ...]) -> None:
    """A merger without terms pays the last close, which must not stand in for terms under another name."""
    for column, cell in enumerate(table.row(row)):
        is_label = not table.header[column] or fits(table.header[column], "ticker", "date")
        if column not in known and is_number(cell) and not is_label:
            raise table.cell_error(
                row, column, "may be the merger's terms. Name the column cash or ratio, or remove it."
            )
