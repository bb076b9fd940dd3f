"""Today's weights in past crises. A position without prices of the time moves by the best evidence left."""

from contextlib import suppress
from datetime import date
from typing import NamedTuple

import numpy as np

from portfolio.errors import DataError
from portfolio.market.data import MarketData
from portfolio.market.history import History, Status
from portfolio.research.risk.positions import Positions
from portfolio.research.risk.result import Basis, Replay
from portfolio.research.risk.stand_ins import StandIns
from portfolio.units import Mask, Matrix
from portfolio.wording import first_few


class Episode(NamedTuple):
    """From the S&P 500's highest close to its lowest, with its fall between them, without dividends."""

    name: str
    start: date
    end: date
    published_return: float


EPISODES = (
    Episode("2008", date(2007, 10, 9), date(2009, 3, 9), -0.57),
    Episode("March 2020", date(2020, 2, 19), date(2020, 3, 23), -0.34),
    Episode("2022", date(2022, 1, 3), date(2022, 10, 12), -0.25),
)
# A price may be this many rows older than either end, as on a holiday.
_GRACE_ROWS = 3
# Fewer tickers of the time than this must explain much of the others' variance, or be most of the portfolio.
_FEWEST_FOR_FACTORS, _LEAST_EXPLAINED, _MOST_OF_IT = 10, 0.5, 0.8
# The yearly volatilities that a market of shares may have.
_MARKET_VOLATILITY = (0.08, 0.45)
_FEWEST_FOR_A_MARKET = 20


class _Guess(NamedTuple):
    """`moves` are days by the positions that have no prices."""

    basis: Basis
    moves: Matrix | None
    words: str


def replays(positions: Positions, past: MarketData | None) -> list[Replay]:
    """`past` has the prices of those times, as far as there are any. It is None if they are simulated."""
    return [_replay(positions, past, episode) for episode in EPISODES]


def _replay(positions: Positions, past: MarketData | None, episode: Episode) -> Replay:
    tickers, held = positions.market.history.tickers, positions.held
    weights, returns = positions.weights[held], _returns_in(past.history if past else None, episode, tickers)
    moves, absent = returns[:, held], np.isnan(returns[0, held])
    own_prices = 1 - float(np.abs(weights[absent]).sum() / (np.abs(weights).sum() or 1.0))
    guess, note = _Guess("prices", moves[:, absent], ""), "Every position has its own prices."
    if absent.any():
        guess = _guess(positions, past, episode, returns, absent, own_prices)
        names = first_few([tickers[column] for column in held[absent].tolist()], 5)
        whose = "any position" if absent.all() else names
        lack = f"There are no prices from {episode.start} to {episode.end} for {whose}."
        note = f"{'Simulated prices hold no crisis to replay.' if past is None else lack} {guess.words}"
    total, worst, by_ticker = None, None, {}
    if guess.moves is not None:
        moves[:, absent] = np.maximum(guess.moves, -1.0)
        gains, of_cash = weights * (np.cumprod(1 + moves, axis=0) - 1), _of_cash(positions, past, episode)
        path = gains.sum(axis=1) + sum(of_cash.values())
        total, by_ticker = float(path[-1]), positions.named(gains[-1], of_cash)
        worst = None if guess.basis == "published" else min(float(path.min()), 0.0)
        if unknown := sorted(positions.foreign_cash.keys() - of_cash.keys()):
            note += f" Cash in {', '.join(unknown)} has no rates of the time, and is taken to stand still."
    return Replay(
        name=episode.name,
        start=episode.start,
        end=episode.end,
        basis=guess.basis,
        own_prices=own_prices,
        total_return=total,
        worst_return=worst,
        by_ticker=by_ticker,
        note=note,
    )


def _guess(
    positions: Positions,
    past: MarketData | None,
    episode: Episode,
    returns: Matrix,
    absent: Mask,
    own_prices: float,
) -> _Guess:
    older = positions.measured & ~np.isnan(returns[0])
    if count := np.count_nonzero(older):
        with suppress(DataError):  # A vendor's model may be out of date.
            stand_ins = StandIns(positions, older, positions.held[absent])
            if (
                count >= _FEWEST_FOR_FACTORS
                or own_prices >= _MOST_OF_IT
                or stand_ins.explained >= _LEAST_EXPLAINED
            ):
                words = f"They follow their factors, as the tickers of the time showed them ({count} in all)."
                return _Guess("factors", returns[:, older] @ stand_ins.slopes, words)
    betas = positions.held_slopes(positions.market_returns[:, None])[absent].T
    if past is not None and past.index is not None and _covers(past.history, episode):
        index = _returns_in(past.index, episode, past.index.tickers)
        if not np.isnan(index[0, 0]):
            return _Guess("index", index * betas, "They follow the index, by their betas.")
    if not _has_a_market_of_shares(positions):
        return _Guess("none", None, "Add prices of that time, or set `market` to an index of shares.")
    daily = np.full((len(returns), 1), (1 + episode.published_return) ** (1 / len(returns)) - 1)
    words = (
        "A rough figure: they move by their betas, as if the market fell by the S&P 500's "
        f"{-episode.published_return:.0%}. That misses what interest rates, sectors and styles did."
    )
    return _Guess("published", daily * betas, words)


def _covers(history: History, episode: Episode) -> bool:
    return history.days[0].date() <= episode.start and episode.end <= history.days[-1].date()


def _returns_in(history: History | None, episode: Episode, tickers: tuple[str, ...]) -> Matrix:
    """Days by `tickers`; NaN for one that was not priced from start to end."""
    if history is None or not _covers(history, episode):
        return np.full((int(np.busday_count(episode.start, episode.end)), len(tickers)), np.nan)
    first, last, status = history.row_of(episode.start), history.row_of(episode.end), history.status
    priced = ~np.isin(status[first : last + 1], (Status.UNLISTED, Status.NO_RATE)).any(axis=0)
    for row in (first, last):
        recent = status[max(row - _GRACE_ROWS, 0) : row + 1]
        priced &= np.isin(recent, (Status.GOOD, Status.PAUSED)).any(axis=0)
    columns = {history.tickers[column]: column for column in np.flatnonzero(priced).tolist()}
    places = np.array([columns.get(ticker, -1) for ticker in tickers])
    return np.where(places >= 0, history.booked[first + 1 : last + 1, places], np.nan)


def _has_a_market_of_shares(positions: Positions) -> bool:
    """The mean of a few funds is none, and nor is an index of bonds or coins."""
    market, (low, high) = positions.market, _MARKET_VOLATILITY
    is_broad = market.index is not None or np.count_nonzero(positions.shares) >= _FEWEST_FOR_A_MARKET
    return bool(is_broad and low <= np.nanstd(positions.market_returns) * market.year_days**0.5 <= high)


def _of_cash(positions: Positions, past: MarketData | None, episode: Episode) -> dict[str, float]:
    """What each foreign balance gained, if there are rates of the time."""
    if past is None or not _covers(past.history, episode):
        return {}
    first, last = past.history.row_of(episode.start), past.history.row_of(episode.end)
    gains = {
        code: weight * (past.conversion.price(code, last) / past.conversion.price(code, first) - 1)
        for code, weight in positions.foreign_cash.items()
    }
    return {code: gain for code, gain in gains.items() if np.isfinite(gain)}
