"""A CSV file, workbook, Parquet file or DataFrame into a table."""

import contextlib
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from portfolio.errors import InputError
from portfolio.files.delimited import read_delimited
from portfolio.files.file_format import FileFormat
from portfolio.files.table import Table, listing
from portfolio.limits import check_columns, check_size
from portfolio.validation import suggest

Found = TypeVar("Found")

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".pq")
_ARCHIVES = (".zip", ".gz", ".bz2", ".xz", ".zst", ".7z")
SUFFIXES = (".csv", ".tsv", ".txt", *_WORKBOOKS, *_PARQUET)


def open_table(path: Path, file_format: FileFormat | None, locate: Callable[[Table], Found]) -> Found:
    """What `locate` finds in the file; in a workbook, on the only sheet where it finds anything."""
    sheets = _load(Path(path), file_format or FileFormat())
    found, errors = {}, []
    for name, table in sheets.items():
        if not any(map(any, table.sample)) and not table.labels:
            continue
        try:
            found[name] = locate(table)
        except InputError as error:
            errors.append(str(error))
    if len(found) > 1:
        raise InputError(f"{path} has tables on the sheets {listing(list(found))}. Set sheet to one of them.")
    if not found:
        raise InputError("\n".join(errors) or f"{path} is empty. Export it again.")
    return found.popitem()[1]


def _load(path: Path, file_format: FileFormat) -> dict[str, Table]:
    suffix = path.suffix.lower()
    try:
        check_size(path.stat().st_size, str(path))
        if not path.is_file():
            raise InputError(f"{path} is not a file. Give the path of a CSV, Excel or Parquet file.")
        if suffix in _ARCHIVES:
            raise InputError(f"{path} is compressed. Unpack it first.")
        if suffix in _WORKBOOKS:
            return _read_workbook(path, file_format)
        read = _read_parquet if suffix in _PARQUET else read_delimited
        return {"": read(path, file_format)}
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path.") from None
    except (OSError, CalamineError, zipfile.BadZipFile, pa.ArrowException) as error:
        raise InputError(
            f"{path} cannot be read ({error!s:.200}). Check that it is whole and that its extension is right."
        ) from None


def _read_workbook(path: Path, file_format: FileFormat) -> dict[str, Table]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_size(sum(member.file_size for member in archive.infolist()), f"{path}, unpacked,")
    with path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    names, wanted = workbook.sheet_names, file_format.sheet
    if wanted is not None and wanted not in names:
        raise InputError(f"{path} has no sheet {wanted!r}. {suggest(wanted, names)}")
    decimal = file_format.decimal or "."
    tables = {}
    for name in names if wanted is None else [wanted]:
        rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        columns = [
            pa.chunked_array([[_cell_text(cell, decimal) for cell in column]], pa.string())
            for column in zip(*rows, strict=True)
        ]
        source = f"{path}, sheet {name!r}" if len(names) > 1 else str(path)
        tables[name] = Table(source, file_format, columns, np.arange(len(rows)) + 1)
    return tables


def _cell_text(cell: object, decimal: str = ".") -> str:
    if isinstance(cell, float):
        text = str(cell).removesuffix(".0")
        # A fourth decimal keeps the number 1.234 from looking like a thousand and more.
        return (text + "0" if text[-4:-3] == "." else text).replace(".", decimal)
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


def _read_parquet(path: Path, file_format: FileFormat) -> Table:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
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
    series = [*levels, *(column for _, column in frame.items())]
    columns = [_typed_column(values, file_format.decimal or ".") for values in series]
    return Table(source, file_format, columns, np.arange(len(frame)) + 1, labels)


def _typed_column(values: pd.Series | pd.Index, decimal: str) -> pa.ChunkedArray:
    with contextlib.suppress(pa.ArrowException, OverflowError):
        column = pa.chunked_array(pa.array(values, from_pandas=True))
        if pa.types.is_dictionary(column.type):
            return column.cast(column.type.value_type)
        if not column.type.num_fields and not isinstance(column.type, pa.BaseExtensionType):
            return column
    # Objects of mixed types are read as they print.
    cells = ["" if pd.isna(cell) is True else _cell_text(cell, decimal) for cell in values]
    return pa.chunked_array([cells], pa.string())
