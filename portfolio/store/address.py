"""Which database to use, and keeping its password out of sight."""

import os
from pathlib import Path
from urllib.parse import quote

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from portfolio.errors import InputError
from portfolio.home import home_folder

URL_VARIABLE = "REBALANCER_DATABASE_URL"
_FORM = "postgresql://USER:PASSWORD@HOST:5432/DATABASE, with any @ or / in the password percent-encoded"


def database_url(sqlite: Path | None = None) -> URL:
    written = os.environ.get(URL_VARIABLE, "").strip()
    if sqlite is not None or not written:
        return URL.create("sqlite", database=str(sqlite or home_folder() / "rebalancer.db"))
    # No message quotes the text: a malformed address cannot be told from its password.
    malformed = InputError(f"{URL_VARIABLE} is not a database address. Write it as {_FORM}.")
    try:
        url = make_url(written)
    except (ArgumentError, ValueError):
        raise malformed from None
    if url.get_backend_name() == "sqlite" and url.database:
        return url.set(drivername="sqlite", database=str(Path(url.database).absolute()))
    if url.get_backend_name() not in ("postgresql", "postgres") or "@" in f"{url.host}{url.database}":
        raise malformed
    return url.set(drivername="postgresql+psycopg")


def describe(url: URL) -> str:
    if url.get_backend_name() == "sqlite":
        return f"the SQLite database {url.database}"
    return f"the Postgres database {url.database or ''} at {url.host or 'its socket'}:{url.port or 5432}"


def redact(text: str, url: URL) -> str:
    for password in filter(None, (url.password, *url.normalized_query.get("password", ()))):
        text = text.replace(password, "***").replace(quote(password, safe=""), "***")
    return text
