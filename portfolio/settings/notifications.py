"""Who is told of what. An address is a secret, so the settings say only where it is kept."""

import os
from collections.abc import Mapping
from typing import Any, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from portfolio.errors import InputError
from portfolio.validation import Settings, SettingsPath

Event = Literal["targets", "proposal", "failure", "account"]
_LONGEST_ADDRESS = 8192


class Receiver(Settings):
    address_variable: str | None = Field(
        None, description="The name of the environment variable that holds the receiver's Apprise address."
    )
    address_file: SettingsPath | None = Field(
        None, description="A file with the address as its one line, in place of `address_variable`."
    )
    events: tuple[Event, ...] = Field(
        get_args(Event), min_length=1, description="What the receiver is told of. See docs/notifications.md."
    )
    portfolios: tuple[str, ...] | None = Field(
        None,
        min_length=1,
        description="The portfolios that the receiver hears about, with their accounts. Left out, it hears "
        "about all.",
    )

    @field_validator("address_variable")
    @classmethod
    def _is_a_name(cls, name: str | None) -> str | None:
        if name is not None and not (name.isidentifier() and name.isascii()):
            raise ValueError("give the name of an environment variable, such as DESK_ADDRESS")
        return name

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if (self.address_variable is None) == (self.address_file is None):
            raise ValueError("give either address_variable or address_file")
        return self

    def wants(self, event: Event, portfolio: str) -> bool:
        return event in self.events and (self.portfolios is None or portfolio in self.portfolios)

    def address(self) -> str:
        """Read at each sending, so that it is in no object that is stored, shown or sent to a worker."""
        if self.address_file is None:
            place, text = (
                f"The variable {self.address_variable}",
                os.environ.get(str(self.address_variable), ""),
            )
        else:
            place = f"The file {self.address_file}"
            try:
                with self.address_file.open(encoding="utf-8-sig") as file:
                    text = file.read(_LONGEST_ADDRESS)
            except OSError as error:
                raise InputError(f"{place} cannot be read: {error.strerror}.") from None
            except UnicodeDecodeError:
                raise InputError(f"{place} is not UTF-8 text. Save it as that.") from None
        lines = text.strip().splitlines()
        if len(lines) != 1:
            raise InputError(
                f"{place} must hold one address, and has {'several lines' if lines else 'none'}."
            )
        return lines[0].strip("\"'")


def refuse_addresses(written: Any) -> Any:
    """Before any other check, whose message would quote the value."""
    if isinstance(written, str) and "://" in written:
        raise ValueError(
            "an address is a secret, and does not belong in this file. Put it in an environment variable, "
            'and name that under [notifications.NAME], as in address_variable = "DESK_ADDRESS"'
        )
    if isinstance(written, Mapping | list):
        for each in [*written, *written.values()] if isinstance(written, Mapping) else written:
            refuse_addresses(each)
    return written
