"""Commands that get Rebalancer going."""

import re
import shlex
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from portfolio.errors import InputError
from portfolio.settings.toml_file import CONFIG_VARIABLE, find_config
from rebalancer.cli import options, views
from rebalancer.cli.output import print_json, progress_bar, say, warn, writing

DEFAULT_METRICS_PORT, DEFAULT_CONSOLE_PORT = 9108, 8400


def _origin(text: str) -> str:
    url = text.strip().rstrip("/").lower()
    if not re.fullmatch(r"https?://([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d+)?", url):
        raise typer.BadParameter(
            f"{text!r} is not an address with no path, such as https://desk.example.com."
        )
    return url


_SCHEMA_FILE = "rebalancer.schema.json"

Host = Annotated[str, typer.Option(help="The address to listen on.")]
ConsoleUrl = Annotated[
    str | None,
    typer.Option(
        "--url",
        parser=_origin,
        metavar="ADDRESS",
        envvar="REBALANCER_CONSOLE_URL",
        help="Where people reach the console, if not on this machine.",
    ),
]


def demo(json: options.Json = False) -> None:
    """Run two portfolios for two years on a simulated market, offline, and show the result."""
    from deployments.demo import demo_workspace, run_demo
    from portfolio.home import home_folder
    from portfolio.service.reading.status import portfolio_statuses

    with writing(home_folder()):
        workspace = demo_workspace()
    warn("Running the job at each month's end of the last two years, on simulated prices.", "")
    with progress_bar("Month ends") as on_progress:
        reports = run_demo(workspace, on_progress)
    if failures := [report for report in reports if report.exit_status]:
        views.show_messages(failures)
        raise typer.Exit(1)
    statuses = portfolio_statuses(workspace.database)
    (print_json if json else views.show_statuses)(statuses)
    steps = [
        f"export {CONFIG_VARIABLE}={shlex.quote(str(workspace.config_path))}",
        "rebalancer weights core",
        "rebalancer explain neutral",
        "rebalancer accounts",
        "rebalancer report core",
        "rebalancer serve",
    ]
    warn(
        "\n  ".join(["\nTo go on with the demo (in a checkout, put `uv run` before each command):", *steps]),
        "",
    )
    warn(f"For your own portfolios: `unset {CONFIG_VARIABLE}`, then `rebalancer init`.", "")
    waits = ", where a proposal awaits your approval" * any(status.proposal for status in statuses)
    warn(f"\nTo see it in the console{waits}, run this and open the link that it prints:", "")
    warn(f"  rebalancer console --config {shlex.quote(str(workspace.config_path))}", "")


def init(
    template: Annotated[
        str | None,
        typer.Argument(metavar="[KIND]", help="us-shares (the default), funds or global, on Yahoo's prices."),
    ] = None,
    prices: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write one for this file or folder instead.")
    ] = None,
    file_options: options.FileOptions = None,
    config: options.Config = None,
) -> None:
    """Write a commented configuration to start from, unless there is one, and a schema for editors."""
    from deployments import starting_points
    from portfolio.files.writing import write_csv
    from portfolio.settings.schema import configuration_schema

    path, draft, notes = find_config(config), None, list[str]()
    if path.exists():
        raise InputError(f"{path} already exists, and was left as it is. Edit it, or pass another --config.")
    if prices is None and not file_options:
        text = starting_points.template(template or "us-shares")
    elif prices is None or template is not None:
        raise InputError("Give either a kind of portfolio, or --prices with any --file-option.")
    else:
        text, draft, notes = starting_points.for_prices(prices, path.parent, options.key_values(file_options))
    with writing(path):
        path.write_text(f"#:schema ./{_SCHEMA_FILE}\n{text}", encoding="utf-8")
        path.with_name(_SCHEMA_FILE).write_text(configuration_schema(), encoding="utf-8")
        if draft is not None and not (instruments := path.with_name(starting_points.INSTRUMENTS)).exists():
            write_csv(draft, instruments)
    say(f"Wrote {path}. Edit it, then preview with `rebalancer rebalance core --dry-run`.")
    for note in notes:
        warn(note)


def schema(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Write it here instead.")] = None,
) -> None:
    """Print the JSON schema with which an editor completes and checks the configuration."""
    from portfolio.settings.schema import configuration_schema

    if file is None:
        typer.echo(configuration_schema(), nl=False)
    elif file.suffix != ".json":
        raise InputError(f"The schema is JSON, so give a name such as {_SCHEMA_FILE}, not {file}.")
    else:
        with writing(file):
            file.write_text(configuration_schema(), encoding="utf-8")
        say(f"Wrote {file}. An editor finds it by a first line such as `#:schema ./{file.name}`.")


def serve(
    host: Host = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port of Prefect's UI.")] = 4200,
    metrics_port: Annotated[
        int, typer.Option(min=0, max=65535, help="The exporter's port; 0 leaves it out.")
    ] = DEFAULT_METRICS_PORT,
    console_port: Annotated[
        int, typer.Option(min=0, max=65535, help="The console's port; 0 leaves it out.")
    ] = DEFAULT_CONSOLE_PORT,
    url: ConsoleUrl = None,
    cron: Annotated[str | None, typer.Option(help="Run at these exchange-local times instead.")] = None,
    config: options.Config = None,
) -> None:
    """Run the scheduler, the console, the Prefect UI and the exporter until stopped."""
    from deployments import serving
    from portfolio.service.workspace import Workspace
    from rebalancer.web.server import serving_console

    workspace, announce = Workspace.open(config), partial(warn, style="")
    serving.serve(
        workspace,
        host=host,
        port=port,
        metrics_port=metrics_port or None,
        cron=cron,
        console=serving_console(config, host, console_port, url, announce) if console_port else nullcontext(),
        announce=announce,
    )
