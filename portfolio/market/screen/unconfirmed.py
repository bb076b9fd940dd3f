"""Large moves that nothing but the price itself bears out: not the volume, the market or a record."""

from collections.abc import Collection, Sequence

import numpy as np

from portfolio.files.corporate_action import ADJUSTMENTS
from portfolio.files.quotes import Quotes
from portfolio.market.findings import Episode, Kind, Outcome
from portfolio.market.history import Event, UnconfirmedMove
from portfolio.market.likeness import COMPARED_DAYS, SAME_PRICE
from portfolio.market.screen.clues import BASELINE_DAYS, COMMON_SPLITS, LARGE_JUMP_FACTOR, SPLIT_TOLERANCE
from portfolio.market.screen.worksheet import MARKET_TICKERS, is_notable, is_price
from portfolio.units import Indices, Matrix, Vector

_SMALL_SPLITS = (1.25, 4 / 3, 1.5)
_SPLITS = np.array([*_SMALL_SPLITS, 2.5, *COMMON_SPLITS])
# A small split is told from news only if it leaves no more than an ordinary day's move.
_USUAL_MOVES_LEFT, _SMALL_SPLIT_TOLERANCE = 2.5, 0.03
_STANDS_OUT, _STANDS_OUT_WITHOUT_VOLUME = 7, 12
# Traded value above these multiples of the usual means news. More is asked of what looks like a split.
_NEWS, _NEWS_AGAINST_A_SPLIT = 2.2, 3.0
# When the median ticker moves this much, single ones can fall by a third.
_WILD_MARKET, _BEYOND_A_WILD_MARKET = 0.03, np.log(1.8)
_TIMES_THE_MARKET = 6
_SWAP_TOLERANCE = 0.06
# A calm instrument, such as a bill fund, cannot move by a few percent.
_SMALLEST_JUMP, _UNHEARD_OF = 0.03, 25
_FEWEST_MOVES = 8


def unconfirmed_moves(
    quotes: Quotes,
    booked: Matrix,
    notable: Indices,
    episodes: list[Episode],
    ruled: Collection[tuple[int, int]],
    events: Sequence[Event],
) -> list[UnconfirmedMove]:
    """`notable` are the columns, rows and rows of departure of the notable moves, at their face value."""
    cells = np.hstack([notable, _smaller_jumps(booked, episodes)])
    prices = quotes.adjusted.to_numpy(float)
    cells = cells[:, is_price(prices[cells[1], cells[0]]) & is_price(prices[cells[2], cells[0]])]
    if ruled:
        cells = cells[:, [cell not in ruled for cell in zip(*cells[:2].tolist(), strict=True)]]
    ratios = prices[cells[1], cells[0]] / prices[cells[2], cells[0]]
    usual = np.abs(booked[_days_before(cells[1], BASELINE_DAYS), cells[0][:, None]]).mean(axis=1)
    times_usual = np.abs(np.log(ratios)) / np.maximum(usual, SAME_PRICE)
    partners = _swaps(quotes, cells, times_usual > _STANDS_OUT)
    # What is left on the day of a split or a spin-off speaks against its terms, whatever the volume.
    width = booked.shape[1]
    recorded = [each.row * width + each.column for each in events if each.action.kind in ADJUSTMENTS]
    left_over = np.isin(cells[1] * width + cells[0], recorded)
    worth_a_look = is_notable(ratios - 1) | (partners >= 0) | (times_usual > _UNHEARD_OF / 2) | left_over
    (columns, rows, _), ratios, usual, partners = (
        each[..., worth_a_look] for each in (cells, ratios, usual, partners)
    )
    left_over = left_over[worth_a_look]
    if not len(rows):
        return []
    moves = np.log(ratios)
    traded = _relative_volume(quotes, rows, columns) * np.minimum(ratios, 1)
    impossible = np.abs(moves) > _UNHEARD_OF * _usual_when_moving(booked, rows, columns)
    # The market's median is slow to find, and so is found only where it can matter.
    telling = (is_notable(ratios - 1) | impossible) & ~(traded > _NEWS_AGAINST_A_SPLIT) | left_over
    market = np.zeros(len(rows))
    market[telling] = _market_moves(prices, booked, rows[telling])
    own = moves - market

    nearest = _SPLITS[np.abs(np.abs(own)[:, None] - np.log(_SPLITS)).argmin(axis=1)]
    miss, large = np.abs(np.abs(own) - np.log(nearest)), np.abs(moves) >= np.log(LARGE_JUMP_FACTOR)
    room = np.where(
        nearest > 1.4, SPLIT_TOLERANCE, np.minimum(_USUAL_MOVES_LEFT * usual, _SMALL_SPLIT_TOLERANCE)
    )
    like_a_split, whole = (miss <= room) & ((nearest >= 2) | (moves < 0)), (miss <= room) & (nearest >= 2)
    stands_out = np.abs(own) > _STANDS_OUT * usual
    quiet = traded <= np.where(like_a_split & large, _NEWS_AGAINST_A_SPLIT, _NEWS)
    suggestive = large | (like_a_split & (np.abs(own) > _STANDS_OUT_WITHOUT_VOLUME * usual))
    unheard_of = np.where(np.isnan(traded), suggestive, quiet) & (stands_out | whole) & is_notable(ratios - 1)
    unheard_of |= (impossible & ~(traded > _NEWS)) | (left_over & stands_out)
    beyond = (np.abs(own) > _BEYOND_A_WILD_MARKET) | (
        like_a_split & (np.abs(own) > _TIMES_THE_MARKET * np.abs(market))
    )
    doubtful = unheard_of & ((np.abs(market) < _WILD_MARKET) | beyond)

    known = {(episode.column, episode.day): episode for episode in episodes}
    undoing = {(each.column, each.settled_on) for each in episodes if each.outcome == Outcome.REVERSED}
    found = []
    for each in np.flatnonzero(doubtful | (partners >= 0)).tolist():
        cell = int(columns[each]), int(rows[each])
        episode = known.get(cell)
        # A hundredfold jump is no share's move, and the screen keeps it out of the books by itself.
        if cell not in undoing and not (episode and episode.kind == Kind.UNIT_ERROR):
            split = nearest[each] if moves[each] < 0 else 1 / nearest[each]
            found.append(
                UnconfirmedMove(
                    *cell,
                    ratio=float(ratios[each]),
                    split=float(split) if like_a_split[each] and partners[each] < 0 else None,
                    swapped_with=int(partners[each]) if partners[each] >= 0 else None,
                    explained_on=_explained_on(episode, quotes) or len(prices),
                )
            )
    return found


