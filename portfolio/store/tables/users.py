"""Who may use the console. No password or secret is stored, only their hashes."""

from datetime import datetime

from sqlmodel import Field

from portfolio.store.tables.fields import Row, now


class UserRecord(Row, table=True):
    """A user without a `password_hash` has yet to choose one, or only uses tokens."""

    __tablename__ = "console_user"
    name: str = Field(primary_key=True)
    role: str
    password_hash: str | None = None
    created_at: datetime = Field(default_factory=now)


class Credential(Row, table=True):
    """A browser's session, an API token or a one-time link. The first start's link belongs to no user yet."""

    __tablename__ = "console_credential"
    digest: str = Field(primary_key=True)
    kind: str
    user_name: str | None = Field(foreign_key="console_user.name")
    label: str = ""
    created_at: datetime = Field(default_factory=now)
    expires_at: datetime
