"""What is checked of every request before any route sees it, and the headers of every answer."""

import re
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rebalancer.web.rendering import error_response
from rebalancer.web.uploads import MAX_UPLOAD_BYTES, TOO_LARGE

# The API takes a file in base64, which is a third longer.
MAX_BODY_BYTES = MAX_UPLOAD_BYTES * 3 // 2
_HEADERS = {
    # The pages have no script at all, and load nothing from anywhere else.
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
        "frame-ancestors 'none'; base-uri 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Protection:
    """`hosts` are the names under which it is reached. `origin` is its address behind a proxy, if any."""

    def __init__(self, app: ASGIApp, hosts: Collection[str], origin: str | None) -> None:
        self._app, self._hosts, self._origin = app, hosts, origin

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope)
        objection = self._objection(request)
        answer = self._app if objection is None else error_response(request, *objection)
        await answer(scope, receive, send_with_headers)

    def _objection(self, request: Request) -> tuple[int, str] | None:
        host = request.headers.get("host", "").lower()
        if re.sub(r":\d+$", "", host) not in self._hosts:
            return 400, "The console does not answer under this name. Start it with --url and its address."
        if request.method not in ("GET", "HEAD") and self._is_from_another_site(request, host):
            return 403, "This request came from another site, and was not carried out."
        if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return 413, TOO_LARGE
        return None

    def _is_from_another_site(self, request: Request, host: str) -> bool:
        """Browsers send one of these with each form, and no page can set them. The port counts too."""
        if (site := request.headers.get("sec-fetch-site")) is not None:
            return site not in ("same-origin", "none")
        origin = request.headers.get("origin")
        return origin is not None and origin not in (self._origin, f"http://{host}", f"https://{host}")


def host_of(url: str) -> str:
    """As the Host header spells it, without the port."""
    name = urlsplit(url).hostname or ""
    return f"[{name}]" if ":" in name else name
