"""Delimited text, a workbook, a Parquet file or a DataFrame into a table."""

import contextlib
import csv
import io
import lzma
import re
import statistics
import zipfile
import zlib
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from portfolio.errors import InputError
from portfolio.files.cells.archives import ARCHIVES, NOT_DATA, check_unpacked_size, unpack, unpacked_name
from portfolio.files.cells.table import SAMPLE_ROWS, Table, text_column
from portfolio.files.file_format import FileFormat
from portfolio.limits import MAX_FILES, check_columns, check_size
from portfolio.validation import as_path, suggest
from portfolio.wording import in_quotes

Found = TypeVar("Found")

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".pq")
_OTHER_ARCHIVES = (".zst", ".7z", ".rar", ".tar", ".tgz")
_SUFFIXES = (".csv", ".tsv", ".txt", *_WORKBOOKS, *_PARQUET)
_DAMAGE = (
    OSError,
    EOFError,
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    pa.ArrowException,
)

_SEPARATORS = "\t;|,"
_PLAIN_CELL = re.compile(r"[^\t;|,]*|[^\t;|,\d]{0,4}\d[\d.,\s']*[^\t;|,\d]{0,4}")
_SPACED_ROW = re.compile(r'"?\d[\d./-]{7,9}"? \S')
_BLOCK_BYTES = 64 << 20


def open_table(path: Path, file_format: FileFormat | None, locate: Callable[[Table], Found]) -> Found:
    """What `locate` finds in the file; in a workbook, on the only sheet where it finds anything."""
    path, file_format = as_path("path", path), file_format or FileFormat()
    _refuse_keys_of_other_types(path, [path], file_format)
    return _located(path, file_format, locate)


def open_tables(
    path: Path, file_format: FileFormat | None, locate: Callable[[Table], Found]
) -> Iterator[tuple[str, Found]]:
    """The same for a file or each file of a folder, with its name: AAPL for AAPL.csv.gz."""
    path, file_format = as_path("path", path), file_format or FileFormat()
    files = _files_in(path) if path.is_dir() else [path]
    _refuse_keys_of_other_types(path, files, file_format)
    for file in files:
        name = unpacked_name(file)
        has_suffix = name == file or name.suffix.lower() in _SUFFIXES
        yield name.stem if has_suffix else name.name, _located(file, file_format, locate)


def _refuse_keys_of_other_types(path: Path, files: list[Path], file_format: FileFormat) -> None:
    """An archive such as prices.zip may hold any type."""
    suffixes = {unpacked_name(file).suffix.lower() for file in files}
    if suffixes.isdisjoint(_WORKBOOKS) and suffixes.issubset(_SUFFIXES):
        file_format.refuse_if_set(["sheet"], f"{path} has no workbook's sheets")
    if suffixes.issubset((*_WORKBOOKS, *_PARQUET)):
        file_format.refuse_if_set(["encoding", "separator"], f"{path} holds no delimited text")


def _located(path: Path, file_format: FileFormat, locate: Callable[[Table], Found]) -> Found:
    sheets = _load(path, file_format)
    found, errors = {}, []
    for name, table in sheets.items():
        if not table.labels and not any(map(any, table.sample)):
            continue
        try:
            found[name] = locate(table)
        except InputError as error:
            errors.append(str(error))
    if len(found) > 1:
        raise InputError(
            f"{path} has tables on the sheets {in_quotes(list(found))}. Set sheet to one of them."
        )
    if not found:
        raise InputError("\n".join(errors) or f"{path} is empty. Export it again.")
    return found.popitem()[1]


def _files_in(folder: Path) -> list[Path]:
    try:
        entries = sorted(file for file in folder.iterdir() if not NOT_DATA.match(file.name))
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from None
    files = [file for file in entries if unpacked_name(file).suffix.lower() in _SUFFIXES]
    # Beside tables, an archive that does not say what it holds is likely their download or a backup.
    files = files or [file for file in entries if file.suffix.lower() in ARCHIVES]
    if not files:
        raise InputError(f"{folder} holds no CSV, Excel or Parquet file. Check the path.")
    if len(files) > MAX_FILES:
        raise InputError(
            f"{folder} holds {len(files):,} files; the limit is {MAX_FILES:,}. Keep those you need."
        )
    return files


