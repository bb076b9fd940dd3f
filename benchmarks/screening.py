"""Speed of the price screen, and what it finds: `python -m benchmarks.screening [PRICES [VOLUME]]`.

Without a file it runs on simulated markets of several sizes. Times are the best of five, in processor time.
"""

import sys
from collections import Counter
from datetime import date
from pathlib import Path

from benchmarks.study import best_seconds
from portfolio.files import read_quotes, read_volume
from portfolio.files.quotes import Quotes
from portfolio.market.history import History, Status
from portfolio.market.screen import screen
from portfolio.market.simulated import simulate_market

WINDOW = 500


def read_windows(history: History, ends: range) -> None:
    for end in ends:
        history.window(end, WINDOW)
        history.counts(end, WINDOW)


def report(name: str, quotes: Quotes) -> None:
    history = screen(quotes)
    days, tickers = history.booked.shape
    month_ends = range(1, days, 21)
    # One window is included, because it builds the arrays that all later ones share.
    screening = best_seconds(lambda: read_windows(screen(quotes), month_ends[:1]))
    reading = best_seconds(lambda: read_windows(history, month_ends)) / len(month_ends)
    held = (history.status >= Status.SUSPECT).mean(axis=1)
    print(f"{name}: {days:,} days by {tickers:,} tickers")
    print(f"  screen {screening * 1e3:.1f} ms, {screening / history.booked.size * 1e9:.1f} ns a price")
    print(f"  window and counts {reading * 1e6:.1f} µs")
    print(f"  most names suspect, paused or stale: {held.max():.1%} on {history.days[held.argmax()].date()}")
    for (kind, outcome), count in sorted(Counter((f.kind, f.outcome) for f in history.findings).items()):
        print(f"  {kind}, {outcome}: {count}")


def main(prices: str | None = None, volume: str | None = None) -> None:
    if prices is None:
        for assets in (80, 450, 2000):
            report("simulated", simulate_market(assets=assets, until=date(2026, 12, 31)))
        return
    quotes = read_quotes(Path(prices))
    if volume is not None:
        quotes = Quotes(quotes.adjusted, volume=read_volume(Path(volume)).reindex_like(quotes.adjusted))
    report(prices, quotes)


if __name__ == "__main__":
    main(*sys.argv[1:3])
