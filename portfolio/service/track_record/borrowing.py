"""The borrowing fees of a track record: as recorded for the days it has booked, and from the file after."""

from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import pandas as pd
from sqlmodel import Session

from portfolio.accounting.ledger import Ledger
from portfolio.market.data import MarketData
from portfolio.market.references.trading_terms import BorrowingFees
from portfolio.store.portfolios import borrowing_fees_since
from portfolio.store.tables import BorrowingFee, PortfolioState
from portfolio.units import Matrix


@dataclass(frozen=True, eq=False)
class ChargedFees:
    """The fees at the closes before `open_from` have been charged, so the file has no say in them."""

    market: MarketData
    recorded: BorrowingFees | None
    open_from: np.datetime64

    @classmethod
    def load(cls, session: Session, portfolio: str, market: MarketData, since: date) -> Self:
        rows, recorded = borrowing_fees_since(session, portfolio, since), None
        if rows:
            frame = pd.DataFrame([row.bps for row in rows], pd.DatetimeIndex([row.day for row in rows]))
            recorded = BorrowingFees("borrow_bps", frame).following(market.history.names)
        state = session.get(PortfolioState, portfolio)
        return cls(market, recorded, np.datetime64((state and state.tracked_on) or market.history.days[0]))

    @property
    def are_known(self) -> bool:
        return bool(self.recorded or self._in_file)

    def over(self, dates: np.ndarray) -> Matrix:
        tickers, latest = self.market.history.tickers, self._in_file or self.recorded
        assert latest is not None
        fees = latest.over(dates, tickers)
        if self.recorded is not None and (booked := dates < self.open_from).any():
            fees[booked] = self.recorded.over(dates[booked], tickers)
        return fees

    def record(self, session: Session, portfolio: str, ledger: Ledger) -> None:
        """Store each change among the fees that `ledger` has just been charged."""
        history = self.market.history
        if self._in_file is None or ledger.opened is None:
            return
        dates = history.dates[ledger.opened : ledger.day]
        dates = dates[dates >= self.open_from]
        before = None if self.recorded is None else self.recorded.over(history.dates[-1:], history.tickers)[0]
        for day, fees in zip(pd.DatetimeIndex(dates).date, self.over(dates), strict=True):
            if before is None or (fees != before).any():
                names = (history.names.called_on(ticker, day) for ticker in history.tickers)
                session.add(
                    BorrowingFee(
                        portfolio=portfolio, day=day, bps=dict(zip(names, fees.tolist(), strict=True))
                    )
                )
            before = fees

    @property
    def _in_file(self) -> BorrowingFees | None:
        return self.market.references.get("borrow_bps")
