"""Numbers as people write them: either decimal mark, thousands, currency signs, brackets and percent."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from portfolio.files.cells.table import Table, as_text, is_text, try_cast
from portfolio.files.currencies import CURRENCY
from portfolio.units import Vector

_ABSENT = r"(?i)|null|none|nan|nat|n\.?[/ ]?[ad]\.?|<na>|#.*|[-–—]+|\.|\\n|missing"
_SPELLING = (
    rf"^(?P<before>[-+( ]*)(?P<prefix>{CURRENCY})?(?P<sign>[-+( ]*)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>[eE][-+]?\d+)?"
    rf" ?(?P<scale>[%KkMB])? ?\)? ?(?P<suffix>{CURRENCY})?(?P<after>[-) ]*)$"
)
_NUMBER = re.compile(_SPELLING)
_BLANKS = pa.array(["", "null", "NA"])
_SCALES = {"": 1.0, "%": 0.01, "K": 1e3, "k": 1e3, "M": 1e6, "B": 1e9}
# For each decimal mark, what may stand between groups of digits: thousands, or India's lakhs.
_GROUPING = {".": ",' ", ",": ".' "}
_DIGITS = {
    decimal: rf"^(\d*|[1-9]\d{{0,2}}([{gaps}]\d{{2,3}})*[{gaps}]\d{{3}})([{decimal}]\d*)?$"
    for decimal, gaps in _GROUPING.items()
}


@dataclass(frozen=True)
class Numbers:
    """A column's values, NaN where absent, and the currency written beside each, if any is.

    digits: the cells without their spelling, as Arrow reads them.
    """

    values: Vector
    currencies: pa.ChunkedArray | None = None
    digits: pa.ChunkedArray | None = None

    def exact(self) -> list[Decimal]:
        """With every digit that the file wrote, and NaN where absent. Not for columns with `scales`."""
        cells = [""] * len(self.values) if self.digits is None else as_text(self.digits).to_pylist()
        signs = np.where(self.values < 0, -1, 1).tolist()
        return [Decimal(cell or "NaN").copy_sign(sign) for cell, sign in zip(cells, signs, strict=True)]


def is_absent(text: str) -> bool:
    return bool(re.fullmatch(_ABSENT, text))


def is_number(text: str) -> bool:
    return bool(_NUMBER.match(text.replace("−", "-").replace("\xa0", " ").replace("\u202f", " ")))


def holds_words(table: Table, column: int) -> bool:
    """Whether a column begins with text and no number."""
    if not is_text(table.columns[column]):
        return False
    cells = table.sample[column]
    return not any(map(is_number, cells)) and not all(is_absent(cell) or cell == "inf" for cell in cells)


def read_numbers(table: Table, columns: Sequence[int], *, scales: str = "") -> list[Numbers]:
    """Read columns that share a decimal mark. `scales` are the endings allowed, of "%KkMB"."""
    texts = [column for column in columns if is_text(table.columns[column])]
    decimal = table.file_format.decimal or (_decimal_mark(table, texts) if texts else ".")
    numbers = []
    for column in columns:
        read = _read_plain(table, column, decimal) or _read_spelled(table, column, decimal, scales)
        table.refuse_cells(
            np.isinf(read.values), column, "is not a finite number. Correct it or leave it empty."
        )
        numbers.append(read)
    return numbers


def _first_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of the first number that can be read in only one way."""
    for cell in cells:
        if ("." in cell or "," in cell) and (match := _NUMBER.match(" ".join(cell.split()))):
            marks = [decimal for decimal in ".," if re.match(_DIGITS[decimal], match["digits"])]
            if len(marks) == 1:
                return marks[0]
            if marks and match["exponent"]:
                return "." if "." in cell else ","
            if marks and match["prefix"] in ("$", "£"):
                return "."
    return None


