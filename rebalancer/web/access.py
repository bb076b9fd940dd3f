"""Who is asking: logging in and out, one-time links, and the checks that routes depend on."""

import re
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from portfolio.errors import InputError
from portfolio.service.access import logins
from portfolio.service.access.users import Role, User
from rebalancer.web.rendering import page
from rebalancer.web.site import Site

router = APIRouter(include_in_schema=False)
_BEARER = HTTPBearer(auto_error=False, description="A token from `rebalancer users token USER LABEL`.")
_MINUTES = 5
_FOR_A_NAME, _FOR_AN_ADDRESS = RateLimitItemPerMinute(5, _MINUTES), RateLimitItemPerMinute(30, _MINUTES)
_OWN_PAGE = re.compile(r"/\w[\w\-./?=&%+]*", re.ASCII)
Text = Annotated[str, Form(max_length=1000)]


class Attempts:
    """Failed logins, by name and by the address that they come from."""

    def __init__(self) -> None:
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    def begin(self, name: str, address: str) -> None:
        """It counts for the name at once, so that guesses sent side by side are limited too."""
        if not (self._limiter.test(_FOR_AN_ADDRESS, address) and self._limiter.hit(_FOR_A_NAME, name)):
            raise HTTPException(
                429,
                f"Too many failed logins. Try again in {_MINUTES} minutes.",
                {"Retry-After": str(60 * _MINUTES)},
            )

    def end(self, name: str, address: str, *, succeeded: bool) -> None:
        if succeeded:
            self._limiter.clear(_FOR_A_NAME, name)
        else:
            self._limiter.hit(_FOR_AN_ADDRESS, address)


def site_of(request: Request) -> Site:
    return request.app.state.site


def current_user(
    request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
) -> User:
    secret = bearer.credentials if bearer else request.session.get("secret")
    user = secret and site_of(request).logins.identify(secret, is_token=bearer is not None)
    if not user:
        message = "Send a valid token as `Authorization: Bearer TOKEN`."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
    request.state.user = user
    return user


CurrentUser = Annotated[User, Depends(current_user)]


def needing(role: Role) -> Any:
    """A dependency that gives the user, if they have the role."""

    def check(user: CurrentUser) -> User:
        if not user.has(role):
            raise HTTPException(403, f"This needs the role {role}, and {user.name} has the role {user.role}.")
        return user

    return Depends(check)


@router.get("/login")
def login_form(request: Request, then: str = "/") -> Response:
    return page(request, "login", then=then, has_users=logins.has_users(site_of(request).database))


@router.post("/login")
def log_in(request: Request, name: Text = "", password: Text = "", then: Text = "/") -> Response:
    name, address, attempts = name.strip().lower(), _address(request), request.app.state.attempts
    attempts.begin(name, address)
    secret = site_of(request).logins.log_in(name, password, address)
    attempts.end(name, address, succeeded=secret is not None)
    if secret is None:
        problem = "The name or the password is wrong."
        return page(request, "login", 401, then=then, has_users=True, name=name, problem=problem)
    return _enter(request, secret, then)


@router.post("/logout")
def log_out(request: Request, user: CurrentUser) -> Response:
    site_of(request).logins.log_out(user, request.session.pop("secret", ""))
    return RedirectResponse("/login", 303)


@router.get("/welcome")
def welcome_form(request: Request, key: str = "") -> Response:
    """Opening the link does not use it up, since mail and chat programs open links to look at them."""
    return page(request, "welcome", key=key, invited=logins.invited_by(site_of(request).database, key))


@router.post("/welcome")
def welcome(
    request: Request, key: Text = "", name: Text = "", password: Text = "", again: Text = ""
) -> Response:
    database = site_of(request).database
    try:
        _require_same(password, again)
        return _enter(request, logins.use_link(database, key, name, password, _address(request)))
    except InputError as error:
        invited = logins.invited_by(database, key)
        return page(request, "welcome", 400, key=key, invited=invited, name=name, problem=str(error))


@router.get("/me")
def own_page(request: Request, _: CurrentUser, changed: bool = False) -> Response:
    return page(request, "me", changed=changed)


@router.post("/me")
def change_password(
    request: Request, user: CurrentUser, old: Text = "", password: Text = "", again: Text = ""
) -> Response:
    address, attempts = _address(request), request.app.state.attempts
    try:
        _require_same(password, again)
        attempts.begin(user.name, address)
        secret = logins.change_password(site_of(request).database, user.name, old, password, address)
        attempts.end(user.name, address, succeeded=secret is not None)
        if secret is None:
            raise InputError("The present password is wrong.")
    except InputError as error:
        return page(request, "me", 400, changed=False, problem=str(error))
    return _enter(request, secret, "/me?changed=true")


def _require_same(password: str, again: str) -> None:
    if password != again:
        raise InputError("The two passwords differ.")


def _enter(request: Request, secret: str, then: str = "/") -> Response:
    request.session["secret"] = secret
    return RedirectResponse(then if _OWN_PAGE.fullmatch(then) else "/", 303)


def _address(request: Request) -> str:
    return request.client.host[:100] if request.client else "an unknown address"
