"""The price screen: from quotes to a history that uses, on each day, only what was known by then."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial
from itertools import groupby
from operator import attrgetter, itemgetter

import numpy as np
import pandas as pd

from portfolio.files.corporate_action import ActionKind
from portfolio.files.quotes import Quotes
from portfolio.market.findings import Episode, Verdict
from portfolio.market.history import History, Status, read_only
from portfolio.market.likeness import SAME_PRICE
from portfolio.market.renames import Names, merge_renamed
from portfolio.market.screen.actions import CrossRates, apply_actions, locate_actions
from portfolio.market.screen.clues import LARGE_JUMP_FACTOR, MEMORY_DAYS, Clues
from portfolio.market.screen.endings import book_endings
from portfolio.market.screen.jumps import SMALL_SPIKE_REMAINDER, JumpJudge
from portfolio.market.screen.odd_days import find_odd_days
from portfolio.market.screen.reporting import list_findings
from portfolio.market.screen.runs import find_stale_runs, mark_stale_runs
from portfolio.market.screen.unconfirmed import unconfirmed_moves
from portfolio.market.screen.verdicts import Rulings, apply_rulings, locate_rulings
from portfolio.market.screen.worksheet import Worksheet, is_notable, open_worksheet
from portfolio.units import Indices, Mask, Matrix

__all__ = ["LOOKBACK_DAYS", "Verdict", "screen"]

# Rows further back than this do not change a day's result: the longest gap, with room for the jumps,
# holds and volume baselines that lead up to it.
LOOKBACK_DAYS = 200


def screen(
    quotes: Quotes,
    verdicts: Sequence[Verdict] = (),
    odd_days: Mapping[date, bool] | None = None,
    closed: Mask | None = None,
    cross_rates: CrossRates | None = None,
) -> History:
    """Screen quotes whose rows are the trading calendar. `adjusted` may have any scale for each ticker.

    odd_days: whether some days count as odd, whatever these tickers make of them.
    closed: the prices that are only carried over.
    cross_rates: for actions that hand out shares in another currency.
    """
    merged, names = merge_renamed(quotes)
    events, rulings = locate_actions(merged, names, cross_rates), locate_rulings(merged, verdicts, names)
    adjusted, outcomes = apply_actions(merged, events)
    ruled = apply_rulings(adjusted, rulings)
    days = pd.DatetimeIndex(quotes.adjusted.index)
    sheet = open_worksheet(np.ascontiguousarray(ruled.adjusted.to_numpy(float).T))
    if closed is not None and names.renames:
        called = quotes.adjusted.columns.map(partial(names.current, on=date.max))
        by_name = pd.DataFrame(closed.T).groupby(called.to_numpy()).any()
        closed = by_name.reindex(ruled.adjusted.columns, fill_value=False).to_numpy().T
    closed = None if closed is None else closed & (np.abs(sheet.booked.T) < SAME_PRICE) & sheet.priced.T
    stale_runs = find_stale_runs(sheet, ruled, closed)
    notable = np.flatnonzero(is_notable(sheet.booked))
    to_judge, odd = _moves_to_judge(sheet, notable, _tickers_by_days(ruled.splits), days, odd_days or {})
    jumps = _judge_jumps(sheet, ruled, rulings, to_judge, odd)
    mark_stale_runs(sheet, stale_runs)
    _write_off_accepted_zeros(sheet, rulings)
    book_endings(sheet, ruled, events, outcomes)
    booked = _days_by_tickers(sheet.booked)
    moves = np.array([*np.divmod(notable, sheet.length), sheet.previous(notable) % sheet.length])
    return History(
        quotes=ruled,
        days=days,
        tickers=tuple(ruled.adjusted.columns.tolist()),
        booked=booked,
        status=_days_by_tickers(sheet.status),
        local=booked,
        closed=closed,
        odd=odd,
        names=names,
        events=events,
        rewritings=outcomes.rewritings,
        misfits=outcomes.misfits,
        transfers=sorted(outcomes.transfers, key=attrgetter("row")),
        accepted={cell for cell, ruling in rulings.items() if ruling.action == "accept"},
        _often_still=stale_runs.often_still,
        _usable=_days_by_tickers(sheet.usable),
        _withdrawals=sheet.withdrawals(),
        _list_findings=partial(list_findings, ruled, rulings, jumps, events, closed, partial(screen, quotes)),
        _find_unconfirmed=partial(
            unconfirmed_moves,
            ruled,
            booked,
            moves,
            jumps,
            {*rulings, *_cells_before_mergers(merged, names)},
            events,
        ),
    )


def _cells_before_mergers(quotes: Quotes, names: Names) -> list[tuple[int, int]]:
    """A vendor's delisting return is there, and needs no confirming."""
    mergers = [each for each in quotes.actions if each.kind == ActionKind.MERGER]
    if not mergers:
        return []
    columns = quotes.adjusted.columns.get_indexer([names.current(each.ticker, each.day) for each in mergers])
    rows = quotes.adjusted.index.searchsorted(pd.to_datetime([each.day for each in mergers])) - 1
    return list(zip(columns.tolist(), rows.tolist(), strict=True))


