"""Accounts: which portfolio each one follows, and how its orders are made."""

import re
from collections.abc import Mapping
from typing import Annotated, get_origin

from pydantic import ConfigDict, Field

from portfolio.accounting.orders import OrderSettings
from portfolio.allocation.bands import Bands
from portfolio.errors import InputError
from portfolio.files import FileSetting
from portfolio.files.accounts import read_accounts
from portfolio.files.currencies import CurrencyCode
from portfolio.validation import ONE_OR_SEVERAL, suggest

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
NAME_RULE = "must be up to 64 letters, digits, '_', '.' and '-'"
_IN_MONEY = ("fee", "min_order")


class AccountSettings(OrderSettings):
    """A key of orders that it leaves out is its portfolio's."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    portfolio: str = Field(description="The name of the portfolio that the account follows.")
    number: Annotated[tuple[str, ...], ONE_OR_SEVERAL] = Field(
        (),
        description="What the broker's files call the account. The accounts in a list of numbers are added "
        "up.",
    )
    currency: CurrencyCode | None = Field(
        None,
        description="The currency of its value, returns and fees, and of cash whose currency is not named. "
        "Left out, it is the portfolio's. Another one needs exchange rates. See "
        "docs/global.md#currencies.",
    )
    bands: Bands | None = Field(
        None,
        description="Inside these bands the account is left alone. Left out, they are the portfolio's. See "
        "docs/fixed-weights.md#bands.",
    )
    max_drift: float = Field(
        0.05,
        gt=0,
        le=1,
        description="Without bands, the account is off its targets when its drift passes this fraction of "
        "its value.",
    )
    cash_tolerance: float = Field(
        0.002,
        ge=0,
        le=0.05,
        description="The fraction of the account's value by which an import's cash may differ for no known "
        "reason.",
    )

    def orders(self, shared: OrderSettings, rate: float) -> OrderSettings:
        """`rate` is the price of the account's currency in the portfolio's, which `shared` counts in."""
        own = {key: getattr(self, key) for key in self.model_fields_set & OrderSettings.model_fields.keys()}
        if own.get("fractional_shares") or "lot_size" in own:
            own = {"fractional_shares": False, "lot_size": 1} | own
        for key in own.keys() & {"do_not_buy", "do_not_sell"}:
            own[key] += getattr(shared, key)
        own["lots"] = shared.lots | self.lots
        return shared.model_copy(update={key: getattr(shared, key) / rate for key in _IN_MONEY} | own)


def all_accounts(
    declared: Mapping[str, AccountSettings], file: FileSetting | None, portfolios: Mapping[str, object]
) -> dict[str, AccountSettings]:
    """Each portfolio's own account, and then those that follow one."""
    listed = {} if file is None else _of_a_file(file)
    for name in sorted(listed.keys() & declared.keys()):
        raise InputError(f"accounts.{name} is in accounts_file too. Keep one of them.")
    accounts = {**declared, **listed}
    owners: dict[str, str] = {}
    for name, account in accounts.items():
        if not NAME.fullmatch(name):
            raise InputError(f"accounts: the name {name!r} {NAME_RULE}.")
        if account.portfolio not in portfolios:
            hint = suggest(account.portfolio, portfolios)
            raise InputError(
                f"accounts.{name}.portfolio: there is no portfolio '{account.portfolio}'. {hint}"
            )
        if name in portfolios and name != account.portfolio:
            raise InputError(f"accounts.{name}: that is the own account of the portfolio {name}. Rename it.")
        for label in (name, *account.number):
            if (other := owners.setdefault(label.casefold(), name)) != name:
                raise InputError(f"accounts.{name}: '{label}' also names the account {other}.")
    return {name: AccountSettings(portfolio=name) for name in portfolios} | accounts


def _of_a_file(file: FileSetting) -> dict[str, AccountSettings]:
    kinds = {
        key: float if field.annotation is float else get_origin(field.annotation)
        for key, field in AccountSettings.model_fields.items()
    }
    cells = {key: kind if kind in (float, tuple, dict) else str for key, kind in kinds.items()}
    accounts = {}
    for name, keys in read_accounts(file.path, file, cells | {"bands": dict}).items():
        try:
            accounts[name] = AccountSettings.parse(keys)
        except InputError as error:
            raise InputError(f"{file.path}, account {name}: {error}") from None
    return accounts
