"""The prices, volumes and corporate actions that a Python function was given, checked."""

from dataclasses import replace

import pandas as pd

from portfolio.decision.arguments.currencies import table_or_file
from portfolio.errors import InputError
from portfolio.files import actions_from_frame, quotes_from_frame, read_actions
from portfolio.files.corporate_action import CorporateAction
from portfolio.files.quotes import Quotes
from portfolio.files.user_quotes import require_types, tidied
from portfolio.validation import wrong_type


def quotes_of(prices: object, volume: object) -> Quotes:
    if not isinstance(volume, pd.DataFrame | None):
        raise wrong_type("volume", "a DataFrame of dates by tickers", volume)
    if isinstance(prices, pd.DataFrame):
        return quotes_from_frame(prices, volume)
    if not isinstance(prices, Quotes):
        wanted = "a DataFrame of dates by tickers, such as portfolio.read_prices(path) gives"
        raise wrong_type("prices", wanted, prices)
    require_types(prices)
    if volume is not None and prices.volume is not None and prices.volume.notna().any(axis=None):
        raise InputError("volume: the prices come with volumes of their own. Give only one of the two.")
    return tidied(prices if volume is None else replace(prices, volume=volume))


def actions_of(actions: object) -> tuple[CorporateAction, ...]:
    if actions is None:
        return ()
    if isinstance(actions, list | tuple) and all(isinstance(each, CorporateAction) for each in actions):
        return tuple(actions)
    return table_or_file("actions", actions, actions_from_frame, read_actions)
