"""Quotes that a user made in Python, for a function or as the answer of their own source."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from portfolio.files.corporate_action import CorporateAction
from portfolio.files.listing import Listing
from portfolio.files.prices import quotes_from_frame
from portfolio.files.quotes import Quotes, SourceNote
from portfolio.validation import wrong_type

_COLLECTIONS: dict[str, tuple[Any, type, str]] = {
    "currencies": (Mapping, str, "the codes of currencies by ticker"),
    "identities": (Mapping, str, "a code as text by ticker"),
    "listings": (Mapping, Listing, "a Listing by ticker"),
    "actions": (list | tuple, CorporateAction, "tuples or lists of CorporateAction"),
    "notes": (list | tuple, SourceNote, "tuples or lists of SourceNote"),
}


def require_types(quotes: Quotes) -> None:
    for name in ("adjusted", "close", "volume", "splits"):
        frame = getattr(quotes, name)
        if not isinstance(frame, pd.DataFrame) and (frame is not None or name == "adjusted"):
            raise wrong_type(f"Quotes.{name}", "a DataFrame of dates by tickers", frame)
    for name, (container, item, wanted) in _COLLECTIONS.items():
        given = getattr(quotes, name)
        if not isinstance(given, container):
            raise wrong_type(f"Quotes.{name}", wanted, given)
        for each in given.values() if isinstance(given, Mapping) else given:
            if not isinstance(each, item):
                raise wrong_type(f"Quotes.{name}", wanted, each)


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
