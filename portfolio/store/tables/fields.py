"""What the tables have in common."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

# The name of the source whose prices are made up. The views test for it too.
SIMULATED = "simulated"


class Row(SQLModel):
    """The base of every table. Rows are not validated, so pydantic need not prepare for that on import."""

    model_config = SQLModel.model_config | {"defer_build": True}


def now() -> datetime:
    return datetime.now(UTC)


def json_field(**field: Any) -> Any:
    return Field(sa_type=JSON(none_as_null=True), **field)
