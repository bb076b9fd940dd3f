"""Stored prices. Nothing is overwritten: a change is a new revision, so any past state can be read again."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sqlalchemy import Integer, Row, bindparam
from sqlmodel import Session, col, func, insert, select, update

from portfolio.files.listing import InstrumentKind, Listing
from portfolio.files.quotes import Quotes
from portfolio.market.delivery import judge
from portfolio.market.facts import Facts
from portfolio.market.findings import Verdict
from portfolio.market.identities import Bearer, as_stored
from portfolio.store.bar_matrices import lay_out
from portfolio.store.bars import FACTS, BarReader, bar_type, write_bars
from portfolio.store.rulings import new_revision, save_ruling
from portfolio.store.source_facts import save_source_facts, source_actions
from portfolio.store.tables import Bar, InstrumentRecord, Revision
from portfolio.units import Mask

# Writers of revisions take turns, so that their numbers appear in order.
PRICES_LOCK = "prices"
_LONG_WEEKEND = timedelta(days=4)
# Rows of the table of instruments, by ticker.
Instruments = dict[str, Row[Any]]


def instruments(session: Session, price_set: str) -> Instruments:
    """Plain rows, by ticker: thousands of mapped objects would take longer than their bars."""
    rows = session.connection().execute(
        select(InstrumentRecord).where(InstrumentRecord.price_set == price_set)
    )
    return {row.ticker: row for row in rows}


def latest_revision(session: Session, price_set: str) -> int:
    return session.exec(select(func.max(Revision.id)).where(Revision.price_set == price_set)).one() or 0


def fingerprint(session: Session) -> str:
    """When the first prices were stored, which tells one database from another."""
    first = session.exec(select(Revision.created_at).order_by(col(Revision.id)).limit(1)).first()
    return "" if first is None else f"{first.timestamp():.6f}"


def earliest_change(session: Session, price_set: str, after: int, up_to: int) -> date | None:
    """The first day that the revisions in this range alter."""
    wanted = (Revision.price_set == price_set, Revision.id > after, Revision.id <= up_to)
    return session.exec(select(func.min(Revision.first_day)).where(*wanted)).one()


def first_revision_with(session: Session, price_set: str, day: date) -> int | None:
    own = select(InstrumentRecord.id).where(InstrumentRecord.price_set == price_set)
    wanted = (col(Bar.instrument_id).in_(own), Bar.day == day)
    return session.exec(select(func.min(Bar.revision_id)).where(*wanted)).one()


def load_quotes(
    session: Session,
    reader: BarReader,
    price_set: str,
    tickers: Sequence[str],
    first: date,
    last: date,
    revision: int,
) -> Quotes:
    """Quotes as they stood at `revision`, with a column for every ticker asked for."""
    known = instruments(session, price_set)
    quotes = _load_facts(session, reader, known, pd.Index(tickers), first, last, revision).to_quotes()
    currencies = {ticker: code for ticker in tickers if ticker in known and (code := known[ticker].currency)}
    listings = {
        ticker: Listing(calendar=row.calendar, kind=row.kind and InstrumentKind(row.kind))
        for ticker in tickers
        if (row := known.get(ticker)) and (row.calendar or row.kind)
    }
    return replace(quotes, currencies=currencies, listings=listings)


def late_tickers(session: Session, price_set: str) -> tuple[str, ...]:
    """Those whose prices have come late more than once in a row."""
    late = select(InstrumentRecord.ticker).where(
        InstrumentRecord.price_set == price_set, InstrumentRecord.late_fetches > 1
    )
    return tuple(sorted(session.exec(late)))


class Saved(NamedTuple):
    """How many bars were new or changed, and what spoke against the fetch."""

    bars: int
    objection: str | None = None


def save_quotes(
    session: Session,
    reader: BarReader,
    price_set: str,
    quotes: Quotes,
    since: Mapping[str, date],
    *,
    until: date = date.min,
    accept: bool = False,
) -> Saved:
    """Store what is new or changed among the bars fetched from `since`, as far as it can be believed."""
    known = instruments(session, price_set)
    if quotes.identities:
        bearers = {
            name: Bearer(row.identity, row.last_day)
            for name, row in known.items()
            if row.identity and row.last_day
        }
        quotes = as_stored(quotes, bearers, source_actions(session, price_set))
    days, tickers = quotes.adjusted.index, quotes.adjusted.columns
    if quotes.adjusted.empty:
        _register(session, price_set, quotes, since, known)
        return Saved(0)
    span = min(since.values()), max(until, days[-1].date()), latest_revision(session, price_set)
    stored = _load_facts(session, reader, known, tickers, *span, days)
    aligned = quotes.map(lambda frame: frame.reindex(stored.days))
    delivery = judge(stored, Facts.from_quotes(aligned), aligned.adjusted.to_numpy(float))
    changed = delivery.offered if accept else delivery.believed
    if delivery.objection is None or changed.any():
        save_source_facts(session, price_set, quotes, span[0])
        known = _register(session, price_set, quotes, since, known)
    if changed.any():
        _append(
            session, price_set, [known[ticker] for ticker in tickers.tolist()], delivery.facts, changed, until
        )
    if accept and delivery.repeats is not None:
        for ticker in tickers[delivery.facts.close[delivery.repeats] > 0]:
            save_ruling(session, price_set, Verdict(ticker, stored.days[delivery.repeats].date(), "accept"))
    return Saved(int(changed.sum()), delivery.objection)


def _register(
    session: Session, price_set: str, quotes: Quotes, since: Mapping[str, date], known: Instruments
) -> Instruments:
    new, changed = [], []
    for ticker in quotes.adjusted.columns.tolist():
        row, listing = known.get(ticker), quotes.listings.get(ticker)
        facts: dict[str, Any] = {
            "currency": quotes.currencies.get(ticker),
            "identity": quotes.identities.get(ticker),
            "calendar": listing and listing.calendar,
            "kind": listing and listing.kind,
        }
        # A renamed ticker's successor comes unasked.
        first = since.get(ticker) or max(since.values())
        if row is None:
            new.append({"price_set": price_set, "ticker": ticker, "fetched_from": first, **facts})
        elif first < row.fetched_from or any(
            fact and fact != getattr(row, key) for key, fact in facts.items()
        ):
            facts = {key: fact or getattr(row, key) for key, fact in facts.items()}
            changed.append({"id": row.id, "fetched_from": min(first, row.fetched_from), **facts})
    for statement, rows in ((insert, new), (update, changed)):
        if rows:
            session.exec(statement(InstrumentRecord), params=rows)
    return instruments(session, price_set) if new or changed else known


def _append(
    session: Session, price_set: str, rows: list[Row[Any]], facts: Facts, changed: Mask, until: date
) -> None:
    days = facts.days.to_numpy().astype("datetime64[D]")
    columns, positions = np.nonzero(changed.T)
    altered, spans = [], defaultdict(list)
    starts = columns.searchsorted(np.arange(len(rows) + 1)).tolist()
    all_days = facts.days.date
    for instrument, (start, stop) in zip(rows, pairwise(starts), strict=True):
        if start == stop:
            continue
        changed_days, known_from = all_days[positions[start:stop]], instrument.first_day
        first, last = changed_days[0], changed_days[-1]
        # History added before a ticker's first stored bar alters no track record.
        if known_from is not None and last > known_from:
            altered.append(changed_days[bisect_right(changed_days, known_from)])
        late = instrument.late_fetches
        if last > (instrument.last_day or date.min):
            late = (late + 1) * (last < until <= last + _LONG_WEEKEND)
        spans[min(first, known_from or first), max(last, instrument.last_day or last), late].append(
            instrument.id
        )
    # Most instruments share their span, so this is far quicker than updating each.
    for (first, last, late), ids in spans.items():
        listed = bindparam("ids", ids, Integer, expanding=True, literal_execute=True)
        chosen = update(InstrumentRecord).where(col(InstrumentRecord.id).in_(listed))
        session.connection().execute(chosen.values(first_day=first, last_day=last, late_fetches=late))
    bars = np.empty(len(columns), bar_type(FACTS))
    bars["instrument_id"] = np.array([row.id for row in rows])[columns]
    bars["day"] = days[positions].astype(np.int64)
    for name in FACTS:
        bars[name] = getattr(facts, name)[positions, columns]
    write_bars(session, bars, new_revision(session, price_set, min(altered, default=None)))


def _load_facts(
    session: Session,
    reader: BarReader,
    known: Instruments,
    tickers: pd.Index,
    first: date,
    last: date,
    revision: int,
    also_days: pd.DatetimeIndex | None = None,
) -> Facts:
    column_of = {
        known[ticker].id: column for column, ticker in enumerate(tickers.tolist()) if ticker in known
    }
    batches = reader.read(session, column_of, first, last, revision)
    return lay_out(batches, column_of, tickers, first, last, also_days)
