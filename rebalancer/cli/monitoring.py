"""Commands for Prometheus and Grafana."""

import os
from typing import Annotated

import typer

from deployments.stopping import stop_on_signals
from portfolio.errors import InputError, StorageError
from rebalancer.cli import options, views
from rebalancer.cli.output import progress_bar, say, warn
from rebalancer.cli.setting_up import DEFAULT_METRICS_PORT, Host

PASSWORD_VARIABLE = "REBALANCER_READER_PASSWORD"


def exporter(
    host: Host = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port.")] = DEFAULT_METRICS_PORT,
    config: options.Config = None,
) -> None:
    """Serve metrics to Prometheus until stopped. It needs only the database."""
    from monitoring.exporter import serving_metrics
    from portfolio.service.database import database_of

    stop = stop_on_signals()
    with serving_metrics(database_of(config), host, port):
        warn(f"Metrics: http://{host}:{port}/metrics", "")
        stop.wait()


def grant_reader(
    plain_password: Annotated[
        bool, options.flag("--plain-password", "Send the password unhashed, as Neon requires.")
    ] = False,
    config: options.Config = None,
) -> None:
    """Give Grafana a Postgres role that reads only the views. REBALANCER_READER_PASSWORD is its password."""
    from monitoring import reader
    from portfolio.service.database import database_of

    if not (password := os.environ.get(PASSWORD_VARIABLE)):
        raise InputError(f"Set {PASSWORD_VARIABLE} to the password that {reader.READER} is to have.")
    try:
        reader.grant_reader(database_of(config), password, hashed=not plain_password)
    except StorageError as error:
        if "plaintext" in str(error):
            raise InputError(f"{error} Add --plain-password; the host may then log the password.") from None
        raise
    say(f"{reader.READER} may read {', '.join(reader.VIEWS)}.")


def seed(config: options.Config = None) -> None:
    """Fill the database with two years of a simulated configuration, to try the dashboards."""
    from deployments import seeding
    from portfolio.service.workspace import Workspace

    with progress_bar("Month ends") as on_progress:
        reports = seeding.seed(Workspace.open(config), on_progress)
    views.show_messages(reports)
    raise typer.Exit(max(report.exit_status for report in reports))
