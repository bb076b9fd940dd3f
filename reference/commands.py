"""The reference of the commands, from what `--help` shows."""

import inspect
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import typer

from rebalancer.cli.main import app
from reference.markdown import link, page, table

_ROOT = typer.main.get_command(app)
_INTRODUCTION = """\
Every command, as its `--help` describes it. In a checkout, put `uv run` before each.
[Operation](operation.md) shows them at work."""


def commands_page() -> str:
    commands = dict(_leaves(_ROOT))
    panels = list(dict.fromkeys(panel for panel, _ in commands))
    names = sorted(commands, key=lambda key: panels.index(key[0]))
    by_panel = {panel: [name for _, name in keys] for panel, keys in groupby(names, lambda key: key[0])}
    index = [[panel, ", ".join(link(f"`{name}`") for name in each)] for panel, each in by_panel.items()]
    blocks = [
        _INTRODUCTION,
        table(["Kind", "Commands"], index),
        "These go before any command:",
        _parameters(_ROOT),
    ]
    for panel, name in names:
        command = commands[panel, name]
        arguments = [_argument(each) for each in command.params if each.param_type_name == "argument"]
        usage = " ".join(
            ["rebalancer", name, *arguments, *["[OPTIONS]"] * (len(command.params) > len(arguments))]
        )
        blocks += [
            f"## `{name}`",
            f"```text\n{usage}\n```",
            inspect.cleandoc(command.help),
            _parameters(command),
        ]
    return page("Commands", blocks)


def _leaves(group: Any, prefix: str = "", panel: str = "") -> Iterator[tuple[tuple[str, str], Any]]:
    for name, command in group.commands.items():
        key = panel or command.rich_help_panel, prefix + name
        is_group = hasattr(command, "commands")
        if not command.hidden and (not is_group or command.invoke_without_command):
            yield key, command
        if is_group:
            yield from _leaves(command, f"{key[1]} ", key[0])


def _parameters(command: Any) -> str:
    rows = [[f"`{_spelling(each)}`", _meaning(each)] for each in command.params if not each.hidden]
    return table(["Give", "Meaning"], rows)


def _argument(argument: Any) -> str:
    name = (argument.metavar or argument.name.upper()).strip("[].") + "..." * (argument.nargs == -1)
    return name if argument.required else f"[{name}]"


def _spelling(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return _argument(parameter)
    names = ", ".join([*parameter.opts, *parameter.secondary_opts])
    value = parameter.metavar or parameter.display_type(typer.Context(_ROOT))
    return names if parameter.is_flag else f"{names} {value}"


def _meaning(parameter: Any) -> str:
    default, is_option = (
        getattr(parameter.default, "value", parameter.default),
        parameter.param_type_name == "option",
    )
    sentences = [
        parameter.help,
        is_option and parameter.required and "Required.",
        default and f"By default `{default}`.",
        parameter.envvar and f"Or set `{parameter.envvar}`.",
    ]
    return " ".join(filter(None, sentences))
