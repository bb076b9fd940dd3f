"""A source of the user's own: a function of tickers and two days that gives their adjusted closes."""

from dataclasses import replace
from datetime import date

import pandas as pd
from pydantic import InstanceOf

from portfolio.errors import InputError
from portfolio.files.quotes import Quotes
from portfolio.files.user_quotes import require_types, tidied
from portfolio.market.sources.source import BEGINNING, Fetched, Since, Source, select
from portfolio.user_code import UserCode


class UserSource(Source):
    code: InstanceOf[UserCode]

    def __str__(self) -> str:
        return str(self.code)

    def fetch(self, since: Since, until: date) -> Fetched:
        answer = self.code(list(since), min(day or BEGINNING for day in since.values()), until)
        try:
            with self.code.reading_its_answer():
                quotes = self._as_quotes(answer)
        except InputError as error:
            raise self.code.fault(f"gave prices that cannot be used: {str(error).rstrip('.')}") from None
        return select(quotes, since, until, f"the answer of {self.code.name}")

    def _as_quotes(self, answer: object) -> Quotes:
        """It gets the checks of a frame that is passed to the Python functions."""
        given = Quotes(answer) if isinstance(answer, pd.DataFrame) else answer
        if not isinstance(given, Quotes):
            kind = "None" if answer is None else f"a {type(answer).__name__}"
            raise self.code.fault(f"must give a DataFrame of dates by tickers, but gave {kind}")
        require_types(given)
        if given.adjusted.notna().any(axis=None):
            return tidied(given)
        no_bars = pd.DataFrame(index=pd.DatetimeIndex([]), columns=given.adjusted.columns, dtype=float)
        return replace(given, adjusted=no_bars, close=None, volume=None, splits=None, currencies={})
