"""Today's weights in past crises. A position without prices of the time moves by the best evidence left."""

from datetime import date
from functools import partial
from typing import NamedTuple

import numpy as np

from portfolio.errors import DataError
from portfolio.market.data import MarketData
from portfolio.market.history import History, Status
from portfolio.research.risk.positions import Positions
from portfolio.research.risk.result import Replay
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
# With fewer tickers of the time, factors cannot be told from what befell each one.
_FEWEST_FOR_FACTORS = 10
# Fewer than those still do, if they explain this much of the variance of the positions that they stand for.
_LEAST_EXPLAINED = 0.5
# A yearly volatility outside these is not that of a market of shares.
_LIKE_SHARES = (0.08, 0.45)


def replays(positions: Positions, past: MarketData | None) -> list[Replay]:
    """`past` has the prices of those times, as far as there are any."""
    return [_replay(positions, past, episode) for episode in EPISODES]


def _replay(positions: Positions, past: MarketData | None, episode: Episode) -> Replay:
    tickers, held = positions.market.history.tickers, positions.held
    weights = positions.weights[held]
    returns = _returns_in(None if past is None else past.history, episode, tickers)
    existed = ~np.isnan(returns[0])
    absent = ~existed[held]
    own_prices = float(np.abs(weights[~absent]).sum() / np.abs(weights).sum()) if len(held) else 1.0
    result = partial(Replay, name=episode.name, start=episode.start, end=episode.end, own_prices=own_prices)
    moves, basis, note = returns[:, held], "prices", "Every position has its own prices."
    if absent.any():
        names = first_few([tickers[column] for column in held[absent].tolist()], 5)
        whose = "any position" if absent.all() else names
        note = f"There are no prices from {episode.start} to {episode.end} for {whose}."
        index = (
            None
            if past is None or past.index is None
            else _returns_in(past.index, episode, past.index.tickers)
        )
        if (by_factors := _by_factors(positions, returns, existed)) is not None:
            basis, stand_in = "factors", by_factors
            note += f" They follow their factors, as {np.count_nonzero(existed)} other tickers showed them."
        elif index is not None and not np.isnan(index[0, 0]):
            basis, stand_in = "index", index * _betas(positions)
            note += " They follow the index, by their betas."
        elif _is_like_shares(positions):
            basis, days = "published", len(returns)
            stand_in = np.full((days, 1), (1 + episode.published_return) ** (1 / days) - 1) * _betas(
                positions
            )
            note += (
                f" A rough figure: they move by their betas, as if the market fell by the S&P 500's "
                f"{-episode.published_return:.0%}. That misses what interest rates, sectors and styles did."
            )
        else:
            note += (
                " The market is not one of shares, so its fall is not known either. Add prices of that time."
            )
            return result(basis="none", total_return=None, worst_return=None, by_ticker={}, note=note)
        if len(moves) < len(stand_in):
            moves = np.full(stand_in.shape, np.nan)
        moves[:, absent] = np.maximum(stand_in[:, absent], -1.0)
    gains = weights * (np.cumprod(1 + moves, axis=0) - 1)
    of_cash, unknown = _of_cash(positions, past, episode)
    total = float(gains[-1].sum()) + sum(of_cash.values())
    return result(
        basis=basis,  # type: ignore[arg-type]
        total_return=total,
        worst_return=None
        if basis == "published"
        else min(float(gains.sum(axis=1).min()) + sum(of_cash.values()), total, 0.0),
        by_ticker=positions.named(gains[-1], of_cash),
        note=note + f" The rate of cash in {', '.join(unknown)} is taken to stand still." * bool(unknown),
    )


def _returns_in(history: History | None, episode: Episode, tickers: tuple[str, ...]) -> Matrix:
    """Days by `tickers`; NaN for one that was not priced from start to end."""
    if (
        history is None
        or not history.days[0].date() <= episode.start < episode.end <= history.days[-1].date()
    ):
        return np.full((int(np.busday_count(episode.start, episode.end)), len(tickers)), np.nan)
    first, last = history.row_of(episode.start), history.row_of(episode.end)
    status = history.status
    priced = ~np.isin(status[first : last + 1], (Status.UNLISTED, Status.NO_RATE)).any(axis=0)
    for row in (first, last):
        priced &= np.isin(status[max(row - _GRACE_ROWS, 0) : row + 1], (Status.GOOD, Status.PAUSED)).any(
            axis=0
        )
    columns = {history.tickers[column]: column for column in np.flatnonzero(priced).tolist()}
    places = np.array([columns.get(ticker, -1) for ticker in tickers])
    return np.where(places >= 0, history.booked[first + 1 : last + 1, places], np.nan)


def _by_factors(positions: Positions, returns: Matrix, existed: Mask) -> Matrix | None:
    """Days by the held: what today's factor model expects of each, given the tickers that did exist."""
    measured, witnesses = positions.measured, existed[positions.measured]
    if not witnesses.any():
        return None
    try:
        risk = positions.factors.risk
    except DataError:
        return None
    loadings, specific = risk.loadings, np.maximum(positions.factors.specific, 1e-12)
    weighted = loadings[witnesses] / specific[witnesses, None]
    uncertainty = np.linalg.inv(np.eye(loadings.shape[1]) + loadings[witnesses].T @ weighted)
    if np.count_nonzero(witnesses) < _FEWEST_FOR_FACTORS:
        exposure = (positions.weights[measured] * ~witnesses) @ loadings
        if exposure @ uncertainty @ exposure > (1 - _LEAST_EXPLAINED) * (exposure @ exposure):
            return None
    # A position that is too new to have exposures has the mean ones.
    everyone = np.tile(loadings.mean(axis=0), (len(measured), 1))
    everyone[measured] = loadings
    return returns[:, measured & existed] @ weighted @ uncertainty @ everyone[positions.held].T


def _betas(positions: Positions) -> Matrix:
    return positions.held_slopes(positions.market_returns[:, None]).T


def _is_like_shares(positions: Positions) -> bool:
    volatility = np.nanstd(positions.market_returns) * positions.market.year_days**0.5
    return bool(_LIKE_SHARES[0] <= volatility <= _LIKE_SHARES[1])


def _of_cash(
    positions: Positions, past: MarketData | None, episode: Episode
) -> tuple[dict[str, float], list[str]]:
    """What each foreign balance gained, and the currencies that have no rates of the time."""
    gains, days = {}, None if past is None else past.history.days
    if (
        past is not None
        and days is not None
        and days[0].date() <= episode.start
        and episode.end <= days[-1].date()
    ):
        first, last = past.history.row_of(episode.start), past.history.row_of(episode.end)
        for code in positions.foreign_cash.keys() & past.conversion.prices.keys():
            if np.isfinite(growth := past.conversion.price(code, last) / past.conversion.price(code, first)):
                gains[code] = positions.foreign_cash[code] * (growth - 1)
    return gains, sorted(positions.foreign_cash.keys() - gains.keys())
