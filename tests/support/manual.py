"""The README and the pages under docs/, parsed as Markdown."""

import re
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PRICES_TABLE = '[prices]\nsource = "files"\npath = "prices.csv"\n'


@cache
def _parsed(text):
    return MarkdownIt().enable("table").parse(text)


def _tokens(page):
    return _parsed(page.read_text(encoding="utf-8"))


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or ()]


def fences(page):
    return [token for token in _tokens(page) if token.type == "fence"]


def blocks(page, language):
    return [token.content for token in fences(page) if token.info == language]


def configurations_in(example):
    """Whole files from a TOML example. One without a table lists alternatives, one a line."""
    for text in [example] if example.startswith("[") else example.splitlines():
        if "[portfolios." not in text:
            text = f"{text}\n[portfolios.core]" if text.startswith("[") else f"[portfolios.core]\n{text}"
        yield text if "[prices]" in text else PRICES_TABLE + text


def code_spans(page):
    return [token.content for token in _inline(page) if token.type == "code_inline"]


def links(page):
    return [token.attrs.get("href") or token.attrs["src"] for token in _inline(page) if _is_link(token)]


def anchors(page):
    """As GitHub makes them from the headings."""
    tokens = _tokens(page)
    headings = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def table_rows(page):
    """Each row of each table, as a mapping from its headings to its cells."""
    tokens, headings, rows = _tokens(page), [], []
    for at, token in enumerate(tokens):
        if token.type == "table_open":
            headings = []
        elif token.type == "tr_open":
            rows.append({})
        elif token.type == "th_open":
            headings.append(tokens[at + 1].content)
        elif token.type == "td_open":
            rows[-1][headings[len(rows[-1])]] = tokens[at + 1].content
    return [row for row in rows if row]


def _is_link(token):
    return token.type in ("link_open", "image")


OWN_CODE = blocks(ROOT / "docs/own-code.md", "python")[0]
