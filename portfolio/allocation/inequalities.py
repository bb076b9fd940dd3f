"""Reads text such as "Equity <= 2 * Bonds" as coefficients of names. Nothing in it is ever run."""

import math
import re
from collections import defaultdict
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

_LONGEST = 5000
_MOST_BRACKETS = 20
# Names hold signs too, as BRK-B, AA+, EURUSD=X and EUR/USD do. These patterns leave those in the name.
_TOKEN = re.compile(
    r"""
    "(?P<double>[^"]+)" | (?<![\w.])'(?P<single>[^']+)'
    | (?P<sign> <= | >= | == | [<>≤≥*()] | =(?![A-Z]\b) | (?<!\w)=
        | (?<![\w.+&-])[-+/] | (?<![\d.][eE])\+(?=[\w.("'^]) | /(?=\s*[\d.]) )
    """,
    re.VERBOSE,
)
_NUMBER = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(%?)")
_COMPARISONS = {"<=": -1, "<": -1, "≤": -1, "=": 0, "==": 0, ">=": 1, ">": 1, "≥": 1}
# A sum of names, each with its coefficient. The constant stands under None.
_Sum = dict[str | None, float]


class Inequality(NamedTuple):
    """low ≤ Σ coefficient · the weight of its name ≤ high."""

    coefficients: dict[str, float]
    low: float
    high: float


@lru_cache(maxsize=1024)
def read_inequalities(text: str) -> tuple[Inequality, ...]:
    """One for each comparison, so two for "0.2 <= A <= 0.4". ValueError says what is wrong."""
    try:
        if len(text) > _LONGEST:
            raise ValueError("it is too long. Give a table of coefficients")
        return tuple(_Reader(text).inequalities())
    except ValueError as error:
        raise ValueError(f"cannot read {text!r:.80}: {error}.") from None


def _tokens(text: str) -> list[str | _Sum]:
    """Signs as they are, and each name or number as a sum of one term."""
    tokens: list[str | _Sum] = []
    end = 0
    for match in _TOKEN.finditer(text):
        tokens += _unquoted(text[end : match.start()])
        tokens.append(match["sign"] or {match["double"] or match["single"]: 1.0})
        end = match.end()
    return tokens + _unquoted(text[end:])


def _unquoted(text: str) -> list[str | _Sum]:
    text = text.strip()
    if '"' in text:
        raise ValueError("a quotation mark is not closed")
    if number := _NUMBER.fullmatch(text):
        return [{None: float(number[1]) / (100 if number[2] else 1)}]
    if re.fullmatch(r"\d+,\d+\s*%?", text):
        raise ValueError(f"write {text} with a decimal point")
    return [{text: 1.0}] if text else []


class _Reader:
    def __init__(self, text: str) -> None:
        self._left = _tokens(text)[::-1]

    def inequalities(self) -> list[Inequality]:
        sides, directions = [self._sum(0)], []
        while sign := self._take(*_COMPARISONS):
            directions.append(_COMPARISONS[sign])
            sides.append(self._sum(0))
        if self._left:
            raise ValueError("a sign is missing, or a bracket is astray. Put a name with brackets in quotes")
        if not directions:
            raise ValueError("it compares nothing. Use <=, >= or ==")
        if len(set(directions)) > 1:
            raise ValueError("its comparisons point different ways. Give each a line of its own")
        return [_compared(*pair, directions[0]) for pair in pairwise(sides)]

    def _take(self, *signs: str) -> str | None:
        return str(self._left.pop()) if self._left and self._left[-1] in signs else None

    def _sum(self, depth: int) -> _Sum:
        total: _Sum = defaultdict(float)
        sign: str | None = "+"
        while sign:
            for name, coefficient in self._product(depth).items():
                total[name] += coefficient if sign == "+" else -coefficient
            sign = self._take("+", "-")
        return total

    def _product(self, depth: int) -> _Sum:
        product = self._factor(depth)
        while sign := self._take("*", "/"):
            factor = self._factor(depth)
            if sign == "*" and product.keys() == {None}:
                product, factor = factor, product
            if factor.keys() != {None}:
                raise ValueError("a weight may be multiplied or divided only by a number. Write A <= 2 * B")
            if sign == "/" and factor[None] == 0:
                raise ValueError("it divides by zero")
            product = _scaled(product, factor[None] if sign == "*" else 1 / factor[None])
        return product

    def _factor(self, depth: int) -> _Sum:
        scale = -1.0 if self._take("+", "-") == "-" else 1.0
        if self._take("("):
            if depth == _MOST_BRACKETS:
                raise ValueError("its brackets are nested too deeply")
            inner = self._sum(depth + 1)
            if not self._take(")"):
                raise ValueError("a bracket is not closed")
            return _scaled(inner, scale)
        token = self._left.pop() if self._left else ""
        if isinstance(token, str):
            raise ValueError(f"a name or a number is missing {f'before {token}' if token else 'at the end'}")
        return _scaled(token, scale)


def _scaled(terms: _Sum, factor: float) -> _Sum:
    return {name: coefficient * factor for name, coefficient in terms.items()}


def _compared(left: _Sum, right: _Sum, direction: int) -> Inequality:
    if left.keys() == {None}:
        left, right, direction = right, left, -direction
    terms = {name: left.get(name, 0.0) - right.get(name, 0.0) for name in {**left, **right}}
    if not all(map(math.isfinite, terms.values())):
        raise ValueError("a number is too large")
    end = 0.0 - terms.get(None, 0.0)
    coefficients = {name: coefficient for name, coefficient in terms.items() if name is not None}
    if not any(coefficients.values()):
        raise ValueError("it limits no weight. A name that is a number, such as '7203', goes in quotes")
    return Inequality(coefficients, -math.inf if direction < 0 else end, math.inf if direction > 0 else end)
