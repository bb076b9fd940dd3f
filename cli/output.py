"""Printing. Results go to standard output, all else to standard error, and users' text is never markup."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from portfolio.errors import InputError

SIMULATED = "These prices are simulated."
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_FIGURE = re.compile(r"[-+]?[\d,.]*%?")
_WIDTH_WHEN_PIPED = 160


def say(message: str, style: str = "") -> None:
    Console().print(_plain(message, style), soft_wrap=True)


def warn(message: str, style: str = "yellow") -> None:
    Console(stderr=True).print(_plain(message, style), soft_wrap=True)


def json_text(value: Any) -> str:
    return json.dumps(value, indent=2, allow_nan=False, default=lambda other: other.isoformat())


def print_json(value: Any) -> None:
    print(json_text(value))


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a failure to write `path` into a plain message."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]], title: str | None = None) -> None:
    """Columns of figures are set to the right. A cell of None is a dash."""
    cells = [["-" if cell is None else str(cell) for cell in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for position, column in enumerate(columns):
        is_figure = position > 0 and all(_FIGURE.fullmatch(row[position]) for row in cells)
        table.add_column(_plain(column), justify="right" if is_figure else "left", overflow="fold")
    for row in cells:
        table.add_row(*map(_plain, row))
    console = Console()
    if not console.is_terminal:
        console.width = _WIDTH_WHEN_PIPED
    if title:
        say(f"\n{title}", "bold")
    console.print(table)


def percent(fraction: float | None, digits: int = 2) -> str | None:
    # Adding zero turns a rounded -0.00 into 0.00.
    return None if fraction is None else f"{round(fraction, digits + 2) + 0.0:.{digits}%}"


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the fraction done."""
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task(description, total=1)
        yield lambda done: progress.update(bar, completed=done)


def _plain(text: str, style: str = "") -> Text:
    return Text(_CONTROL_CHARACTERS.sub(" ", text), style=style)
