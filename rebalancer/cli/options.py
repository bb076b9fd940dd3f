"""Arguments and options that several commands share."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer

from portfolio.errors import InputError
from portfolio.settings.toml_file import CONFIG_VARIABLE, find_config


def _iso_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date. Write it as YYYY-MM-DD.") from None


def _not_blank(reason: str) -> str:
    if not reason.strip():
        raise InputError("--reason is empty. Say why, for the record.")
    return reason


def _or_given_before(context: typer.Context, config: Path | None) -> Path | None:
    """So that --config may come before the command as well as after it."""
    source = context.get_parameter_source("config")
    if context.parent is None or (source is not None and source.name == "COMMANDLINE"):
        return config
    earlier = context.find_root().params["config"]
    return config if earlier is None else Path(earlier)


def flag(name: str, help: str, **details: Any) -> Any:
    return typer.Option(name, metavar="", help=help, **details)


def date_option(*names: str, help: str) -> Any:
    return typer.Option(*names, parser=_iso_date, metavar="DATE", help=help)


Name = Annotated[str, typer.Argument(metavar="NAME", help="The portfolio.")]
OptionalName = Annotated[str | None, typer.Argument(metavar="[NAME]", help="The portfolio; by default, all.")]
Day = Annotated[date, typer.Argument(parser=_iso_date, metavar="DATE", help="The day, as YYYY-MM-DD.")]
Config = Annotated[
    Path | None,
    typer.Option(
        "--config",
        "-c",
        envvar=CONFIG_VARIABLE,
        callback=_or_given_before,
        help="The configuration; by default rebalancer.toml.",
    ),
]
AsOf = Annotated[date | None, date_option("--as-of", help="The day; by default, the last close.")]
Json = Annotated[bool, flag("--json", "Print JSON.")]
Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why; it is kept on record.")]
RequiredReason = Annotated[
    str, typer.Option("--reason", metavar="TEXT", callback=_not_blank, help="Why; it is kept on record.")
]
Actor = Annotated[str | None, typer.Option("--by", metavar="WHO", help="Who; by default, your login name.")]
DecisionId = Annotated[
    int | None, typer.Option("--decision", metavar="ID", min=1, max=2**31 - 1, help="Its id.")
]
FileOptions = Annotated[
    list[str] | None,
    typer.Option("--file-option", metavar="KEY=VALUE", help="How to read the file, such as day_first=true."),
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Any other key of a portfolio, with its value as in TOML."
    ),
]


def key_values(pairs: list[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if "=" not in pair:
            raise InputError(f"{pair!r} must be written as KEY=VALUE.")
    return {key.strip(): value for key, value in (pair.split("=", 1) for pair in pairs or ())}


def shock_moves(pairs: list[str]) -> dict[str, float]:
    return {name: _move(name, text) for name, text in key_values(pairs).items()}


def _move(name: str, text: str) -> float:
    text = text.strip()
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InputError(f"The shock {name}: {text!r:.40} is not a move. Write -20% or -0.2.") from None


def toml_value(text: str) -> Any:
    """A TOML value; a bare word is text."""
    import tomllib

    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        if text.startswith(("[", "{")):
            raise InputError(
                f"{text} is not TOML. Text within a list or a table needs quotes, and the shell needs "
                """others around the whole: '["AAPL", "XOM"]', '{name = "ewma"}'."""
            ) from None
        return text


def portfolio_keys(pairs: list[str] | None) -> dict[str, Any]:
    """What --set says."""
    keys = key_values(pairs)
    for key, text in keys.items():
        table, dot, inner = key.partition(".")
        if dot:
            raise InputError(
                f"--set takes a table whole: --set '{table}={{{inner} = {text}}}'. That replaces the "
                "configured table, so repeat the keys that you want to keep."
            )
    return {key: toml_value(text) for key, text in keys.items()}


def code_folders(config: Path | None) -> list[Path]:
    """Where a module that the command line names may lie."""
    return [Path.cwd(), find_config(config).parent]
