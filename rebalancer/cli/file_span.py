"""The commonest reason for a lack of prices: the files do not reach the day that was asked for."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING

from portfolio.errors import DataError

if TYPE_CHECKING:
    from portfolio.service.workspace import Workspace


def file_span_advice(workspace: "Workspace", name: str, as_of: date | None) -> str:
    """Where the portfolio's files begin and end, if the day lies outside them. Otherwise nothing."""
    from portfolio.market.sources import fetch_quotes

    config = workspace.config
    if config.prices.source != "files":
        return ""
    quotes = fetch_quotes(config.prices, dict.fromkeys(config.universe(name)), date.today()).quotes
    days = quotes.adjusted.dropna(how="all").index
    if days.empty:
        return ""
    first, last, day = days[0].date(), days[-1].date(), workspace.desk(name, as_of).as_of
    if first <= day <= last:
        return ""
    return f"The files run from {first} to {last}. Update them, or add --as-of {last}."


@contextmanager
def naming_the_file_span(workspace: "Workspace", name: str, as_of: date | None) -> Iterator[None]:
    from portfolio.market.eligibility import WaitingForPricesError

    try:
        yield
    except WaitingForPricesError as error:
        raise DataError(f"{error} {file_span_advice(workspace, name, as_of)}".rstrip()) from None
