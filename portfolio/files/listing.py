"""What is known about a ticker beside its prices."""

import re
from dataclasses import dataclass
from enum import StrEnum

ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}\d")


class InstrumentKind(StrEnum):
    SHARE = "share"
    ETF = "etf"
    FUND = "fund"  # its price may come a day late
    BILL = "bill"  # a bill fund or money fund, whose price may stand still, and come a day late
    CRYPTO = "crypto"


@dataclass(frozen=True)
class Listing:
    """None is not known. `currency` is as the prices are written, so it may be a small unit such as GBX."""

    currency: str | None = None
    calendar: str | None = None
    isin: str | None = None
    kind: InstrumentKind | None = None
    name: str | None = None
