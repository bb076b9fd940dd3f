"""What the tables have in common."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field


def now() -> datetime:
    return datetime.now(UTC)


def json_field(**field: Any) -> Any:
    return Field(sa_type=JSON(none_as_null=True), **field)
