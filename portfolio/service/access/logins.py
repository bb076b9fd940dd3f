"""Proving who one is: by a password, a one-time link, a session or a token."""

import logging
import secrets
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from datetime import timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlmodel import Session, col, select

from portfolio.errors import Advice, BlockedError, InputError, Remedy
from portfolio.service.access.users import (
    LINK,
    LINK_LASTS,
    SESSION,
    TOKEN,
    USERS_LOCK,
    Role,
    User,
    create_user,
    digest,
    find_user,
    in_force,
    issue,
    new_secret,
    revoke,
)
from portfolio.signature import Signature
from portfolio.store.controls import Access, log_action
from portfolio.store.database import Database
from portfolio.store.tables import Credential, UserRecord

SESSION_LASTS = timedelta(hours=12)
SHORTEST_PASSWORD, LONGEST_PASSWORD = 12, 200
_SECONDS_TO_STORE = 0.5
_HASHER = PasswordHasher()
# Each hash takes 64 MB.
_HASHING = threading.BoundedSemaphore(2)


class Logins:
    """Those of one console. On SQLite a write waits for any other, but a login must not.

    Its session counts from memory until it is stored, with its line in the audit trail.
    """

    def __init__(self, database: Database) -> None:
        self._database, self._writer = database, ThreadPoolExecutor(1)
        self._unstored: dict[str, UserRecord] = {}

    def log_in(self, name: str, password: str, address: str) -> str | None:
        """A new session's secret, or None if the name or the password is wrong."""
        with self._database.read() as session:
            user = find_user(session, name)
        secret = new_secret() if _matches(user, password) else None
        if user is None:
            # What was typed is not recorded, since it is so often a password.
            return None
        if secret is not None:
            self._unstored[digest(secret)] = user
        storing = self._writer.submit(self._store, user, secret, address)
        if wait([storing], _SECONDS_TO_STORE).done:
            return secret if storing.result() else None
        storing.add_done_callback(_log_failure)
        return secret

    def log_out(self, user: User, secret: str) -> None:
        def end() -> None:
            with self._database.write(USERS_LOCK) as session:
                revoke(session, Credential.digest == digest(secret))
                log_action(session, Access.LOG_OUT, None, "", Signature(user.name, ""))

        # In turn, since its login may still be waiting to be stored.
        self._writer.submit(end).result()

    def identify(self, secret: str, *, is_token: bool) -> User | None:
        """The user of a token or a session, with the role that they have now."""
        unstored = None if is_token else self._unstored.get(digest(secret))
        wanted = (Credential.digest == digest(secret), *in_force(TOKEN if is_token else SESSION))
        with self._database.read() as session:
            if unstored is None:
                user = session.exec(select(UserRecord).join(Credential).where(*wanted)).first()
            else:
                user = _with_the_same_password(session, unstored)
        return None if user is None else User(user.name, Role(user.role))

    def _store(self, user: UserRecord, secret: str | None, address: str) -> bool:
        try:
            with self._database.write(USERS_LOCK) as session:
                if secret is not None and _with_the_same_password(session, user):
                    _open_session(session, user.name, address, secret)
                    return True
                log_action(session, Access.FAILED_LOGIN, None, f"from {address}", Signature(user.name, ""))
                return False
        finally:
            self._unstored.pop(digest(secret or ""), None)


def _with_the_same_password(session: Session, user: UserRecord) -> UserRecord | None:
    current = session.get(UserRecord, user.name)
    return current if current is not None and current.password_hash == user.password_hash else None


def _log_failure(storing: Future[bool]) -> None:
    if error := storing.exception():
        logging.getLogger(__name__).error("A login could not be stored, and has ended: %s", error)


def first_link(database: Database) -> str | None:
    """While there is no user, the secret of a link that makes the first. It replaces any earlier one."""
    with database.read() as session:
        if _has_users(session):
            return None
    with database.write(USERS_LOCK) as session:
        revoke(session, col(Credential.user_name).is_(None))
        return None if _has_users(session) else issue(session, LINK, None, LINK_LASTS)


def has_users(database: Database) -> bool:
    with database.read() as session:
        return _has_users(session)


def invited_by(database: Database, link: str) -> str | None:
    """Whose link it is; None for the first user's."""
    with database.read() as session:
        return _link(session, link).user_name


def use_link(database: Database, link: str, name: str, password: str, address: str) -> str:
    """Set the password, and return a session's secret. Only the first user, an approver, gives a `name`."""
    invited_by(database, link)
    hashed = _hashed(password)
    with database.write(USERS_LOCK) as session:
        if (invited := _link(session, link).user_name) is None:
            by = Signature(name.strip().lower(), "The link of the first start.")
            user = create_user(session, name, Role.APPROVER, by)
        else:
            user = session.get_one(UserRecord, invited)
        return _set_password(session, user, hashed, address)


def change_password(database: Database, name: str, old: str, new: str, address: str) -> str | None:
    """As `Logins.log_in`. The user's other sessions end."""
    with database.read() as session:
        user = find_user(session, name)
    if not _matches(user, old):
        return None
    hashed = _hashed(new)
    with database.write(USERS_LOCK) as session:
        user = find_user(session, name)
        return None if user is None else _set_password(session, user, hashed, address)


def _has_users(session: Session) -> bool:
    return session.exec(select(UserRecord.name).limit(1)).first() is not None


def _link(session: Session, secret: str) -> Credential:
    link = session.exec(
        select(Credential).where(Credential.digest == digest(secret), *in_force(LINK))
    ).first()
    if link is None:
        raise BlockedError(
            "This link has been used, has expired or has been replaced. The first start's link also ends "
            "once a user is added.",
            advice=Advice(Remedy.NEW_LINK),
        )
    return link


def _set_password(session: Session, user: UserRecord, hashed: str, address: str) -> str:
    user.password_hash = hashed
    revoke(session, Credential.user_name == user.name, Credential.kind != TOKEN)
    log_action(session, Access.CHANGE_USER, None, f"{user.name} chose a password", Signature(user.name, ""))
    return _open_session(session, user.name, address)


def _open_session(session: Session, name: str, address: str, secret: str = "") -> str:
    log_action(session, Access.LOG_IN, None, f"from {address}", Signature(name, ""))
    return issue(session, SESSION, name, SESSION_LASTS, secret=secret)


def _hashed(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise InputError(f"A password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters.")
    with _HASHING:
        return _HASHER.hash(password)


def _matches(user: UserRecord | None, password: str) -> bool:
    """An unknown name costs a hash too, so that the time does not tell which names exist."""
    try:
        with _HASHING:
            return _HASHER.verify((user and user.password_hash) or _nobodys_hash(), password)
    except VerificationError:
        return False


@cache
def _nobodys_hash() -> str:
    return _HASHER.hash(secrets.token_bytes())
