"""Results and errors as pages. Jinja escapes all text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from portfolio.errors import InputError, RebalancerError, Remedy, StorageError
from portfolio.reports import analysis_tables
from rebalancer.cli.advice import with_advice
from rebalancer.cli.output import FIGURE, counted, percent, price_text
from rebalancer.web import charts
from rebalancer.web.declarations import ACTIONS

_NOTHING = "–"
# Remedies that the console has itself. For the others it names the command.
_REMEDIES = {
    Remedy.REBALANCE: "A rebalance makes a fresh one.",
    Remedy.REVIEW: "",
    Remedy.SEE_STATUS: "The overview says more.",
    Remedy.SEE_HISTORY: "The portfolio's page lists its decisions.",
    Remedy.SEE_FINDINGS: "The page of prices lists the suspect ones.",
    Remedy.RUN_AGAIN: "The next run, or a rebalance, makes it again from the prices as they now are.",
    Remedy.IMPORT_HOLDINGS: "Import today's holdings on the account's page.",
    Remedy.OPEN_ACCOUNT: "Import holdings on the account's page, or only its cash for a new account.",
    Remedy.GIVE_CASH: "Or fill in the cash.",
    Remedy.RECONCILE: (
        "Mend the file, or enter missing flows, fills or corporate actions. If it is right, accept it."
    ),
    Remedy.ACCEPT_ORDERS: "If they are right after all, choose to make them although they breach a guard.",
}
_HEADINGS = {
    400: "That cannot be shown",
    403: "That is not allowed",
    404: "There is nothing here",
    409: "That is not possible now",
    413: "The file is too large",
    429: "Please wait a moment",
    500: "Something went wrong",
    503: "The database is out of reach",
}


@dataclass(frozen=True)
class Problem:
    """`detail` names the cause and, where there is one, the fix."""

    detail: str


def problem_of(error: RebalancerError) -> Problem:
    if error.advice is not None and error.advice.remedy in _REMEDIES:
        return Problem(f"{error} {_REMEDIES[error.advice.remedy]}".strip())
    return Problem(with_advice(str(error), error.advice))


def status_of(error: RebalancerError) -> int:
    return 400 if isinstance(error, InputError) else 503 if isinstance(error, StorageError) else 409


def page(
    request: Request,
    template: str,
    status: int = 200,
    headers: Mapping[str, str] | None = None,
    /,
    **values: Any,
) -> Response:
    user = getattr(request.state, "user", None)

    def may(action: str) -> bool:
        return user is not None and user.has(ACTIONS[action].role)

    frame = {"user": user, "may": may, "here": request.scope["path"], "query": dict(request.query_params)}
    return HTMLResponse(_TEMPLATES.get_template(f"{template}.html").render(frame | values), status, headers)


def error_response(
    request: Request, status: int, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    # JSON can carry half of a character, which cannot be sent back.
    message, path = message.encode(errors="replace").decode(), request.scope["path"]
    if path.startswith("/api/") or path == "/openapi.json":
        return JSONResponse(vars(Problem(message)), status, headers)
    if status == HTTPStatus.UNAUTHORIZED:
        then = link(path, **request.query_params) if request.method == "GET" else None
        return RedirectResponse(link("/login", then=then), 303)
    if message == HTTPStatus.NOT_FOUND.phrase:
        message = "No page has this address. It may be mistyped."
    heading = _HEADINGS.get(status, _HEADINGS[400])
    return page(request, "error", status, headers, heading=heading, message=message)


def link(path: str, /, **query: Any) -> str:
    given = {key: value for key, value in query.items() if value is not None}
    return quote(path) + f"?{urlencode(given)}" * bool(given)


def _percent(fraction: float | None, digits: int = 2, signed: bool = False) -> str:
    text = percent(fraction, digits) if fraction == fraction else None
    return _NOTHING if text is None else "+" * (signed and text[0] != "-" and text.strip("0.%") != "") + text


def _number(value: float | None, digits: int = 2) -> str:
    return _NOTHING if value is None or value != value else f"{round(value, digits) + 0.0:,.{digits}f}"


def _amount(value: float | str | None) -> str:
    """Shares, with as many decimals as they have."""
    return _NOTHING if value is None else _number(float(value), 6).rstrip("0").removesuffix(".")


def _with_code(message: str) -> Markup:
    """The library's messages put commands and keys between backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def _moment(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M}"


_TEMPLATES = Environment(
    loader=PackageLoader("rebalancer.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: _NOTHING if value is None else value,
)
_TEMPLATES.filters |= {
    "percent": _percent,
    "number": _number,
    "amount": _amount,
    "price": lambda price: _NOTHING if price is None else price_text(price),
    "moment": _moment,
    "with_code": _with_code,
    "counted": counted,
}
_TEMPLATES.tests["figure"] = FIGURE.fullmatch
_TEMPLATES.globals |= {"link": link, "charts": charts, "analysis": analysis_tables, "ACTIONS": ACTIONS}


def compile_templates() -> None:
    """So that no page is slow for being the first."""
    for name in _TEMPLATES.list_templates():
        _TEMPLATES.get_template(name)
