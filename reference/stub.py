"""The stub from which editors learn the lazily loaded names of `portfolio`, and their keywords."""

import ast
import inspect
import subprocess
import sys
import textwrap
from typing import Any

import portfolio
from portfolio.describing import Shape
from portfolio.files import FileFormat
from portfolio.settings.configuration import PortfolioConfig
from portfolio.settings.schema import schema_of
from reference.markdown import NOTICE
from reference.python import own_docstring

_TYPES = {"number": "float", "integer": "int", "boolean": "bool", "string": "str"}
_IMPORTS = """\
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from portfolio.decision.arguments.days import Day
from portfolio.decision.arguments.market import Prices"""


def stub() -> str:
    imports, functions = [], []
    shapes = schema_of(FileFormat)["properties"] | schema_of(PortfolioConfig)["properties"]
    for name in portfolio.__all__:
        public = getattr(portfolio, name)
        if not hasattr(public, "gathered_keywords"):
            imports.append(f"from {public.__module__} import {name} as {name}")
            continue
        functions.append(_spelt_out(public, shapes))
        # The checker follows it to where it is defined.
        result = str(public.__annotations__["return"]).strip("<'>").rpartition(".")[2]
        imports += [f"from {public.__module__} import {result}"] * (result != "DataFrame")
    source = "\n".join([f"# {NOTICE}", _IMPORTS, *imports, f"__all__ = {portfolio.__all__}", *functions])
    for step in (["check", "--fix-only"], ["format"]):
        command = [
            sys.executable,
            "-m",
            "ruff",
            *step,
            "--quiet",
            "--stdin-filename",
            f"{portfolio.__file__}i",
        ]
        source = subprocess.run(
            command, input=source, capture_output=True, encoding="utf-8", check=True
        ).stdout
    return source


def _spelt_out(function: Any, shapes: dict[str, Shape]) -> str:
    written: Any = ast.parse(inspect.getsource(function)).body[0]
    annotations = {
        each.arg: ast.unparse(each.annotation) for each in [*written.args.args, *written.args.kwonlyargs]
    }
    parameters = []
    for name, each in inspect.signature(function).parameters.items():
        if each.kind is each.KEYWORD_ONLY and "*" not in parameters:
            parameters.append("*")
        kind = annotations.get(name) or _annotation(shapes.get(name, {}), each.default)
        parameters.append(f"{name}: {kind}" + f" = {each.default!r}" * (each.default is not each.empty))
    result = ast.unparse(written.returns).strip("'")
    docstring = textwrap.indent(f'"""{own_docstring(function)}\n"""', "    ")
    return f"def {written.name}({', '.join(parameters)}) -> {result}:\n{docstring}"


def _annotation(shape: Shape, default: object) -> str:
    """Python takes many kinds of list and table, so only plain values are told apart."""
    kinds = []
    for each in shape.get("anyOf", [shape]):
        if choices := each.get("enum") or ("const" in each and [each["const"]]):
            # An editor offers the choices, and a variable of text passes too.
            kinds += [f"Literal{choices}", "str"]
        else:
            types = each.get("type")
            kinds += [_TYPES.get(str(one), "Any") for one in (types if isinstance(types, list) else [types])]
    return "Any" if "Any" in kinds else " | ".join(dict.fromkeys([*kinds, *["None"] * (default is None)]))
