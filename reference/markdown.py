"""The little Markdown that the pages need."""

import re
from collections.abc import Iterable, Sequence

from portfolio.describing import PAGE

NOTICE = "Made from the code by `python -m reference`. Change the code, and run that again."


def page(title: str, blocks: Iterable[str]) -> str:
    return "\n\n".join([f"<!-- {NOTICE} -->", f"# {title}", *filter(None, blocks)]) + "\n"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [" | ".join(" ".join(cell.replace("|", r"\|").split()) for cell in row) for row in rows]
    head = [f"| {' | '.join(headings)} |", "|---" * len(headings) + "|"]
    return "\n".join([*head, *(f"| {line} |" for line in lines)]) if lines else ""


def link(text: str, heading: str = "") -> str:
    """To a heading of the same page, by default the one that reads `text`."""
    anchor = re.sub(r"[^\w -]", "", heading or text).lower().replace(" ", "-")
    return f"[{text}](#{anchor})"


def with_link(description: str | None) -> str:
    return PAGE.sub(r" See [\1](\1\2).", description or "")
