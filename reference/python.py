"""The reference of the Python interface, from signatures and docstrings."""

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import portfolio
import portfolio.reports.notebook  # It imports every kind of result.
from portfolio.decision.arguments.market import MARKET_KEYWORDS
from portfolio.decision.display import Displayable
from portfolio.service.api import Live
from reference.markdown import link, page, table, with_link

_INTRODUCTION = """\
Everything that `import portfolio` offers. The functions take pandas frames, and raise the errors of
`portfolio.errors`. [Research](research.md#from-python) shows them at work.

```python
import portfolio

prices = portfolio.read_prices("prices.csv")
decision = portfolio.optimize(prices, max_weight=0.2)
print(decision.weights, decision.forecast_risk)
decision.plot().figure.savefig("targets.png")
```

In a notebook, a result that ends a cell shows its chart and its main tables. Elsewhere, `plot()` draws the
chart. `help(portfolio.backtest)` lists every keyword with its meaning, and editors complete them."""
_KEYWORDS = """\
A function that ends in `**settings` takes every [key of a portfolio](settings.md#portfoliosname) as a
keyword. Where the configuration takes a file, Python takes its path or the table itself. Without `calendar`,
prices of one exchange keep their own dates. The keys of [live operation](settings.md#live-operation) are
checked, and have no effect. These keywords stand in for `[prices]`:"""
# A docstring's line such as "start, end: The days that ...", with the lines that are indented beneath it.
_ENTRY = re.compile(r"^([a-z_]+(?:, [a-z_]+)*): (.*(?:\n +.*)*)\n?", re.MULTILINE)
# The job's own, in plain arrays and the like.
_INTERNAL = {"centre", "measured", "window_returns", "risk_figures", "trade", "doubts_by_decision", "record"}
_RESULTS = dict(sorted((each.__name__, each) for each in [*Displayable.__subclasses__(), Live]))


def python_page() -> str:
    public = {name: getattr(portfolio, name) for name in portfolio.__all__}
    functions = {name: each for name, each in public.items() if name.islower() and name != "needs"}
    own_code = {name: each for name, each in public.items() if name not in functions}
    index = [
        [link(f"`{name}`"), str(inspect.getdoc(each)).partition("\n")[0]] for name, each in functions.items()
    ]
    keywords = [[f"`{name}`", with_link(text)] for name, text in MARKET_KEYWORDS.items()]
    blocks = [_INTRODUCTION, table(["Function", "Does"], index)]
    blocks += ["## Keywords", _KEYWORDS, table(["Keyword", "Meaning"], keywords)]
    for heading, members in (
        ("Functions", functions),
        ("Results", _RESULTS),
        ("For your own code", own_code),
    ):
        blocks += [
            f"## {heading}",
            *["[Your own code](own-code.md) shows these in use."] * (members is own_code),
        ]
        blocks += [block for name, each in members.items() for block in _described(name, each)]
    return page("Python", blocks)


def _described(name: str, described: Any) -> Iterator[str]:
    # Beneath any decorator lie the signature and the docstring as they were written.
    written = inspect.unwrap(described)
    text = own_docstring(described)
    entries = [
        [", ".join(f"`{each}`" for each in names.split(", ")), _sentence(meaning)]
        for names, meaning in _ENTRY.findall(text)
    ]
    if isinstance(described, type):
        yield from (f"### The class `{name}`", _ENTRY.sub("", text).strip())
        yield table(["Member", "Gives"], [*entries, *_members(described)])
        return
    result = re.findall(r"\w+", str(written.__annotations__["return"]))[-1]
    yield from (
        f"### `{name}`",
        f"```text\nportfolio.{name}{_call(written)}\n```",
        _ENTRY.sub("", text).strip(),
    )
    yield table(["Argument", "Meaning"], entries)
    if "encoding" in getattr(described, "gathered_keywords", ()):
        yield "The other keywords are the [keys of a file](settings.md#a-file)."
    if result in _RESULTS:
        yield f"Returns {link(f'`{result}`', f'The class {result}')}."


def own_docstring(described: Any) -> str:
    return str(inspect.getdoc(described)).partition("\n\nOther keywords:")[0]


def _members(kind: type) -> Iterator[list[str]]:
    owners = [each for each in kind.__mro__ if each.__module__.startswith("portfolio")]
    for name in dict.fromkeys(name for owner in owners for name in vars(owner)):
        member = getattr(kind, name, None)
        is_method = inspect.isfunction(member)
        is_public = name[0] != "_" and name not in _INTERNAL
        text = (is_method or isinstance(member, property | cached_property)) and inspect.getdoc(member)
        if is_public and text:
            yield [f"`{name}{_call(member) if is_method else ''}`", text]


def _call(function: Any) -> str:
    parameters = inspect.signature(function).parameters.values()
    return str(
        inspect.Signature([each.replace(annotation=each.empty) for each in parameters if each.name != "self"])
    )


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]
