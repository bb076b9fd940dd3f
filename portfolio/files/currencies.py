"""Currencies as files write them."""

import re
from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator

_DOLLARS = ("USD", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "MXN", "CLP", "ARS", "COP")
_CROWNS = ("SEK", "NOK", "DKK", "ISK")
_CODES = (
    *_DOLLARS, *_CROWNS, "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "KRW", "BRL", "ZAR", "ILS", "PLN", "CZK",
    "HUF", "TRY", "RUB", "THB", "IDR", "MYR", "PHP", "SAR", "AED", "VND",
)  # fmt: skip
COMMON_CODES = frozenset(_CODES)
# These count only where nothing but a currency can stand, since many are tickers or words too.
_RARER_CODES = """
    AFN ALL AMD ANG AOA AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BSD BTN BWP BYN BZD CDF CNH CRC CUP CVE
    DJF DOP DZD EGP ERN ETB FJD FKP GEL GHS GIP GMD GNF GTQ GYD HNL HTG IQD IRR JMD JOD KES KGS KHR KMF KPW
    KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MZN NAD NGN NIO NPR OMR
    PAB PEN PGK PKR PYG QAR RON RSD RWF SBD SCR SDG SHP SLE SOS SRD SSP STN SVC SYP SZL TJS TMT TND TOP TTD
    TZS UAH UGX UYU UZS VES VUV WST XAF XCD XCG XDR XOF XPF YER ZMW ZWG
"""
# The ECB's history still has their columns.
_RETIRED_CODES = ("CYP", "EEK", "HRK", "LTL", "LVL", "MTL", "ROL", "SIT", "SKK", "TRL")
ISO_CODES = COMMON_CODES | {*_RARER_CODES.split(), *_RETIRED_CODES}
_SIGNS = {
    "€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₪": "ILS", "₺": "TRY", "₽": "RUB", "zł": "PLN",
    "円": "JPY", "US$": "USD", "R$": "BRL", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD",
    "HK$": "HKD", "NZ$": "NZD", "S$": "SGD", "NT$": "TWD", "Fr.": "CHF",
}  # fmt: skip
_SHARED_SIGNS = {"$": _DOLLARS, "¥": ("JPY", "CNY"), "kr": _CROWNS}
_HUNDREDTHS = {"GBp": "GBP", "GBX": "GBP", "GBx": "GBP", "p": "GBP", "ZAc": "ZAR", "ZAC": "ZAR", "ILA": "ILS"}

CURRENCY = "|".join(map(re.escape, [*_CODES, *_SIGNS, *_SHARED_SIGNS, *_HUNDREDTHS]))
_IN_NAME = re.compile(rf"[(\[]\s*(?:in )?({CURRENCY})\s*[)\]]|[ _]({CURRENCY})$")


def whole_unit(written: str) -> tuple[str, float]:
    """The currency, and how many of the written unit make one of it: ("GBP", 100) for pence."""
    if written in _HUNDREDTHS:
        return _HUNDREDTHS[written], 100.0
    return written if written in _SHARED_SIGNS else _SIGNS.get(written, written.upper()), 1.0


def quoted_unit(written: str) -> str | None:
    """An ISO code, or a small unit that `whole_unit` knows; None for anything else, such as a bare $."""
    if written in _HUNDREDTHS:
        return written
    code = _SIGNS.get(written, written.upper())
    return code if code in ISO_CODES or code in _HUNDREDTHS else None


def is_shared_sign(written: str) -> bool:
    return written in _SHARED_SIGNS


def currency_in_name(name: str) -> str | None:
    """The currency in a header such as "Close (GBX)"."""
    match = _IN_NAME.search(name)
    return match and (match[1] or match[2])


def without_vague_signs(currencies: Mapping[str, str]) -> dict[str, str]:
    """Leave out a sign that several currencies share, unless it shows that the tickers' currencies differ."""
    present = set(currencies.values())
    vague = {sign for sign, codes in _SHARED_SIGNS.items() if present <= {sign, *codes}}
    return {ticker: currency for ticker, currency in currencies.items() if currency not in vague}


def _iso_code(written: str) -> str:
    if written.upper() not in ISO_CODES or written in _HUNDREDTHS:
        raise ValueError(f"{written!r} is not a currency's code, such as USD or EUR")
    return written.upper()


CurrencyCode = Annotated[str, AfterValidator(_iso_code)]
