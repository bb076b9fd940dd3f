"""Pack the bars, so that a run reads a few large values in place of millions of rows."""

from itertools import compress

import numpy as np
import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_SHELF_SIZE = 256
_FIELDS = [
    ("instrument_id", "<i4"),
    ("day", "<i4"),
    *((name, "<f8") for name in ("total_return", "close", "volume", "split")),
]


def upgrade() -> None:
    packs = op.create_table(
        "bar_pack",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("shelf", sa.Integer(), nullable=False),
        sa.Column("revision_id", sa.Integer(), nullable=False),
        sa.Column("first_day", sa.Date(), nullable=False),
        sa.Column("last_day", sa.Date(), nullable=False),
        sa.Column("facts", sa.String(), nullable=False),
        sa.Column("bars", sa.LargeBinary(), nullable=False),
    )
    op.create_index("packs_by_shelf", "bar_pack", ["shelf", "last_day", "first_day", "revision_id"])
    connection = op.get_bind()
    on_sqlite = connection.dialect.name == "sqlite"
    if not on_sqlite:
        # Prices hardly compress, and trying slows every read.
        op.execute("ALTER TABLE bar_pack ALTER COLUMN bars SET STORAGE EXTERNAL")
    day = "julianday(day) - 2440587.5" if on_sqlite else "day - DATE '1970-01-01'"
    query = sa.text(
        f"SELECT revision_id, instrument_id, {day}, total_return, close, volume, split FROM bar "
        "WHERE instrument_id = :instrument"
    )
    shelves: dict[int, list[int]] = {}
    for instrument in connection.scalars(sa.text("SELECT id FROM instrument ORDER BY id")).all():
        shelves.setdefault(instrument // _SHELF_SIZE, []).append(instrument)
    for shelf, instruments in shelves.items():
        rows = (connection.execute(query, {"instrument": each}).all() for each in instruments)
        table = np.concatenate([np.array(list(map(tuple, each)), float).reshape(-1, 7) for each in rows])
        years = table[:, 2].astype(np.int64).astype("datetime64[D]").astype("datetime64[Y]").astype(np.int64)
        order = np.lexsort((years, table[:, 0]))
        starts = np.flatnonzero((np.diff(table[order, 0]) != 0) | (np.diff(years[order]) != 0)) + 1
        for part in np.split(table[order], starts) if len(table) else ():
            present = ~np.isnan(part[:, 1:]).all(axis=0)
            fields = list(compress(_FIELDS, present))
            bars = np.rec.fromarrays(list(part[:, 1:].T[present]), dtype=fields)
            days = bars["day"].astype("datetime64[D]")
            span = {"first_day": days.min().item(), "last_day": days.max().item()}
            content = {"facts": " ".join(name for name, _ in fields[2:]), "bars": bars.tobytes()}
            connection.execute(
                packs.insert(), {"shelf": shelf, "revision_id": int(part[0, 0]), **span, **content}
            )