def _smaller_jumps(booked: Matrix, episodes: list[Episode]) -> Indices:
    """Moves short of notable that dwarf those of the weeks before, in the form of the notable ones."""
    flat, width = booked.ravel(), booked.shape[1]
    cells = np.flatnonzero((flat >= _SMALLEST_JUMP) | (flat <= -_SMALLEST_JUMP))
    cells = cells[(cells > (BASELINE_DAYS + 1) * width) & ~is_notable(flat[cells])]
    # A few days sift out most, before the whole baseline is read.
    for days, times in ((2, _STANDS_OUT / 2), (5, _STANDS_OUT / 1.5), (BASELINE_DAYS, _STANDS_OUT)):
        usual = np.abs(flat[cells - width * np.arange(1, days + 1)[:, None]]).mean(axis=0)
        cells = cells[np.abs(flat[cells]) > times * usual]
    # What is left on a day that the screen rewrote is no move of its own.
    rewritten = [each.settled_on * width + each.column for each in episodes if each.settled_on]
    rows, columns = np.divmod(np.setdiff1d(cells, rewritten).astype(np.intp), width)
    return np.array([columns, rows, rows - 1])


def _days_before(rows: Indices, count: int) -> Indices:
    return np.maximum(rows[:, None] - np.arange(1, count + 1), 0)


def _usual_when_moving(booked: Matrix, rows: Indices, columns: Indices) -> Vector:
    """The mean move of the days before, without those on which the price stood still; NaN if they are few."""
    moves = np.abs(booked[_days_before(rows, COMPARED_DAYS), columns[:, None]])
    counts = np.count_nonzero(moves >= SAME_PRICE, axis=1)
    return moves.sum(axis=1) / np.where(counts >= _FEWEST_MOVES, counts, np.nan)


def _explained_on(episode: Episode | None, quotes: Quotes) -> int | None:
    """A split that only the volume suggests is taken out of the books, but stays a guess."""
    if episode is None or episode.settled_on is None or episode.outcome == Outcome.BOOKED:
        return None
    if episode.outcome == Outcome.REBASED and episode.kind == Kind.MISSED_SPLIT:
        rows = slice(max(episode.day - BASELINE_DAYS, 0), episode.settled_on + 1)
        if quotes.splits is None or not (quotes.splits.iloc[rows, episode.column] > 0).any():
            return None
    return episode.settled_on


def _market_moves(prices: Matrix, booked: Matrix, rows: Indices) -> Vector:
    days, positions = np.unique(rows, return_inverse=True)
    return np.nan_to_num(_medians(np.where(is_price(prices[days]), booked[days], np.nan), MARKET_TICKERS))[
        positions
    ]


def _relative_volume(quotes: Quotes, rows: Indices, columns: Indices) -> Vector:
    if quotes.volume is None:
        return np.full(len(rows), np.nan)
    volume = quotes.volume.to_numpy(float)
    before = volume[_days_before(rows, BASELINE_DAYS), columns[:, None]]
    return volume[rows, columns] / _medians(np.where(before > 0, before, np.nan), 5)


def _medians(values: Matrix, fewest: int) -> Vector:
    """Of each row, or NaN if it has too few values. numpy's nanmedian is many times slower."""
    counts, ordered = np.count_nonzero(~np.isnan(values), axis=1), np.sort(values, axis=1)
    return np.where(counts >= fewest, ordered[np.arange(len(values)), np.maximum(counts - 1, 0) // 2], np.nan)


def _swaps(quotes: Quotes, cells: Indices, among: np.ndarray) -> Indices:
    """For each move, the column that took over its price on that day while it took that one's; or -1."""
    columns, rows, departures = cells
    closes = (quotes.adjusted if quotes.close is None else quotes.close).to_numpy(float)
    with np.errstate(all="ignore"):
        after, before = np.log(closes[rows, columns]), np.log(closes[departures, columns])
    partners, room = np.full(len(rows), -1), np.minimum(np.abs(after - before) / 4, _SWAP_TOLERANCE)
    chosen = np.flatnonzero(among)
    falls, rises = chosen[after[chosen] < before[chosen]], chosen[after[chosen] > before[chosen]]
    fall, rise = np.nonzero(rows[falls, None] == rows[rises])
    one, other = falls[fall], rises[rise]
    crossed = (np.abs(after[one] - before[other]) < room[one]) & (
        np.abs(after[other] - before[one]) < room[other]
    )
    # Swapped volumes would rise in one and fall in the other. Heavy trading in both is news in both.
    traded = (_relative_volume(quotes, rows[each[crossed]], columns[each[crossed]]) for each in (one, other))
    crossed[crossed] = ~(np.minimum(*traded) > _NEWS)
    partners[one[crossed]], partners[other[crossed]] = columns[other[crossed]], columns[one[crossed]]
    return partners
