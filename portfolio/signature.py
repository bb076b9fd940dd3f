"""Who acts, and why."""

import getpass
import os
from dataclasses import dataclass

from portfolio.errors import InputError

MAX_TEXT = 2000


@dataclass(frozen=True)
class Signature:
    actor: str
    reason: str

    def __post_init__(self) -> None:
        for label, text in (("name", self.actor), ("reason", self.reason)):
            if len(text) > MAX_TEXT or not "".join(text.split()).isprintable():
                raise InputError(f"The {label} must be printable text of at most {MAX_TEXT} characters.")

    def require_reason_to_accept(self) -> None:
        if not self.reason:
            raise InputError("Accepting needs a reason, for the record.")


def sign(reason: str, actor: str | None = None) -> Signature:
    return Signature(actor or _login_name(), reason.strip())


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under an id that has no name.
        return f"uid {os.getuid()}"
