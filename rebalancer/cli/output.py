"""Printing. Results go to standard output, all else to standard error, and users' text is never markup."""

import json
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import is_dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from portfolio.errors import InputError

SIMULATED = "These prices are simulated."
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
FIGURE = re.compile(r"[-+]?[\d,.]*%?")
_WIDTH_WHEN_PIPED = 160
_COLUMN_GAP = 2


def say(message: str, style: str = "") -> None:
    _print_prose(Console(), message, style)


def warn(message: str, style: str = "yellow") -> None:
    _print_prose(Console(stderr=True), message, style)


def json_text(value: Any) -> str:
    return json.dumps(value, indent=2, allow_nan=False, default=_as_json)


def _as_json(result: Any) -> Any:
    if hasattr(result, "model_dump"):
        return result.model_dump(mode="json")
    return vars(result) if is_dataclass(result) else result.isoformat()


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
    console = Console()
    if not console.is_terminal:
        console.width = _WIDTH_WHEN_PIPED
    by_column = list(zip(columns, *cells, strict=True))
    crowded = sum(max(map(len, texts)) + _COLUMN_GAP for texts in by_column) - _COLUMN_GAP > console.width
    padding = (0, 0 if crowded else _COLUMN_GAP - 1, 0, 0)
    table = Table(box=box.SIMPLE_HEAD, padding=padding, pad_edge=False, show_edge=False)
    for position, (heading, *texts) in enumerate(by_column):
        is_figure = position > 0 and all(map(FIGURE.fullmatch, texts))
        # Short of room, headings and sentences wrap, so that dates, figures and names need not.
        unbroken = crowded and not any(" " in text for text in texts)
        table.add_column(
            _plain(heading),
            justify="right" if is_figure else "left",
            overflow="fold",
            width=max(map(len, [*heading.split(), *texts]), default=0) if unbroken else None,
        )
    for row in cells:
        table.add_row(*map(_plain, row))
    if title:
        say(f"\n{title}", "bold")
    console.print(table)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(fraction: float | None, digits: int = 2) -> str | None:
    # Adding zero turns a rounded -0.00 into 0.00.
    return None if fraction is None else f"{round(fraction, digits + 2) + 0.0:.{digits}%}"


def price_text(price: float) -> str:
    """In cents, or in four digits where cents would say too little."""
    return f"{price:,.2f}" if price >= 0.1 else f"{Decimal(f'{price:.4g}'):f}"


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the fraction done."""
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task(description, total=1)
        yield lambda done: progress.update(bar, completed=done)


def _print_prose(console: Console, message: str, style: str) -> None:
    """A terminal gets lines broken between words, but for indented ones, which are there to be copied."""
    if console.is_terminal:
        wrapper = textwrap.TextWrapper(console.width, break_long_words=False, break_on_hyphens=False)
        lines = (line if line.startswith(" ") else wrapper.fill(line) for line in message.split("\n"))
        message = "\n".join(lines)
    console.print(_plain(message, style), soft_wrap=True)


def _plain(text: str, style: str = "") -> Text:
    return Text(_CONTROL_CHARACTERS.sub(" ", text), style=style)
