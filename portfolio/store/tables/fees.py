"""The borrowing fees that track records were charged."""

from datetime import date

from sqlmodel import Field

from portfolio.store.tables.fields import Row, json_field


class BorrowingFee(Row, table=True):
    """Yearly basis points by ticker, from the close of `day` until the next row. Rows never change."""

    __tablename__ = "borrowing_fee"
    portfolio: str = Field(primary_key=True, foreign_key="portfolio.name")
    day: date = Field(primary_key=True)
    bps: dict[str, float] = json_field()
