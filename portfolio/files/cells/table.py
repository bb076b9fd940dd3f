"""The cells of a file, whatever its type, with the line that each row came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, islice
from operator import attrgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from portfolio.errors import InputError
from portfolio.files.file_format import FileFormat
from portfolio.units import Indices, Mask

SAMPLE_ROWS = 60


def is_text(column: pa.ChunkedArray) -> bool:
    return pa.types.is_string(column.type) or pa.types.is_large_string(column.type)


def text_column(cells: Sequence[str]) -> pa.ChunkedArray:
    return pa.chunked_array([cells], pa.string())


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cells as trimmed text; an absent value is the empty string."""
    text = pc.utf8_trim_whitespace(column.cast(pa.string()))
    return text.fill_null("") if text.null_count else text


def any_match(column: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(as_text(column), pattern)).as_py())


def try_cast(column: pa.ChunkedArray, target: pa.DataType) -> np.ndarray | None:
    """The cells as Arrow reads them, which is quick; None unless it can read them all."""
    if column.type == target:
        return column.to_numpy()
    try:
        # A cast that fails is slow, so a few cells are tried first.
        column[:8].cast(target, safe=False)
        return column.cast(target, safe=False).to_numpy()
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None


def distinct_texts(column: pa.ChunkedArray) -> tuple[list[str], Indices]:
    """The different texts in order of appearance, and which of them each cell has."""
    encoded = pc.dictionary_encode(column, null_encoding="encode").combine_chunks()
    trimmed = pc.dictionary_encode(as_text(encoded.dictionary))
    return trimmed.dictionary.to_pylist(), trimmed.indices.take(encoded.indices).to_numpy().astype(np.intp)


@dataclass(frozen=True)
class Table:
    """Columns of text, or of numbers and times where the file has types.

    labels: rows that stand above the data; once the header is found, all of them but the header.
    separator: None for anything but delimited text.
    widths: how many cells each line of delimited text really had.
    """

    source: str
    file_format: FileFormat
    columns: Sequence[pa.ChunkedArray]
    lines: Indices
    labels: list[list[str]] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    separator: str | None = None
    widths: Indices | None = None

    @cached_property
    def sample(self) -> list[list[str]]:
        """The first cells of each column."""
        sample = []
        # Neighbours of one type are converted together, since a call costs more than its cells.
        for kind, alike in groupby(self.columns, attrgetter("type")):
            heads = [column[:SAMPLE_ROWS] for column in alike]
            joined = pa.chunked_array([chunk for head in heads for chunk in head.chunks], kind)
            cells = iter(as_text(joined.combine_chunks()).to_pylist())
            sample += [list(islice(cells, len(head))) for head in heads]
        return sample

    @property
    def top_rows(self) -> list[list[str]]:
        """The first of `all_rows`."""
        return [*self.labels, *map(list, zip(*self.sample, strict=True))]

    @property
    def named_width(self) -> int:
        """How many columns there are up to the last that has a name."""
        return max((position for position, name in enumerate(self.header, 1) if name), default=0)

    def text(self, column: int) -> list[str]:
        return as_text(self.columns[column]).to_pylist()

    def row(self, row: int) -> list[str]:
        cells = (column[int(row)].as_py() for column in self.columns)
        return ["" if cell is None else str(cell).strip() for cell in cells]

    def rows(self) -> list[list[str]]:
        return list(map(list, zip(*map(self.text, range(len(self.columns))), strict=True)))

    def all_rows(self) -> list[list[str]]:
        return [*self.labels, *self.rows()]

    def take(self, rows: slice | Mask | list[bool]) -> "Table":
        rows = rows if isinstance(rows, slice) else np.asarray(rows, dtype=bool)
        columns = [
            column[rows] if isinstance(rows, slice) else column.filter(rows) for column in self.columns
        ]
        widths = None if self.widths is None else self.widths[rows]
        return replace(self, columns=columns, lines=self.lines[rows], widths=widths)

    def under(self, header: list[str], start: int, stop: int | None = None) -> "Table":
        """Rows `start` to `stop`, counted as in `all_rows`, with this header."""
        offset = len(self.labels)
        rows = slice(max(start - offset, 0), None if stop is None else stop - offset)
        return replace(self.take(rows), header=header, labels=[])

    def error(self, problem: str, row: int | None = None) -> InputError:
        place = "" if row is None else f", {'line' if self.separator else 'row'} {self.lines[row]}"
        return InputError(f"{self.source}{place}: {problem}")

    def cell_error(self, row: int, column: int, problem: str) -> InputError:
        name = self.header[column] or str(column + 1)
        return self.error(f"{self.row(row)[column]!r:.60} in column {name!r:.60} {problem}", row)

    def refuse_cells(self, faulty: Mask, column: int, problem: str) -> None:
        """Name the first of a column's faulty cells, if there is one."""
        if faulty.any():
            raise self.cell_error(int(faulty.argmax()), column, problem)

    def refuse_overflow(self) -> None:
        """A cell past the header's end means that a separator inside a value has shifted the row."""
        if self.widths is None:
            return
        for column in range(self.named_width, len(self.columns)):
            if (row := pc.index(pc.not_equal(as_text(self.columns[column]), ""), True).as_py()) >= 0:
                raise self.error(
                    f"{self.row(row)[column]!r:.60} stands past the last named column. Name that "
                    f"column, or put quotes round values that contain {self.separator!r}.",
                    row,
                )
