"""Finding a Prefect server. Prefect is not imported here."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from portfolio.errors import BlockedError
from portfolio.home import home_folder

API_VARIABLE = "PREFECT_API_URL"
_ANSWER_SECONDS = 5


@dataclass(frozen=True)
class PrefectServer:
    """`environment` holds the settings that point a client at it, by the names of their variables."""

    environment: Mapping[str, str]

    @property
    def api_url(self) -> str:
        return self.environment[API_VARIABLE]


def prefect_folder() -> Path:
    return home_folder() / "prefect"


def address_file() -> Path:
    """Holds the address of the server that `serve` started, for as long as it runs."""
    return prefect_folder() / "api-url"


def is_up(api_url: str) -> bool:
    import httpx

    try:
        # Any answer short of an error will do: a login page or a 401 is for Prefect's own client to judge.
        return httpx.get(f"{api_url.rstrip('/')}/health", timeout=_ANSWER_SECONDS).status_code < 500
    except (httpx.HTTPError, httpx.InvalidURL):
        return False


def configured_server() -> PrefectServer | None:
    """The server that the environment names, which must then be up."""
    api_url = os.environ.get(API_VARIABLE)
    if api_url and not is_up(api_url):
        place = urlsplit(api_url).netloc.rpartition("@")[2]
        raise BlockedError(
            f"Prefect at {place} cannot be reached, so nothing was run. Start it, or unset {API_VARIABLE} "
            "to run without it."
        )
    return PrefectServer({API_VARIABLE: api_url}) if api_url else None


def find_server() -> PrefectServer | None:
    """The configured server, or else that of `serve`."""
    if (server := configured_server()) is not None:
        return server
    if not address_file().exists() or not is_up(api_url := address_file().read_text()):
        return None
    return PrefectServer({API_VARIABLE: api_url, "PREFECT_HOME": str(prefect_folder())})
