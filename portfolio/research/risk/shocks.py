"""A user's scenario: some things move as stated, and the rest follows by its regression on them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from portfolio.covariance.factors.regression import MARKET
from portfolio.covariance.gaps import equal_weighted_market
from portfolio.errors import DataError, InputError
from portfolio.market.directory import names_of
from portfolio.research.breakdowns import CURRENCY, FACTOR
from portfolio.research.risk.positions import Positions, slopes_on
from portfolio.research.risk.result import Shocked
from portfolio.units import Mask, Vector

DEFAULT_SHOCKS = {"market falls 10%": {MARKET: -0.1}}


class _Driver(NamedTuple):
    """Its returns over the window, and either the tickers that it names or its currency."""

    returns: Vector
    members: Mask | None = None
    currency: str | None = None


def shocked(positions: Positions, name: str, moves: Mapping[str, float]) -> Shocked:
    with names_of(f"shocks.{name}"):
        drivers = [(_driver(positions, each), move) for each, move in moves.items()]
    market, held, weights = positions.market, positions.held, positions.weights[positions.held]
    rates = {driver.currency: move for driver, move in drivers if driver.currency}
    exchange = np.array([rates.get(code or "", 0.0) for code in market.currencies])
    stated = np.full(len(exchange), np.nan)
    named = [(driver.members, move) for driver, move in drivers if driver.members is not None]
    # The narrowest name has the last word: a ticker over its group.
    for members, move in sorted(named, key=lambda pair: -np.count_nonzero(pair[0])):
        stated[members] = move
    direct = (1 + np.nan_to_num(stated)) * (1 + exchange) - 1
    # A ticker that is too new has its own move, but tells nothing about the others.
    telling = [(each, move) for each, move in drivers if np.isfinite(each.returns).mean() >= 0.05]
    followed, of_cash = direct[held], dict.fromkeys(positions.foreign_cash, 0.0)
    if telling:
        series = np.column_stack([each.returns for each, _ in telling])
        sizes = np.array(
            [move if each.members is None else direct[each.members].mean() for each, move in telling]
        )
        following = np.maximum(positions.held_slopes(series) @ sizes, -1.0)
        followed = np.where(np.isnan(stated[held]), following, followed)
        for code in of_cash:
            slopes = slopes_on(series, positions.rate_returns(code)[:, None])
            of_cash[code] = float(np.nan_to_num(slopes[0]) @ sizes)
    cash = positions.foreign_cash
    of_cash = {code: cash[code] * rates.get(code, move) for code, move in of_cash.items()}
    alone = float(weights @ direct[held]) + sum(cash[code] * rates.get(code, 0.0) for code in cash)
    return Shocked(
        name=name,
        moves=dict(moves),
        direct_return=alone if named or rates else None,
        total_return=float(weights @ followed) + sum(of_cash.values()),
        by_ticker=positions.named(weights * followed, of_cash),
    )


def _driver(positions: Positions, name: str) -> _Driver:
    """A ticker or a group comes before a factor or a currency of that name, unless it says `factor:NAME`."""
    market, (kind, _, label) = positions.market, name.partition(":")
    if name == MARKET:
        return _Driver(positions.market_returns)
    if kind in (FACTOR, CURRENCY) and (found := _factor_or_currency(positions, label, kind)):
        return found
    try:
        members = market.directory.ticker_or_group(name).among(market.history.tickers)
    except InputError as error:
        if found := _factor_or_currency(positions, name, CURRENCY) or _factor_or_currency(
            positions, name, FACTOR
        ):
            return found
        if market.index is not None and name == market.index.tickers[0]:
            return _Driver(positions.market_returns)
        raise InputError(f"{error} A shock may also name {MARKET}, a factor or a foreign currency.") from None
    if not members.any():
        raise InputError(f"no ticker of the portfolio is in '{name}'.")
    return _Driver(equal_weighted_market(positions.window[:, members]), members)


def _factor_or_currency(positions: Positions, name: str, kind: str) -> _Driver | None:
    if kind == CURRENCY:
        is_foreign = name in positions.market.conversion.prices
        return _Driver(positions.rate_returns(name), currency=name) if is_foreign else None
    try:
        factors = positions.factors
    except DataError:
        return None
    if name not in factors.names:
        return None
    place, returns = factors.names.index(name), np.full(len(positions.window), np.nan)
    if factors.returns is None:
        # A vendor's model has no returns, so those of the portfolio that mimics the factor stand for them.
        scale = np.maximum(factors.specific, 1e-12) ** -0.5
        mimic = np.linalg.pinv(factors.exposures * scale[:, None])[place] * scale
        return _Driver(np.nan_to_num(positions.fit.view.returns) @ mimic)
    returns[-len(factors.returns) :] = factors.returns[:, place]
    return _Driver(returns)
