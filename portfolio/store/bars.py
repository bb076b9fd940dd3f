"""Moving bars in bulk. Each driver's own route spares the ORM an object for every row."""

from dataclasses import dataclass
from datetime import date
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray
from sqlmodel import Session

from portfolio.units import Mask, Matrix

FACTS = ("total_return", "close", "volume", "split")
_KEYS = ("instrument_id", "day", "revision_id")
_COLUMNS = ", ".join(_KEYS + FACTS)
_SQLITE_BATCH = 20_000
_EPOCH = date(1970, 1, 1)

# One array for each column. Days are datetime64[D], and a missing fact is NaN.
Bars = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class BarRange:
    instrument_ids: frozenset[int]
    first: date
    last: date
    revision: int

    def condition(self) -> str:
        """There can be more ids than a driver takes parameters. Every value is an integer or a date."""
        ids = ", ".join(f"{number:d}" for number in [-1, *sorted(self.instrument_ids)])
        days = f"day BETWEEN '{self.first.isoformat()}' AND '{self.last.isoformat()}'"
        return f"instrument_id IN ({ids}) AND {days} AND revision_id <= {self.revision:d}"

    def within(self, table: Matrix) -> Mask:
        instruments, days, revisions = table[:, :3].T
        first, last = ((day - _EPOCH).days for day in (self.first, self.last))
        in_time = (first <= days) & (days <= last) & (revisions <= self.revision)
        return in_time & np.isin(instruments.astype(np.int64), list(self.instrument_ids))


def read_bars(session: Session, wanted: BarRange) -> Bars:
    """Each day's newest bar as of the range's revision."""
    table = _read_table(session, wanted)
    instruments, days, revisions = table[:, :3].astype(np.int64).T
    order = np.lexsort((revisions, days, instruments))
    is_newest = (np.diff(instruments[order], append=-1) != 0) | (np.diff(days[order], append=0) != 0)
    newest = order[is_newest]
    facts = dict(zip(FACTS, table[newest, 3:].T, strict=True))
    return {"instrument_id": instruments[newest], "day": days[newest].astype("datetime64[D]"), **facts}


def _read_table(session: Session, wanted: BarRange) -> Matrix:
    """Bars are never changed, so what the last read brought need not be read again."""
    memory = session.info["memory"]
    seen, table = memory.get("bars", (None, None))
    if seen is None or wanted.first < seen.first or not wanted.instrument_ids <= seen.instrument_ids:
        table = _select(session, wanted.condition())
    elif wanted.last <= seen.last and wanted.revision <= seen.revision:
        return table[wanted.within(table)]
    else:
        unseen = f"(day > '{seen.last.isoformat()}' OR revision_id > {seen.revision:d})"
        table = np.concatenate(
            [table[wanted.within(table)], _select(session, f"{wanted.condition()} AND {unseen}")]
        )
    memory["bars"] = wanted, table
    return table


def _select(session: Session, condition: str) -> Matrix:
    return (_select_from_sqlite if _on_sqlite(session) else _select_from_postgres)(
        _cursor(session), condition
    )


def write_bars(session: Session, bars: Bars, revision: int) -> None:
    bars = {**bars, "revision_id": np.full(len(bars["day"]), revision)}
    if _on_sqlite(session):
        _insert_into_sqlite(_cursor(session), bars)
        return
    table = pa.table({name: pa.array(bars[name], from_pandas=True) for name in _KEYS + FACTS})
    with _cursor(session).copy(f"COPY bar ({_COLUMNS}) FROM STDIN (FORMAT csv)") as copy:
        for batch in table.to_batches(max_chunksize=100_000):
            text = pa.BufferOutputStream()
            pyarrow.csv.write_csv(batch, text, pyarrow.csv.WriteOptions(include_header=False))
            copy.write(memoryview(text.getvalue()))


def _on_sqlite(session: Session) -> bool:
    return session.get_bind().dialect.name == "sqlite"


def _cursor(session: Session) -> Any:
    return session.connection().connection.cursor()


def _select_from_sqlite(cursor: Any, condition: str) -> Matrix:
    # SQLite has no NaN, and numpy reads None slowly, so infinity stands in.
    facts = ", ".join(f"ifnull({name}, 9e999)" for name in FACTS)
    cursor.execute(
        f"SELECT instrument_id, julianday(day) - 2440587.5, revision_id, {facts} FROM bar WHERE {condition}"
    )
    values = np.fromiter(chain.from_iterable(cursor), dtype=float)
    values[values == np.inf] = np.nan
    return values.reshape(-1, len(_KEYS + FACTS))


def _insert_into_sqlite(cursor: Any, bars: Bars) -> None:
    days, positions = np.unique(bars["day"], return_inverse=True)
    bars = {**bars, "day": days.astype(str).astype(object)[positions]}
    for start in range(0, len(positions), _SQLITE_BATCH):
        columns = (bars[name][start : start + _SQLITE_BATCH].tolist() for name in _KEYS + FACTS)
        # SQLite stores NaN as NULL.
        cursor.executemany(f"INSERT INTO bar ({_COLUMNS}) VALUES (?,?,?,?,?,?,?)", zip(*columns, strict=True))


def _select_from_postgres(cursor: Any, condition: str) -> Matrix:
    """The server packs each ticker's bars as binary numbers, so that Python never touches a single row."""
    numbers = [
        "instrument_id",
        "day - DATE '1970-01-01'",
        "revision_id",
        *(f"coalesce({name}, 'NaN')" for name in FACTS),
    ]
    packed = " || ".join(f"float8send({number})" for number in numbers)
    cursor.execute(
        f"SELECT string_agg({packed}, '') FROM bar WHERE {condition} GROUP BY instrument_id", binary=True
    )
    values = np.frombuffer(b"".join(row[0] for row in cursor), dtype=">f8")
    return values.astype(float).reshape(-1, len(_KEYS + FACTS))
