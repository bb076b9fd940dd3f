"""The configuration that a flow's parameters name."""

import os
from pathlib import Path

from prefect.runtime import deployment

from portfolio.errors import InputError
from portfolio.registry import user_code_in
from portfolio.service.workspace import Workspace
from portfolio.settings.toml_file import CONFIG_VARIABLE, find_config

FOLDER_VARIABLE = "REBALANCER_FOLDER"


def open_workspace(config: str | None) -> Workspace:
    """A worker enters the user's folder only now, so that no file there can stand in for a module."""
    is_deployed = deployment.id is not None
    if is_deployed and (folder := os.environ.get(FOLDER_VARIABLE)):
        try:
            os.chdir(folder)
        except OSError as error:
            raise InputError(f"{FOLDER_VARIABLE}: cannot enter {folder}: {error.strerror}.") from None
    workspace = Workspace.open(Path(config) if config else None)
    if is_deployed:
        _refuse_code_from_elsewhere(workspace)
    return workspace


def _refuse_code_from_elsewhere(workspace: Workspace) -> None:
    """A form can name any file as the configuration, even one that was put there as data."""
    own = find_config(Path(os.environ[CONFIG_VARIABLE]) if os.environ.get(CONFIG_VARIABLE) else None)
    path = Path(os.path.normpath(workspace.config_path))
    if workspace.config_path == own or (path.parent == own.parent and path.suffix == ".toml"):
        return
    config = workspace.config
    for code in user_code_in((config.prices, *config.portfolios.values())):
        raise InputError(
            f"{path} names the code {code.name}. "
            f"A deployment runs code only for a .toml file in {own.parent}."
        )