def _load(path: Path, file_format: FileFormat) -> dict[str, Table]:
    suffix = path.suffix.lower()
    try:
        check_size(path.stat().st_size, str(path))
        if not path.is_file():
            raise InputError(f"{path} is not a file. Give the path of a CSV, Excel or Parquet file.")
        if suffix in ARCHIVES:
            suffix, content = unpack(path)
            return _read(io.BytesIO(content), suffix, path, file_format)
        with path.open("rb") as file:
            return _read(file, suffix, path, file_format)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path.") from None
    except _DAMAGE as error:
        raise InputError(
            f"{path} cannot be read ({error!s:.200}). Check that it is whole and that its extension is right."
        ) from None


def _read(file: BinaryIO, suffix: str, path: Path, file_format: FileFormat) -> dict[str, Table]:
    if suffix in (*ARCHIVES, *_OTHER_ARCHIVES):
        raise InputError(f"{path} is packed as {suffix}. Unpack it first.")
    if suffix in _WORKBOOKS:
        return _read_workbook(file, path, file_format)
    read = _read_parquet if suffix in _PARQUET else _read_delimited
    return {"": read(file, path, file_format)}


def _read_workbook(file: BinaryIO, path: Path, file_format: FileFormat) -> dict[str, Table]:
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            check_unpacked_size(archive, str(path))
    file.seek(0)
    workbook = CalamineWorkbook.from_filelike(file)
    names, wanted = workbook.sheet_names, file_format.sheet
    if wanted is not None and wanted not in names:
        raise InputError(f"{path} has no sheet {wanted!r}. {suggest(wanted, names)}")
    decimal = file_format.decimal or "."
    tables = {}
    for name in names if wanted is None else [wanted]:
        rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        columns = [
            text_column([_cell_text(cell, decimal) for cell in column]) for column in zip(*rows, strict=True)
        ]
        source = f"{path}, sheet {name!r}" if len(names) > 1 else str(path)
        tables[name] = Table(source, file_format, columns, np.arange(len(rows)) + 1)
    return tables


def _cell_text(cell: object, decimal: str) -> str:
    if isinstance(cell, float):
        text = str(cell).removesuffix(".0")
        # A fourth decimal keeps the number 1.234 from looking like a thousand and more.
        return (text + "0" if text[-4:-3] == "." else text).replace(".", decimal)
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


def _read_parquet(content: BinaryIO, path: Path, file_format: FileFormat) -> Table:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(content) as file:
        check_columns(file.metadata.num_columns, str(path))
        check_size(8 * file.metadata.num_rows * file.metadata.num_columns, f"{path}, unpacked,")
        return table_of_frame(file.read().to_pandas(), str(path), file_format)


def table_of_frame(frame: pd.DataFrame, source: str, file_format: FileFormat) -> Table:
    """The index, unless it only counts rows, and then the columns."""
    index = frame.index
    levels = (
        [] if isinstance(index, pd.RangeIndex) else list(map(index.get_level_values, range(index.nlevels)))
    )
    index_names = ["" if level.name is None else str(level.name) for level in levels]
    labels = [
        [*index_names, *(str(label).strip() for label in frame.columns.get_level_values(level))]
        for level in range(frame.columns.nlevels)
    ]
    if len(labels) > 1 and levels:
        for row, name in zip(labels, frame.columns.names, strict=True):
            row[0] = name if re.fullmatch("(?i)tickers?|symbols?", str(name)) else row[0]
    # A Series for each of thousands of columns is slow, so numbers of one type are taken as one array.
    is_matrix = set(frame.dtypes) in ({np.dtype(np.float64)}, {np.dtype(np.int64)})
    arrays = frame.to_numpy().T if is_matrix else (column for _, column in frame.items())
    columns = [_typed_column(values, file_format.decimal or ".") for values in (*levels, *arrays)]
    return Table(source, file_format, columns, np.arange(len(frame)) + 1, labels)


