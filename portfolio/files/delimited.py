"""Delimited text into a table."""

import csv
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from portfolio.errors import InputError
from portfolio.files.file_format import FileFormat
from portfolio.files.table import SAMPLE_ROWS, Table
from portfolio.limits import check_columns

_SEPARATORS = "\t;|,"
_PLAIN_CELL = re.compile(r"[^\t;|,]*|[^\t;|,\d]{0,4}\d[\d.,\s']*[^\t;|,\d]{0,4}")
_SPACED_ROW = re.compile(r'"?\d[\d./-]{7,9}"? \S')
_BLOCK_BYTES = 64 << 20


def read_delimited(path: Path, file_format: FileFormat) -> Table:
    text = _decode(path, file_format.encoding)
    declared = re.match(r'"?sep=([\t -~])"?\n', text, re.IGNORECASE)
    if declared:
        text = text[declared.end() - 1 :]
    head = _first_lines(text)
    separator = file_format.separator or (declared and declared[1]) or _find_separator(head)
    if '"' in text:
        text = text.replace(f'{separator} "', f'{separator}"')
        head = _first_lines(text)
    try:
        columns, widths = _parse(text, separator, _usual_width(head, separator), str(path))
    except (pa.ArrowInvalid, csv.Error) as error:
        raise InputError(f"{path} is not a table of delimited text: {error!s:.200}") from None
    table = Table(str(path), file_format, columns, np.arange(len(widths)) + 1, [], [], separator, widths)
    if '"' in text and text.count('"') % 2 and len(widths) < text.count("\n"):
        line = next(number for number, line in enumerate(text.split("\n"), 1) if line.count('"') % 2)
        raise InputError(f"{path}, line {line}: a quotation mark is never closed. Close or remove it.")
    return table


def _decode(path: Path, encoding: str) -> str:
    advice = 'Save it as UTF-8 CSV, or set encoding, such as encoding = "cp1252" or "utf-16".'
    try:
        text = path.read_text(encoding=encoding)
    except UnicodeError:
        raise InputError(f"{path} is not text in the encoding {encoding}. {advice}") from None
    if "\0" in text:
        raise InputError(f"{path} holds bytes that are not text. {advice}")
    if re.match(r"\s*(<[!?]|<html|<table|\[?\s*\{\s*\")", text, re.IGNORECASE):
        raise InputError(f"{path} holds a web page or JSON, as a failed download does. Export it as CSV.")
    return text if text.endswith("\n") else text + "\n"


def _first_lines(text: str) -> list[str]:
    return [line[0] for line, _ in zip(re.finditer(r".+", text), range(SAMPLE_ROWS), strict=False)]


def _split(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split(separator)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=separator != " "))


def _usual_width(lines: list[str], separator: str) -> int:
    widths = Counter(len(_split(line, separator)) for line in lines)
    return max(widths, key=lambda width: (width > 1, widths[width]), default=1)


def _find_separator(lines: list[str]) -> str:
    """The separator that cuts most lines into the same number of plain cells."""
    joined = "".join(lines)
    present = [separator for separator in _SEPARATORS if separator in joined]
    if not present:
        return " " if any(map(_SPACED_ROW.match, lines)) else ","

    def score(separator: str) -> float:
        rows = [_split(line[:100_000], separator) for line in lines]
        width = _usual_width([line[:100_000] for line in lines], separator)
        regular = [row[:20] for row in rows if len(row) == width > 1]
        return sum(sum(bool(_PLAIN_CELL.fullmatch(cell[:80])) for cell in row) / len(row) for row in regular)

    return present[0] if len(present) == 1 else max(present, key=score)


def _parse(text: str, separator: str, width: int, source: str) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """Arrow reads the lines of the usual width; titles, notes and other odd lines are put back in place."""
    check_columns(width, source)
    odd_lines: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd_lines[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    regular = arrow_csv.read_csv(
        pa.BufferReader(text.encode()),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    widths = np.full(len(regular) + len(odd_lines), width)
    if not odd_lines:
        return regular.columns, widths
    odd_rows = [_split(line, separator) for line in odd_lines.values()]
    is_odd = np.zeros(len(widths), dtype=bool)
    is_odd[list(odd_lines)] = True
    widths[is_odd] = [len(row) for row in odd_rows]
    check_columns(widths.max(), source)
    order = np.argsort(np.argsort(is_odd, kind="stable"))
    columns = []
    for position in range(widths.max()):
        chunks = regular[position].chunks if position < width else [pa.repeat("", len(regular))]
        odd_cells = pa.array([row[position] if position < len(row) else "" for row in odd_rows])
        columns.append(pa.chunked_array([*chunks, odd_cells]).take(order))
    return columns, widths