def _judge_jumps(
    sheet: Worksheet, quotes: Quotes, rulings: Rulings, cells: Indices, odd: Mask
) -> list[Episode]:
    volume, splits = _tickers_by_days(quotes.volume), _tickers_by_days(quotes.splits)
    columns, days = np.divmod(cells, sheet.length)
    moves = zip(columns.tolist(), days.tolist(), (sheet.previous(cells) % sheet.length).tolist(), strict=True)
    episodes = []
    for column, own_moves in groupby(moves, key=itemgetter(0)):
        clues = Clues(
            sheet.prices[column],
            None if volume is None else volume[column],
            None if splits is None else splits[column],
        )
        accepted = {
            day for (own, day), ruling in rulings.items() if own == column and ruling.action == "accept"
        }
        judge = JumpJudge(sheet, column, clues, accepted, odd)
        previous_day = {day: previous for _, day, previous in own_moves}
        records = set() if splits is None else set(np.flatnonzero(splits[column] > 0).tolist())
        for day in sorted(records.union(previous_day)):
            if day in previous_day:
                judge.judge_move(day, previous_day[day])
            if day in records:
                judge.judge_split_record(day)
        episodes += judge.episodes
    return episodes


def _moves_to_judge(
    sheet: Worksheet,
    cells: Indices,
    splits: Matrix | None,
    dates: pd.DatetimeIndex,
    odd_days: Mapping[date, bool],
) -> tuple[Indices, Mask]:
    """Notable moves, less the many that no rule could object to, and the odd days among all days."""
    before = sheet.previous(cells)
    moves = np.log(sheet.prices.ravel()[cells]) - np.log(sheet.prices.ravel()[before])
    columns, days = np.divmod(cells, sheet.length)
    odd = find_odd_days(sheet, days, moves)
    for day, is_odd in odd_days.items():
        odd[dates == pd.Timestamp(day)] = is_odd
    large = (np.abs(moves) >= np.log(LARGE_JUMP_FACTOR) - 1e-9) | odd[days]
    if splits is not None:
        large |= splits[columns, days] > 0
    undoes_last = (before[1:] == cells[:-1]) & (
        np.abs(moves[1:] + moves[:-1]) <= (SMALL_SPIKE_REMAINDER + 1e-9) * np.abs(moves[:-1])
    )
    last_large = np.maximum.accumulate(np.where(large, cells, -sheet.prices.size))
    keep = large | (cells - last_large <= 2 * MEMORY_DAYS)
    keep[1:] |= undoes_last
    keep[:-1] |= undoes_last
    return cells[keep], odd


def _write_off_accepted_zeros(sheet: Worksheet, rulings: Rulings) -> None:
    for cell, ruling in rulings.items():
        if ruling.action == "accept" and sheet.prices[cell] <= 0 and sheet.status[cell] != Status.UNLISTED:
            sheet.booked[cell], sheet.usable[cell], sheet.status[cell] = -1.0, True, Status.MISSING


def _tickers_by_days(frame: pd.DataFrame | None) -> Matrix | None:
    return None if frame is None else frame.to_numpy(float).T


def _days_by_tickers(array: np.ndarray) -> np.ndarray:
    return read_only(np.ascontiguousarray(array.T))
