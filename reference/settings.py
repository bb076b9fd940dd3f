"""The reference of the configuration, from the fields and their schema."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, get_args, get_origin

from pydantic.fields import FieldInfo

from portfolio.accounting.orders import OrderSettings
from portfolio.allocation.constraints import CONSTRAINTS
from portfolio.allocation.costs import Cost
from portfolio.allocation.methods import METHODS
from portfolio.allocation.returns import EXPECTED_RETURNS
from portfolio.covariance import Estimator
from portfolio.describing import Shape, stated_default
from portfolio.files import FileFormat, FileSetting
from portfolio.registry import Choice
from portfolio.settings.comparison import ObjectiveCandidate
from portfolio.settings.configuration import Config, PortfolioConfig
from portfolio.settings.risk import RiskSettings
from portfolio.settings.schema import schema_of
from portfolio.settings.strategy import Strategy
from portfolio.settings.timing import Timing
from portfolio.validation import Settings
from reference.markdown import link, page, table, with_link

_INTRODUCTION = """\
Every key of the configuration. [Configuration](configuration.md) shows the file and gives its rules.
The [Python functions](python.md) take a portfolio's keys as keywords. A fraction is written as 0.05 for 5%.
`NAME` stands for a name of your choice, and an empty default means that the key may be left out."""
_FILE = "A file"
_NAMED = {Config: "Top level", FileSetting: _FILE}
_INTRODUCTIONS = {
    FileSetting: "Give its path alone, or a table of `path` and any of the other keys. "
    "They settle what a file leaves in doubt, and a file that needs one is refused with its name.",
    PortfolioConfig: "A portfolio needs no key at all, unless its source has to be given `tickers`.",
}
# Their keys are listed once, under these headings.
_SHARED: dict[type[Settings], str] = {FileFormat: _FILE, OrderSettings: "`orders`"}
_BOUNDS = {
    "exclusiveMinimum": "above",
    "minimum": "at least",
    "exclusiveMaximum": "below",
    "maximum": "at most",
}
# Beyond this, a bound only keeps a number within the machine's.
_LARGEST_SHOWN = 1e9


def _keys_of(features: Iterable[type[Settings]]) -> list[str]:
    return [key for feature in features for key in feature.model_fields]


# A portfolio's key stands under the first topic that has it.
_TOPICS = {
    "Universe": ["tickers", "membership", "most_liquid", "liquidity_window", "min_history", "max_unpriced"],
    "Objective": ["objective", "mandate", "weights", *_keys_of(METHODS.values())],
    "Expected returns": [
        *("expected_returns", "signals", "signal_max_age", "views"),
        *_keys_of(EXPECTED_RETURNS.values()),
    ],
    "Limits": [*_keys_of(CONSTRAINTS.values()), "shortable", "constraints"],
    "Costs and cash": [*Cost.model_fields, "risk_free_rate", "base_currency"],
    "Timing": [*Timing.model_fields, "bands", "calendar"],
    "Risk model, groups and benchmark": ["estimator", "window", "expanding", *Strategy.model_fields],
    "Reports": [*RiskSettings.model_fields, "compare"],
    "Live operation": list(PortfolioConfig.model_fields),
}
_TOPICS["Objective"].remove("risk_target")


def tables_within(annotation: Any = Config, path: str = "") -> Iterator[tuple[type[Settings], str]]:
    """Each table of keys that a user can write, with the dotted key that leads to it."""
    if not (isinstance(annotation, type) and issubclass(annotation, Settings)):
        for inner in get_args(annotation):
            yield from tables_within(inner, path + ".NAME" * (get_origin(annotation) is dict))
    elif not issubclass(annotation, Choice | ObjectiveCandidate):
        yield annotation, path
        for key, field in annotation.model_fields.items():
            inside = "" if annotation in (Config, PortfolioConfig) else f"{path}."
            yield from tables_within(field.annotation, inside + key)


def settings_page() -> str:
    return page("Settings", _Page().blocks())


class _Page:
    def __init__(self) -> None:
        schema, self.headings = schema_of(Config), dict[type[Settings], str]()
        self.shapes = {**schema["$defs"], "Config": schema}
        for model, path in sorted(tables_within(), key=lambda found: found[0] is FileSetting):
            self.headings.setdefault(model, _NAMED.get(model, f"`{path}`"))

    def blocks(self) -> Iterator[str]:
        yield _INTRODUCTION
        yield " · ".join(map(link, [*self.headings.values(), "Options of estimators"]))
        for model, heading in self.headings.items():
            yield from (f"## {heading}", _INTRODUCTIONS.get(model, ""))
            yield from self._topics() if model is PortfolioConfig else self._own_keys(model)
        yield from (
            "## Options of estimators",
            'Give them beside the name: `{ name = "ewma", half_life = 30 }`.',
        )
        rows = [
            [f"`{name}`", *self._row(key, field, schema_of(options)["properties"][key])]
            for name, options in Estimator.options_by_name().items()
            for key, field in options.model_fields.items()
        ]
        yield table(["Estimator", "Option", "Takes", "Default", "Meaning"], rows)

    def _topics(self) -> Iterator[str]:
        left = set(PortfolioConfig.model_fields)
        yield " · ".join(map(link, _TOPICS))
        for topic, keys in _TOPICS.items():
            yield from (
                f"### {topic}",
                self._table(PortfolioConfig, dict.fromkeys(filter(left.__contains__, keys))),
            )
            left.difference_update(keys)

    def _own_keys(self, model: type[Settings]) -> Iterator[str]:
        keys = sorted(model.model_fields, key=lambda key: (key != "source", key != "path"))
        shared = [
            each
            for each, heading in _SHARED.items()
            if issubclass(model, each) and heading != self.headings[model]
        ]
        yield self._table(model, [key for key in keys if key not in _keys_of(shared)])
        for each in shared:
            yield f"It also takes the keys of {link(_SHARED[each].lower())}."

    def _table(self, model: type[Settings], keys: Iterable[str]) -> str:
        shape = self.shapes[model.__name__]
        shapes = shape.get("anyOf", [shape])[-1]["properties"]
        rows = [self._row(key, model.model_fields[key], shapes[key]) for key in keys]
        return table(["Key", "Takes", "Default", "Meaning"], rows)

    def _row(self, key: str, field: FieldInfo, shape: Shape) -> list[str]:
        default = "Required" if field.is_required() else _written(stated_default(field))
        return [f"`{key}`", self._in_words(shape), default, with_link(field.description)]

    def _in_words(self, shape: Shape) -> str:
        *others, last = dict.fromkeys(self._alternatives(shape))
        return f"{', '.join(others)} or {last}" if others else last

    def _alternatives(self, shape: Shape) -> Iterator[str]:
        kind = shape.get("type")
        if inner := shape.get("anyOf") or shape.get("allOf"):
            yield from (words for each in inner for words in self._alternatives(each))
        elif "$ref" in shape:
            yield from self._referred_to(shape["$ref"].rpartition("/")[2])
        elif "enum" in shape or "const" in shape:
            yield from (f"`{value}`" for value in shape.get("enum") or [shape["const"]])
        elif kind == "array":
            yield "`[low, high]`" if shape.get("maxItems") == 2 else self._list(shape["items"])
        elif "$ref" in shape.get("additionalProperties", ()):
            yield f"table by name ({self._in_words(shape['additionalProperties'])})"
        elif kind in ("number", "integer"):
            yield _number(shape)
        elif "pattern" in shape:
            yield "[your function](own-code.md)"
        else:
            yield {"boolean": "true or false", "object": "table", "date": "date"}.get(
                str(shape.get("format", kind)), "text"
            )

    def _list(self, items: Shape) -> str:
        words = self._in_words(items)
        return "list" if words in ("text", "table") else f"list ({words})"

    def _referred_to(self, name: str) -> Iterator[str]:
        model = next((each for each in self.headings if each.__name__ == name), None)
        shape = self.shapes[name]
        if model is None:  # A choice, whose table is only a longer way to give a name.
            short = [each for each in shape["anyOf"] if each.get("type") != "object"]
            yield from self._alternatives({"anyOf": short})
        elif model is FileSetting:
            yield link("file", _FILE)
        else:
            for shorthand in shape.get("anyOf", [shape])[:-1]:
                yield from self._alternatives(shorthand)
            yield link("table", self.headings[model])


def _number(shape: Shape) -> str:
    ends = {
        words: f"{shape[key]:,.8f}".rstrip("0").rstrip(".")
        for key, words in _BOUNDS.items()
        if abs(shape.get(key, math.inf)) < _LARGEST_SHOWN
    }
    kind = "whole number" if shape["type"] == "integer" else "number"
    if list(ends) == ["at least", "at most"]:
        return f"{kind}, {' to '.join(ends.values())}"
    return ", ".join([kind, *map(" ".join, ends.items())])


def _written(default: Any) -> str:
    if isinstance(default, bool):
        return str(default).lower()
    if isinstance(default, int | float):
        return f"{default:g}"
    if isinstance(default, tuple):
        return ", ".join(map(_written, default))
    return f"`{default}`" if default and isinstance(default, str) else ""
