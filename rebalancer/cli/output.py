"""Printing. Results go to standard output, all else to standard error, and users' text is never markup."""

import json
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import is_dataclass
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from portfolio.errors import InputError

SIMULATED = "These prices are simulated."
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
FIGURE = re.compile(r"[-+]?[\d,.]*%?")
_WIDTH_WHEN_PIPED = 160
_COLUMN_GAP, _NARROWEST_PROSE = 2, 6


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
    """Columns of figures are set to the right. A cell of None is a dash.

    Rich's own tables take a millisecond for each row, and a journal can have tens of thousands.
    """
    cells = [[_printable("-" if cell is None else str(cell)) for cell in row] for row in (columns, *rows)]
    console, by_column = Console(), list(zip(*cells, strict=True))
    widths, gap = _widths(by_column, console.width if console.is_terminal else _WIDTH_WHEN_PIPED)
    to_the_right = [at > 0 and all(map(FIGURE.fullmatch, each[1:])) for at, each in enumerate(by_column)]

    def lines(row: Sequence[str], *, is_heading: bool = False) -> Iterator[str]:
        wrapped = [_wrapped(console, text, width) for text, width in zip(row, widths, strict=True)]
        order = slice(None, None, -1 if is_heading else 1)  # Headings end on the same line.
        for parts in list(zip_longest(*(each[order] for each in wrapped), fillvalue=""))[order]:
            yield (" " * gap).join(map(_padded, parts, widths, to_the_right))

    if title:
        say(f"\n{title}", "bold")
    console.out("\n".join(lines(cells[0], is_heading=True)), style="bold", highlight=False)
    rule = ("-" if console.options.ascii_only else "─") * (sum(widths) + gap * (len(widths) - 1))
    print(rule, *(line for row in cells[1:] for line in lines(row)), sep="\n", file=console.file)


def _widths(by_column: Sequence[Sequence[str]], room: int) -> tuple[list[int], int]:
    """And the gap. Short of room, headings and sentences wrap, so that figures and names need not."""
    widths = [max(map(cell_len, "\n".join(texts).split("\n"))) for texts in by_column]
    if sum(widths) + _COLUMN_GAP * (len(widths) - 1) <= room:
        return widths, _COLUMN_GAP
    prose = []
    for at, (heading, *texts) in enumerate(by_column):
        if any(" " in text for text in texts):
            prose.append(at)
        else:
            widths[at] = max(map(cell_len, [*heading.split(), *texts]), default=0)
    for _ in range(sum(widths) + len(widths) - 1 - room):
        narrowable = [at for at in prose if widths[at] > _NARROWEST_PROSE] or range(len(widths))
        widest = max(narrowable, key=widths.__getitem__)
        widths[widest] = max(widths[widest] - 1, 1)
    return widths, 1


def _wrapped(console: Console, text: str, width: int) -> list[str]:
    if cell_len(text) <= width and "\n" not in text:
        return [text]
    return [line.plain.rstrip() for line in Text(text).wrap(console, width, overflow="fold")]


def _padded(text: str, width: int, to_the_right: bool) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if to_the_right else text + padding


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
    console.print(Text(_printable(message), style=style), soft_wrap=True)


def _printable(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(" ", text)
