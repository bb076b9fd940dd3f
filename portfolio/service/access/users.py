"""The console's users, their roles and their API tokens. It needs the database alone."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from sqlmodel import Session, col, delete, select

from portfolio.errors import InputError
from portfolio.signature import Signature
from portfolio.store.controls import Access, log_action
from portfolio.store.database import Database
from portfolio.store.tables import Credential, UserRecord, now
from portfolio.validation import suggest

USERS_LOCK = "users"
SESSION, TOKEN, LINK = "session", "token", "link"
LINK_LASTS = timedelta(hours=24)
_NAME = re.compile(r"[a-z0-9][a-z0-9_.@-]{0,63}")
# The audit trail has these for what no person did.
_RESERVED = ("scheduler", "prefect")


class Role(StrEnum):
    """Each may do all that those before it may."""

    VIEWER = "viewer"
    OPERATOR = "operator"
    APPROVER = "approver"


@dataclass(frozen=True)
class User:
    name: str
    role: Role

    def has(self, role: Role) -> bool:
        return list(Role).index(self.role) >= list(Role).index(role)


@dataclass(frozen=True)
class UserListing:
    """`tokens` has the expiry of each, by its label."""

    name: str
    role: str
    has_password: bool
    tokens: dict[str, datetime]


def list_users(database: Database) -> list[UserListing]:
    with database.read() as session:
        tokens = session.exec(select(Credential).where(*in_force(TOKEN))).all()
        return [
            UserListing(
                user.name,
                user.role,
                user.password_hash is not None,
                {each.label: each.expires_at for each in tokens if each.user_name == user.name},
            )
            for user in session.exec(select(UserRecord).order_by(UserRecord.name))
        ]


def add_user(database: Database, name: str, role: str, by: Signature) -> str:
    """Returns the secret of the link with which the user chooses a password."""
    with database.write(USERS_LOCK) as session:
        return issue(session, LINK, create_user(session, name, role, by).name, LINK_LASTS)


def create_user(session: Session, name: str, role: str, by: Signature) -> UserRecord:
    name = name.strip().lower()
    if not _NAME.fullmatch(name):
        raise InputError("A user's name is up to 64 letters, digits, '_', '.', '@' and '-', with no spaces.")
    if name in _RESERVED or session.get(UserRecord, name) is not None:
        raise InputError(f"The name '{name}' is taken.")
    user = UserRecord(name=name, role=_as_role(role))
    session.add(user)
    session.flush()
    # Nobody may now make themselves the first user.
    revoke(session, col(Credential.user_name).is_(None))
    log_action(session, Access.ADD_USER, None, f"{name} as {role}", by)
    return user


def set_role(database: Database, name: str, role: str, by: Signature) -> None:
    with database.write(USERS_LOCK) as session:
        user = _stored_user(session, name)
        user.role = _as_role(role)
        log_action(session, Access.CHANGE_USER, None, f"{user.name} is now {role}", by)


def reset_password(database: Database, name: str, by: Signature) -> str:
    """The old password and its sessions end. Returns the secret of a link to choose another."""
    with database.write(USERS_LOCK) as session:
        user = _stored_user(session, name)
        user.password_hash = None
        revoke(session, Credential.user_name == user.name, Credential.kind != TOKEN)
        log_action(session, Access.CHANGE_USER, None, f"the password of {user.name} is reset", by)
        return issue(session, LINK, user.name, LINK_LASTS)


def remove_user(database: Database, name: str, by: Signature) -> None:
    with database.write(USERS_LOCK) as session:
        user = _stored_user(session, name)
        revoke(session, Credential.user_name == user.name)
        session.delete(user)
        log_action(session, Access.REMOVE_USER, None, user.name, by)


def add_token(database: Database, name: str, label: str, days: int, by: Signature) -> str:
    """The token acts as its user. It cannot be read again."""
    if not _NAME.fullmatch(label):
        raise InputError("A token's label is up to 64 small letters, digits, '_', '.' and '-'.")
    with database.write(USERS_LOCK) as session:
        user = _stored_user(session, name)
        if label in _labels(session, user):
            raise InputError(f"{user.name} already has a token '{label}'. Revoke it, or use another label.")
        log_action(session, Access.ADD_TOKEN, None, f"{label} of {user.name}", by)
        return issue(session, TOKEN, user.name, timedelta(days=days), label)


def revoke_token(database: Database, name: str, label: str, by: Signature) -> None:
    with database.write(USERS_LOCK) as session:
        user = _stored_user(session, name)
        if label not in (labels := _labels(session, user)):
            raise InputError(f"{user.name} has no token '{label}'. {suggest(label, labels) * bool(labels)}")
        revoke(session, Credential.user_name == user.name, Credential.label == label, *in_force(TOKEN))
        log_action(session, Access.REVOKE_TOKEN, None, f"{label} of {user.name}", by)


def issue(
    session: Session, kind: str, name: str | None, lasts: timedelta, label: str = "", *, secret: str = ""
) -> str:
    revoke(session, Credential.expires_at <= now())
    secret = secret or new_secret()
    session.add(
        Credential(digest=digest(secret), kind=kind, user_name=name, label=label, expires_at=now() + lasts)
    )
    return secret


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def revoke(session: Session, *conditions: Any) -> None:
    session.exec(delete(Credential).where(*conditions).execution_options(synchronize_session=False))


def in_force(kind: str) -> tuple[Any, Any]:
    return Credential.kind == kind, Credential.expires_at > now()


def digest(secret: str) -> str:
    """A random secret of 256 bits cannot be guessed, so it needs no slow hash as a password does."""
    return hashlib.sha256(secret.encode()).hexdigest()


def find_user(session: Session, name: str) -> UserRecord | None:
    name = name.strip().lower()
    return session.get(UserRecord, name) if _NAME.fullmatch(name) else None


def _stored_user(session: Session, name: str) -> UserRecord:
    if (user := find_user(session, name)) is None:
        names = session.exec(select(UserRecord.name)).all()
        raise InputError(f"There is no user '{name}'. {suggest(name, names) * bool(names)}")
    return user


def _labels(session: Session, user: UserRecord) -> list[str]:
    return list(
        session.exec(select(Credential.label).where(Credential.user_name == user.name, *in_force(TOKEN)))
    )


def _as_role(role: str) -> str:
    if role not in list(Role):
        raise InputError(f"'{role}' is not a role. {suggest(role, Role)}")
    return str(role)
