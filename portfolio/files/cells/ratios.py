"""New shares for each old one, as people write it: 2, 2:1, 2-for-1 or 1/10."""

import re
from dataclasses import replace
from fractions import Fraction

import numpy as np

from portfolio.files.cells.dates import is_date
from portfolio.files.cells.numbers import is_absent, is_number, read_numbers
from portfolio.files.cells.table import Table, distinct_texts, is_text, text_column
from portfolio.units import Vector

_BETWEEN = re.compile(r"(?i)\s*[:/]\s*|[\s-]*for[\s-]*")
_TIME_OR_DAY = re.compile(r"(?i).*:.*:.*|0\d:\d+|\d+:0\d|.*\d ?[AP]M|\d+[-. ]+[a-z]{3,4}\.?|[a-z]{3}[- ]\d+")
_DATE_SERIALS = range(36_526, 73_051)  # the years 2000 to 2099
_MOST_OTHERS = 30
_MINUTES_A_DAY = 1440


def read_ratios(table: Table, column: int) -> Vector:
    """NaN where absent."""
    texts, codes = distinct_texts(table.columns[column])
    table.refuse_cells(
        np.array([_is_converted(text) for text in texts], dtype=bool)[codes],
        column,
        "seems to be a ratio that a spreadsheet made a time or a date. Write it as 2-for-1 or 1-for-10.",
    )
    pairs = [["", ""] if is_absent(text) else [*_BETWEEN.split(text, 1), "1"][:2] for text in texts]
    table.refuse_cells(
        np.array([any(pair) and not all(map(is_number, pair)) for pair in pairs], dtype=bool)[codes],
        column,
        "is not a ratio. Give the new shares for each old one, such as 2, 2:1, 2-for-1 or 1/10.",
    )
    if not is_text(table.columns[column]):
        return read_numbers(table, [column])[0].values
    halves = [text_column([pair[side] for pair in pairs]).take(codes) for side in (0, 1)]
    # The first other columns stay, since their numbers may show the decimal mark.
    others = slice(_MOST_OTHERS)
    halved = replace(
        table,
        columns=[*halves, *table.columns[others]],
        header=[table.header[column]] * 2 + table.header[others],
    )
    new, old = read_numbers(halved, [0, 1])
    with np.errstate(invalid="ignore", divide="ignore"):
        return new.values / old.values


def _is_converted(text: str) -> bool:
    if re.fullmatch(r"0[.,]\d{6,}", text):
        # A time without its format is a fraction of the day: 2:1 becomes 0.0840278.
        number = float(text.replace(",", "."))
        minutes = round(number * _MINUTES_A_DAY)
        exact = Fraction(minutes, _MINUTES_A_DAY)
        is_simple = exact.numerator == 1 or exact.denominator <= 100
        return abs(number - minutes / _MINUTES_A_DAY) < 6e-7 and not is_simple
    if text.isdecimal():
        return len(text) == 5 and int(text) in _DATE_SERIALS
    return bool(_TIME_OR_DAY.fullmatch(text)) or is_date(text)