def _decimal_mark(table: Table, columns: Sequence[int]) -> str:
    if decimal := _first_mark(cell for column in columns for cell in table.sample[column]):
        return decimal
    doubtful = None
    for column in columns:
        cells = table.columns[column]
        marked = pc.or_(pc.match_substring(cells, "."), pc.match_substring(cells, ","))
        if pc.any(marked).as_py():
            written = as_text(pc.unique(cells.filter(marked))).to_pylist()
            if decimal := _first_mark(written):
                return decimal
            if doubtful is None and (cell := next(filter(is_number, written), None)):
                doubtful = (table.text(column).index(cell), column, cell)
    if doubtful is None:
        return "."
    others = (cells for cells, column in zip(table.sample, table.columns, strict=True) if is_text(column))
    if decimal := _first_mark(cell for cells in others for cell in cells):
        return decimal
    row, column, cell = doubtful
    if "," not in cell and table.separator in (",", " ", None):
        return "."
    raise table.cell_error(
        row, column, 'could have a decimal mark or a thousands separator. Set decimal = "." or decimal = ",".'
    )


def _read_plain(table: Table, column: int, decimal: str) -> Numbers | None:
    """The quick way, for a column with nothing but bare numbers and empty cells."""
    cells = table.columns[column]
    if pa.types.is_boolean(cells.type):
        return None
    if is_text(cells):
        cells = pc.ascii_trim_whitespace(cells)
        if decimal == ",":
            if pc.any(pc.match_substring(cells, ".")).as_py():
                return None
            cells = pc.replace_substring(cells, ",", ".")
        blank = pc.is_in(cells, _BLANKS)
        cells = pc.if_else(blank, None, cells) if pc.any(blank).as_py() else cells
    values = try_cast(cells, pa.float64())
    return None if values is None else Numbers(values, None, cells)


def _read_spelled(table: Table, column: int, decimal: str, scales: str) -> Numbers:
    cells = as_text(table.columns[column])
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = pc.replace_substring(
            pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-"), "’", "'"
        )
    part = partial(pc.struct_field, pc.extract_regex(cells, _SPELLING))
    scale = pc.index_in(part("scale"), pa.array(["", *scales]))
    valid = pc.and_(pc.match_substring_regex(part("digits"), _DIGITS[decimal]), pc.is_valid(scale))
    wrong = pc.invert(pc.or_(valid.fill_null(False), pc.match_substring_regex(cells, f"^(?:{_ABSENT})$")))
    if (row := pc.index(wrong, True).as_py()) >= 0:
        raise table.cell_error(row, column, _fault(cells[row].as_py(), decimal, scales))
    digits = part("digits")
    for separator in _GROUPING[decimal]:
        digits = pc.replace_substring(digits, separator, "")
    bare = pc.binary_join_element_wise(pc.replace_substring(digits, ",", "."), part("exponent"), "")
    factors = pa.array([_SCALES[ending] for ending in ["", *scales]]).take(scale)
    values = pc.multiply(bare.cast(pa.float64()), factors)
    signs = pc.binary_join_element_wise(part("before"), part("sign"), part("after"), "")
    values = pc.if_else(pc.match_substring_regex(signs, "[-(]"), pc.negate(values), values)
    currencies = pc.if_else(pc.equal(part("suffix"), ""), part("prefix"), part("suffix")).fill_null("")
    has_currencies = pc.any(pc.not_equal(currencies, "")).as_py()
    return Numbers(values.to_numpy(), currencies if has_currencies else None, bare)


def _fault(cell: str, decimal: str, scales: str) -> str:
    match = _NUMBER.match(cell)
    if match and match["scale"] == "%" and "%" not in scales:
        return "is a percentage. Give prices and amounts, not returns or weights, or name another column."
    if match and not re.match(_DIGITS[decimal], match["digits"]):
        return f"is not a number with the decimal mark {decimal!r}. Correct it, or set decimal."
    return "is not a number. Correct it or leave it empty."
