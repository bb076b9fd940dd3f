"""Stored bars. Each is written as a row, which SQL can read, and into a pack, which runs read."""

from collections.abc import Collection, Iterable
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import insert, select
from sqlmodel import Session, col

from portfolio.store.bulk import insert_columns, select_bytes
from portfolio.store.tables import BarPack

FACTS = ("total_return", "close", "volume", "split")
Bars = NDArray[Any]

# A pack has one revision's bars of one year and one shelf, which is this many instruments in order of id.
_SHELF_SIZE = 256
_PACKS_AT_ONCE = 500
_BATCH_BYTES = 1_000_000


def bar_type(facts: Iterable[str]) -> np.dtype:
    """Days count from 1970, and a missing fact is NaN. Packs hold these bytes: a change needs a migration."""
    return np.dtype([("instrument_id", "<i4"), ("day", "<i4"), *((name, "<f8") for name in facts)])


class BarReader:
    """Packs never change, so it reads each one once. Use it for one database, and not past a rollback."""

    def __init__(self) -> None:
        self._packs: dict[int, bytes] = {}

    def read(
        self, session: Session, instrument_ids: Collection[int], first: date, last: date, revision: int
    ) -> list[Bars]:
        """Their bars in that span up to `revision`, oldest revision first, among some others, in batches."""
        wanted = select(col(BarPack.id), col(BarPack.facts)).where(
            col(BarPack.shelf).in_({number // _SHELF_SIZE for number in instrument_ids}),
            col(BarPack.last_day) >= first,
            col(BarPack.first_day) <= last,
            col(BarPack.revision_id) <= revision,
        )
        rows = session.connection().execute(wanted.order_by(col(BarPack.revision_id))).all()
        unread = [row.id for row in rows if row.id not in self._packs]
        for start in range(0, len(unread), _PACKS_AT_ONCE):
            self._packs.update(_select_packs(session, unread[start : start + _PACKS_AT_ONCE]))
        packs = [self._packs[row.id] for row in rows]
        # Daily packs are joined, since each array costs a few calls; large ones are not, to spare the copy.
        batches = (np.cumsum([len(pack) for pack in packs]) // _BATCH_BYTES).tolist()
        labelled = zip(packs, batches, (row.facts for row in rows), strict=True)
        return [
            np.frombuffer(b"".join(map(itemgetter(0), batch)), bar_type(facts.split()))
            for (_, facts), batch in groupby(labelled, key=itemgetter(1, 2))
        ]


def write_bars(session: Session, bars: Bars, revision: int) -> None:
    days = bars["day"].astype("datetime64[D]")
    columns = {name: bars[name] for name in ("instrument_id", *FACTS)}
    columns |= {"day": days, "revision_id": np.full(len(bars), revision)}
    insert_columns(session, "bar", columns)
    shelves, years = bars["instrument_id"] // _SHELF_SIZE, days.astype("datetime64[Y]").astype(np.int64)
    order = np.lexsort((years, shelves))
    starts = np.flatnonzero((np.diff(shelves[order]) != 0) | (np.diff(years[order]) != 0)) + 1
    for part in np.split(order, starts):
        chosen = bars[part]
        facts = [name for name in FACTS if not np.isnan(chosen[name]).all()]
        pack = {
            "shelf": int(shelves[part[0]]),
            "revision_id": revision,
            "first_day": days[part].min().item(),
            "last_day": days[part].max().item(),
            "facts": " ".join(facts),
            "bars": chosen[["instrument_id", "day", *facts]].astype(bar_type(facts)).tobytes(),
        }
        session.connection().execute(insert(BarPack), pack)


def _select_packs(session: Session, ids: list[int]) -> list[tuple[int, bytes]]:
    listed = ", ".join(f"{number:d}" for number in ids)
    return select_bytes(session, f"SELECT id, bars FROM bar_pack WHERE id IN ({listed})")
