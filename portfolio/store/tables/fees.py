"""The borrowing fees that track records were charged."""

from datetime import date

from sqlmodel import Field, SQLModel

from portfolio.store.tables.fields import json_field


class BorrowingFee(SQLModel, table=True):
    """Yearly basis points by ticker, from the close of `day` until the next row. Rows never change."""

    __tablename__ = "borrowing_fee"
    portfolio: str = Field(primary_key=True, foreign_key="portfolio.name")
    day: date = Field(primary_key=True)
    bps: dict[str, float] = json_field()
