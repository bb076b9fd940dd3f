"""Finding many tickers in a table at once."""

from collections.abc import Mapping, Sequence
from itertools import repeat

import numpy as np

from portfolio.units import Indices


class Places:
    """A backtest asks about the same tickers day after day, so the last answer is kept."""

    def __init__(self, by_ticker: Mapping[str, int]) -> None:
        self._by_ticker = by_ticker
        self._last: tuple[Sequence[str], Indices] = (), np.zeros(0, np.intp)

    def of(self, tickers: Sequence[str]) -> Indices:
        """-1 for a ticker that has none. Do not write to it."""
        asked, places = self._last
        if tickers is not asked and tickers != asked:
            places = np.fromiter(map(self._by_ticker.get, tickers, repeat(-1)), np.intp, len(tickers))
            self._last = tickers[:], places
        return places