def _typed_column(values: pd.Series | pd.Index | np.ndarray, decimal: str) -> pa.ChunkedArray:
    with contextlib.suppress(pa.ArrowException, OverflowError):
        column = pa.chunked_array(pa.array(values, from_pandas=True))
        if pa.types.is_null(column.type):
            return column.cast(pa.string())
        if pa.types.is_dictionary(column.type):
            return column.cast(column.type.value_type)
        if not column.type.num_fields and not isinstance(column.type, pa.BaseExtensionType):
            return column
    # Objects of mixed types are read as they print.
    cells = ["" if pd.isna(cell) is True else _cell_text(cell, decimal) for cell in values]
    return text_column(cells)


def _read_delimited(file: BinaryIO, path: Path, file_format: FileFormat) -> Table:
    text = _decode(file, path, file_format.encoding)
    declared = re.match(r'"?sep=([\t -~])"?\n', text, re.IGNORECASE)
    if declared:
        text = text[declared.end() - 1 :]
    separator = file_format.separator or (declared and declared[1]) or _find_separator(_first_lines(text))
    if '"' in text:
        text = text.replace(f'{separator} "', f'{separator}"')
    try:
        columns, widths = _parse(text, separator, str(path))
    except (pa.ArrowInvalid, csv.Error) as error:
        raise InputError(f"{path} is not a table of delimited text: {error!s:.200}") from None
    table = Table(str(path), file_format, columns, np.arange(len(widths)) + 1, [], [], separator, widths)
    if '"' in text and text.count('"') % 2 and len(widths) < text.count("\n"):
        line = next(number for number, line in enumerate(text.split("\n"), 1) if line.count('"') % 2)
        raise InputError(f"{path}, line {line}: a quotation mark is never closed. Close or remove it.")
    return table


def _decode(file: BinaryIO, path: Path, encoding: str) -> str:
    advice = 'Save it as UTF-8 CSV, or set encoding, such as encoding = "cp1252" or "utf-16".'
    try:
        with io.TextIOWrapper(file, encoding) as reader:
            text = reader.read()
    except UnicodeError:
        raise InputError(f"{path} is not text in the encoding {encoding}. {advice}") from None
    if "\0" in text:
        raise InputError(f"{path} holds bytes that are not text. {advice}")
    if re.match(r"\s*(<[!?]|<html|<table|\[?\s*\{\s*\")", text, re.IGNORECASE):
        raise InputError(f"{path} holds a web page or JSON, as a failed download does. Export it as CSV.")
    return text if text.endswith("\n") else text + "\n"


def _first_lines(text: str) -> list[str]:
    return [line[0] for line in islice(re.finditer(r".+", text), SAMPLE_ROWS)]


def _split(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split(separator)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=separator != " "))


def _usual_width(rows: list[list[str]]) -> int:
    return statistics.mode([len(row) for row in rows if len(row) > 1] or [1])


def _find_separator(lines: list[str]) -> str:
    """The one that cuts most lines into as many plain cells. `csv.Sniffer` misreads real exports."""
    joined = "".join(lines)
    present = [separator for separator in _SEPARATORS if separator in joined]
    if not present:
        return " " if any(map(_SPACED_ROW.match, lines)) else ","

    def score(separator: str) -> float:
        rows = [_split(line[:100_000], separator) for line in lines]
        width = _usual_width(rows)
        regular = [row[:20] for row in rows if len(row) == width > 1]
        return sum(sum(bool(_PLAIN_CELL.fullmatch(cell[:80])) for cell in row) / len(row) for row in regular)

    return present[0] if len(present) == 1 else max(present, key=score)


def _parse(text: str, separator: str, source: str) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """Arrow reads the lines of the usual width; titles, notes and other odd lines are put back in place."""
    from pyarrow import csv as arrow_csv

    width = _usual_width([_split(line, separator) for line in _first_lines(text)])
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
