"""Which of one ticker's columns is the price, the volume or the signal, and what is read along with it."""

import re
from dataclasses import dataclass, replace

import pyarrow.compute as pc

from portfolio.files.levels import FIELDS
from portfolio.files.names import find_column, fits, missing_column, plain, rank
from portfolio.files.numbers import holds_words
from portfolio.files.table import Table, as_text


@dataclass(frozen=True)
class Subject:
    """What is read: the roles that can give it, best first, and the roles read along with it."""

    setting: str
    roles: tuple[str, ...]
    companions: tuple[str, ...] = ()
    scales: str = ""


PRICES = Subject(
    "price_column", ("adjusted", "close"), ("volume", "splits", "factor", "dividends", "currency")
)
VOLUMES = Subject("volume_column", ("volume",), scales="KkMB")
SIGNALS = Subject("signal_column", ("signal",), scales="%")


def find_roles(table: Table, fields: dict[int, str], subject: Subject) -> dict[str, int]:
    """The columns of one ticker by role."""
    columns, names = list(fields), list(fields.values())
    best, *lesser = subject.roles
    found = {best: find_column(table, best, subject.setting, names)}
    is_chosen = getattr(table.file_format, subject.setting) is not None
    for role in lesser:
        if found[best] is None or fits(names[found[best] or 0], best):
            found[role] = find_column(table, role, subject.setting if found[best] is None else "", names)
    if subject is PRICES and found[best] is None and any(map(_may_be_adjusted, names)):
        raise missing_column(replace(table, header=names), subject.setting)
    if all(position is None for position in found.values()):
        numeric = [at for at, column in enumerate(columns) if names[at] and not holds_words(table, column)]
        if len(numeric) != 1 or (subject is not SIGNALS and fits(names[numeric[0]], *FIELDS)):
            raise missing_column(replace(table, header=names), subject.setting)
        found[best] = numeric[0]
    for role in subject.companions:
        if role == "dividends":
            found[role] = _dividends_to_add(table, fields)
        elif role != "factor" or not is_chosen:
            found[role] = find_column(table, role, "volume_column" if role == "volume" else "", names)
    return {role: columns[position] for role, position in found.items() if position is not None}


def _dividends_to_add(table: Table, fields: dict[int, str]) -> int | None:
    """The position among `fields` of dividends that the closes leave out."""
    names, wanted = list(fields.values()), table.file_format.add_dividends
    position = find_column(table, "dividends", names=names)
    if position is None or wanted is False or any(fits(n, "adjusted") or _may_be_adjusted(n) for n in names):
        return None
    if wanted or rank(names[position], "dividends") == 0 or any(rank(n, "close") == 0 for n in names):
        return position
    # yfinance leaves out Adj Close exactly when it has adjusted Close.
    is_yfinance = {"dividends", "stocksplits"} <= set(map(plain, names))
    if is_yfinance or not has_cell_like(table, list(fields)[position], "[1-9]"):
        return None
    raise table.error(
        f"has {names[position]!r} but no adjusted close, so the closes may or may not allow for dividends. "
        "Set add_dividends = true if they are the prices as traded, or false if they are adjusted."
    )


def _may_be_adjusted(name: str) -> bool:
    return bool(re.search("(?<!un)adj", plain(name)) and re.search("clos|price", plain(name)))


def has_cell_like(table: Table, column: int, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(as_text(table.columns[column]), pattern)).as_py())
