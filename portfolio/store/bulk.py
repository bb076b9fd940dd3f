"""Moving many values through the driver itself, where SQLAlchemy would take several times as long."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session

Columns = Mapping[str, NDArray[Any]]

_SQLITE_BATCH = 20_000
_POSTGRES_BATCH = 100_000


def insert_columns(session: Session, table: str, columns: Columns) -> None:
    """NaN is stored as NULL."""
    target = f"{table} ({', '.join(columns)})"
    (_insert_into_sqlite if _on_sqlite(session) else _copy_into_postgres)(_cursor(session), target, columns)


def select_bytes(session: Session, query: str) -> list[Any]:
    """Postgres would otherwise spell every byte out as text."""
    return _cursor(session).execute(query, **{} if _on_sqlite(session) else {"binary": True}).fetchall()


def _on_sqlite(session: Session) -> bool:
    return session.get_bind().dialect.name == "sqlite"


def _cursor(session: Session) -> Any:
    return session.connection().connection.cursor()


def _insert_into_sqlite(cursor: Any, target: str, columns: Columns) -> None:
    arrays = [_days_as_text(values) if values.dtype.kind == "M" else values for values in columns.values()]
    statement = f"INSERT INTO {target} VALUES ({','.join('?' * len(arrays))})"
    for start in range(0, len(arrays[0]), _SQLITE_BATCH):
        batch = (values[start : start + _SQLITE_BATCH].tolist() for values in arrays)
        cursor.executemany(statement, zip(*batch, strict=True))


def _days_as_text(days: NDArray[np.datetime64]) -> NDArray[np.object_]:
    distinct, positions = np.unique(days, return_inverse=True)
    return distinct.astype(str).astype(object)[positions]


def _copy_into_postgres(cursor: Any, target: str, columns: Columns) -> None:
    import pyarrow as pa
    import pyarrow.csv

    table = pa.table(
        {name: pa.array(np.ascontiguousarray(values), from_pandas=True) for name, values in columns.items()}
    )
    with cursor.copy(f"COPY {target} FROM STDIN (FORMAT csv)") as copy:
        for batch in table.to_batches(max_chunksize=_POSTGRES_BATCH):
            text = pa.BufferOutputStream()
            pyarrow.csv.write_csv(batch, text, pyarrow.csv.WriteOptions(include_header=False))
            copy.write(memoryview(text.getvalue()))
