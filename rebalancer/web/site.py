"""What every page and action works on."""

from dataclasses import replace
from pathlib import Path

from portfolio.service.access.logins import Logins
from portfolio.service.database import database_of
from portfolio.service.reading.browsing import change_mark
from portfolio.service.workspace import Workspace
from portfolio.settings.toml_file import find_config


class Site:
    """The database opens without the rest of the configuration, so a wrong setting cannot stop a freeze."""

    def __init__(self, config_path: Path | None) -> None:
        self.config_path = find_config(config_path)
        self.database = database_of(config_path)
        self.logins = Logins(self.database)
        self._last: tuple[tuple[int, ...], Workspace] | None = None
        self._files = [self.config_path]

    def fresh_workspace(self) -> Workspace:
        """With the configuration and its files as they are now, as a command would read them."""
        saved_at = self._saved_at()
        workspace = replace(Workspace.open(self.config_path), database=self.database)
        accounts = workspace.config.accounts_file
        self._files = [self.config_path, accounts.path] if accounts else [self.config_path]
        self._last = saved_at, workspace
        return workspace

    @property
    def workspace(self) -> Workspace:
        """For pages, which have no time to read an unchanged configuration again."""
        last = self._last
        return last[1] if last is not None and last[0] == self._saved_at() else self.fresh_workspace()

    def version(self) -> tuple[int | None, ...]:
        return *self._saved_at(), *change_mark(self.database)

    def _saved_at(self) -> tuple[int, ...]:
        return tuple(file.stat().st_mtime_ns if file.exists() else 0 for file in self._files)
