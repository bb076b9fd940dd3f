"""Each file that is made from the code, by its path."""

from collections.abc import Callable
from pathlib import Path

from reference.commands import commands_page
from reference.python import python_page
from reference.settings import settings_page
from reference.stub import stub

ROOT = Path(__file__).parents[1]


OUTPUTS: dict[str, Callable[[], str]] = {
    "docs/settings.md": settings_page,
    "docs/commands.md": commands_page,
    "docs/python.md": python_page,
    "portfolio/__init__.pyi": stub,
}
