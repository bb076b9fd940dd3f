"""The FastAPI application: its routes, its protection and its errors."""

import secrets
from collections.abc import Collection
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.sessions import SessionMiddleware

from portfolio.errors import RebalancerError
from portfolio.service.access.logins import SESSION_LASTS
from rebalancer.web import access, forms, routes
from rebalancer.web.protection import MAX_BODY_BYTES, Protection, host_of
from rebalancer.web.rendering import compile_templates, error_response, problem_of, status_of
from rebalancer.web.site import Site
from rebalancer.web.work import UNEXPECTED, Work

_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_NO_DATABASE = "The console cannot use its database. `rebalancer status` on the server says why."
_DESCRIPTION = (
    "The console's reads and actions. An action takes two requests: the first shows its effect and changes "
    "nothing, and the second confirms it. Status 202 means that the work goes on: ask again."
)


def create_app(site: Site, work: Work, own_url: str, public_url: str | None) -> FastAPI:
    # FastAPI's own pages of documentation load their scripts from the internet.
    app = FastAPI(
        title="Rebalancer",
        version=version("portfolio-rebalancer"),
        description=_DESCRIPTION,
        docs_url=None,
        redoc_url=None,
    )
    app.state.site, app.state.work, app.state.attempts = site, work, access.Attempts()
    for router in (access.router, *routes.routers()):
        app.include_router(router)
    app.mount("/static", StaticFiles(packages=[("rebalancer.web", "static")]))
    app.add_middleware(
        SessionMiddleware,
        # Kept nowhere, so a restart logs everyone out.
        secret_key=secrets.token_urlsafe(32),
        # Browsers share cookies between ports, and two consoles would log each other out.
        session_cookie=f"rebalancer_{own_url.rpartition(':')[2]}",
        max_age=int(SESSION_LASTS.total_seconds()),
        https_only=(public_url or "").startswith("https:"),
    )
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)
    hosts: Collection[str] = {*_LOOPBACK, *map(host_of, filter(None, [own_url, public_url]))}
    app.add_middleware(Protection, hosts=hosts, origin=public_url)
    for kind in (HTTPException, RequestValidationError, RebalancerError, Exception):
        app.add_exception_handler(kind, _as_answer)
    compile_templates()
    return app


def _as_answer(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return error_response(request, error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        return error_response(request, 400, forms.in_words(error.errors()))
    if isinstance(error, RebalancerError) and str(error) != UNEXPECTED:
        status = status_of(error)
        # Its message has the database's address, which is not for those who have not logged in.
        hidden = status == 503 and not hasattr(request.state, "user")
        return error_response(request, status, _NO_DATABASE if hidden else problem_of(error).detail)
    return error_response(request, 500, UNEXPECTED)
