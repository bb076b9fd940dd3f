"""Runs of days on which a price repeats, or is zero or less."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from portfolio.market.findings import Episode, Kind, Outcome
from portfolio.market.history import Status
from portfolio.market.ledger import Ledger, is_notable
from portfolio.units import Indices

STALE_DAYS = 10
# Prices rebuilt from stored returns may differ in their last digits.
SAME_PRICE = 1e-10
# With at least this many tickers and not one price, a day is a holiday that the file fills with zeros.
_WHOLE_MARKET_TICKERS = 5


@dataclass(frozen=True, eq=False)
class StaleRuns:
    """Long runs of one price, as cells.

    repeats, run_of_repeat: every repeat, and which run it belongs to.
    origins: where each run's price first appeared.
    """

    repeats: Indices
    run_of_repeat: Indices
    origins: Indices
    last_repeats: Indices


def find_stale_runs(ledger: Ledger) -> StaleRuns:
    """Call this while the ledger still holds moves at face value."""
    unchanged = (ledger.booked < SAME_PRICE) & (ledger.booked > -SAME_PRICE)
    has_move = ledger.usable.copy()
    has_move.ravel()[ledger.arrivals] = True
    repeats = np.flatnonzero(unchanged & has_move)
    before = ledger.previous(repeats)
    begins = before != np.append(-1, repeats[:-1])
    origins, last_repeats = before[begins], repeats[np.roll(begins, -1)]
    long = last_repeats - origins >= STALE_DAYS
    run = np.cumsum(begins) - 1
    kept = long[run]
    return StaleRuns(repeats[kept], (np.cumsum(long) - 1)[run[kept]], origins[long], last_repeats[long])


def mark_stale_runs(ledger: Ledger, runs: StaleRuns) -> None:
    """Once a run is long, its zero returns and the move that catches up afterwards leave the estimate."""
    status, booked = ledger.status.ravel(), ledger.booked.ravel()
    stale = runs.repeats[runs.repeats - runs.origins[runs.run_of_repeat] >= STALE_DAYS]
    status[stale[status[stale] == Status.GOOD]] = Status.STALE

    noticed = stale[np.searchsorted(stale, runs.origins + STALE_DAYS)] % ledger.length
    # A held crash can be booked on a day whose price repeats.
    flat = np.abs(booked[runs.repeats]) < SAME_PRICE
    ledger.withdraw(runs.repeats[flat], noticed[runs.run_of_repeat[flat]])

    catch_ups = runs.last_repeats[(runs.last_repeats + 1) % ledger.length > 0] + 1
    ledger.usable.ravel()[catch_ups[~is_notable(booked[catch_ups])]] = False


def stale_episodes(ledger: Ledger, runs: StaleRuns) -> Iterator[Episode]:
    for origin, last in zip(runs.origins.tolist(), runs.last_repeats.tolist(), strict=True):
        detail = f"the price did not change for {last - origin} trading days"
        first = int(runs.repeats[np.searchsorted(runs.repeats, origin, side="right")])
        yield _until_next_price(ledger, first, last, Kind.STALE, detail)


def non_positive_episodes(ledger: Ledger) -> Iterator[Episode]:
    """One episode for all the prices of zero or less between two good ones."""
    non_positive = ledger.prices <= 0
    if len(ledger.prices) >= _WHOLE_MARKET_TICKERS:
        holidays = np.count_nonzero(ledger.priced, axis=0) == 0
        holidays[-1:] = False  # Today's zeros hold up trading, so the operator must see them.
        non_positive &= ~holidays
    for column in np.flatnonzero(non_positive.any(axis=1)).tolist():
        days = np.flatnonzero(non_positive[column])
        prices_so_far = np.cumsum(ledger.priced[column])[days]
        for run in np.split(days + column * ledger.length, np.flatnonzero(np.diff(prices_so_far)) + 1):
            detail = f"a price of zero or less on {run.size} trading day{'s' * (run.size > 1)}"
            yield _until_next_price(ledger, int(run[0]), int(run[-1]), Kind.NON_POSITIVE, detail)


def _until_next_price(ledger: Ledger, first: int, last: int, kind: Kind, detail: str) -> Episode:
    column, last_day = divmod(last, ledger.length)
    episode = Episode(column, first % ledger.length, kind, detail)
    later = ledger.priced[column, last_day + 1 :]
    if later.any():
        episode.settled_on, episode.outcome = last_day + 1 + int(later.argmax()), Outcome.RESUMED
    return episode
