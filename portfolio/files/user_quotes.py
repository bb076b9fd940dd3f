"""Quotes that a user made in Python, for a function or as the answer of their own source."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from portfolio.files.corporate_action import CorporateAction
from portfolio.files.listing import Listing
from portfolio.files.prices import quotes_from_frame
from portfolio.files.quotes import Quotes, SourceNote
from portfolio.validation import wrong_type


def require_types(quotes: Quotes) -> None:
    for name in ("adjusted", "close", "volume", "splits"):
        frame = getattr(quotes, name)
        if not isinstance(frame, pd.DataFrame) and (frame is not None or name == "adjusted"):
            raise wrong_type(f"Quotes.{name}", "a DataFrame of dates by tickers", frame)
    for name, kind in (("currencies", str), ("identities", str), ("listings", Listing)):
        given = getattr(quotes, name)
        if not isinstance(given, Mapping) or not all(isinstance(each, kind) for each in given.values()):
            raise wrong_type(f"Quotes.{name}", f"{name} by ticker, each a {kind.__name__}", given)
    for name, item in (("actions", CorporateAction), ("notes", SourceNote)):
        given = getattr(quotes, name)
        if not isinstance(given, list | tuple) or not all(isinstance(each, item) for each in given):
            raise wrong_type(f"Quotes.{name}", f"a list of {item.__name__}", given)


def tidied(given: Quotes) -> Quotes:
    """Each frame checked as a bare one is. What `given` states comes before what its prices' frame says."""
    tidy = quotes_from_frame(given.adjusted)

    def aligned(frame: pd.DataFrame | None, otherwise: pd.DataFrame | None) -> pd.DataFrame | None:
        if frame is None or not frame.notna().any(axis=None):
            return otherwise
        # Read as volumes are, which may be sparse and of any size.
        return frame if _is_like(frame, tidy.adjusted) else quotes_from_frame(given.adjusted, frame).volume

    return replace(
        tidy,
        close=aligned(given.close, tidy.close),
        volume=aligned(given.volume, tidy.volume),
        splits=aligned(given.splits, tidy.splits),
        currencies={**tidy.currencies, **given.currencies},
        identities={**tidy.identities, **given.identities},
        actions=tuple(dict.fromkeys([*tidy.actions, *given.actions])),
        notes=(*tidy.notes, *given.notes),
        listings=given.listings,
    )


def _is_like(frame: pd.DataFrame, tidy: pd.DataFrame) -> bool:
    same_labels = frame.index.equals(tidy.index) and frame.columns.equals(tidy.columns)
    return same_labels and set(frame.dtypes) == set(tidy.dtypes) and not np.isinf(frame.to_numpy()).any()
