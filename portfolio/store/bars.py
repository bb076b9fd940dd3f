"""Moving bars in bulk. Each driver's own route is five to ten times faster than rows through the ORM."""

import io
from collections.abc import Collection
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray
from sqlmodel import Session

FACTS = ("total_return", "close", "volume", "split")
_KEYS = ("instrument_id", "day", "revision_id")
_COLUMNS = ", ".join(_KEYS + FACTS)
_SQLITE_BATCH = 100_000

# One array for each column. Days are datetime64[D], and a missing fact is NaN.
Bars = dict[str, NDArray[Any]]


def read_bars(
    session: Session, instrument_ids: Collection[int], first: date, last: date, revision: int
) -> Bars:
    """Each day's newest bar as of `revision`."""
    on_sqlite = _on_sqlite(session)
    day_number = "julianday(day) - 2440587.5" if on_sqlite else "day - DATE '1970-01-01'"
    # COPY takes no parameters. Every value here is an integer or a date.
    query = (
        f"SELECT instrument_id, {day_number}, revision_id, {', '.join(FACTS)} FROM bar "
        f"WHERE instrument_id IN ({', '.join(f'{id_:d}' for id_ in [-1, *instrument_ids])}) "
        f"AND day BETWEEN '{first.isoformat()}' AND '{last.isoformat()}' AND revision_id <= {revision:d}"
    )
    table = (_select_from_sqlite if on_sqlite else _copy_from_postgres)(_cursor(session), query)
    instruments, days, revisions = table[:, :3].astype(np.int64).T
    order = np.lexsort((revisions, days, instruments))
    is_newest = (np.diff(instruments[order], append=-1) != 0) | (np.diff(days[order], append=0) != 0)
    newest = order[is_newest]
    facts = dict(zip(FACTS, table[newest, 3:].T, strict=True))
    return {"instrument_id": instruments[newest], "day": days[newest].astype("datetime64[D]"), **facts}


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


def _select_from_sqlite(cursor: Any, query: str) -> NDArray[np.float64]:
    cursor.execute(query)
    batches = [np.empty((0, len(_KEYS + FACTS)))]
    while rows := cursor.fetchmany(_SQLITE_BATCH):
        batches.append(np.array(rows, dtype=float))
    return np.concatenate(batches)


def _insert_into_sqlite(cursor: Any, bars: Bars) -> None:
    days, positions = np.unique(bars["day"], return_inverse=True)
    bars = {**bars, "day": days.astype(str).astype(object)[positions]}
    for start in range(0, len(positions), _SQLITE_BATCH):
        columns = (bars[name][start : start + _SQLITE_BATCH].tolist() for name in _KEYS + FACTS)
        # SQLite stores NaN as NULL.
        cursor.executemany(f"INSERT INTO bar ({_COLUMNS}) VALUES (?,?,?,?,?,?,?)", zip(*columns, strict=True))


def _copy_from_postgres(cursor: Any, query: str) -> NDArray[np.float64]:
    text = io.BytesIO()
    with cursor.copy(f"COPY ({query}) TO STDOUT (FORMAT csv)") as copy:
        text.writelines(copy)
    if not text.tell():
        return np.empty((0, len(_KEYS + FACTS)))
    table = pyarrow.csv.read_csv(
        pa.py_buffer(text.getbuffer()),
        read_options=pyarrow.csv.ReadOptions(column_names=_KEYS + FACTS),
        convert_options=pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(_KEYS + FACTS, pa.float64())),
    )
    return np.column_stack([column.to_numpy() for column in table.columns])
