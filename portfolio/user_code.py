"""A function of the user's: finding it, telling its version, and keeping its failures apart from ours."""

import hashlib
import importlib
import inspect
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property, reduce
from importlib.machinery import PathFinder
from importlib.metadata import packages_distributions, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from portfolio.errors import InputError, PluginError, RebalancerError

_OUR_FOLDER = Path(__file__).parent
# What was imported from users' folders, by top-level name: where it lay, and the digest of its source then.
_imported: dict[str, tuple[Path, str]] = {}
_on_the_path: set[str] = set()


@dataclass(frozen=True)
class CodeVersion:
    """What a decision records of the user's code."""

    kind: str
    name: str
    version: str


@dataclass(frozen=True)
class UserCode:
    """`target` is a callable or `package.module:function`, which is imported only when it is first needed.

    folders: where to look for a module that is not installed. None means that the name came from something
        that may not name code, such as a form or the database, and then it is never imported.
    """

    kind: str
    name: str
    target: str | Callable[..., Any]
    options: Mapping[str, Any] = field(compare=False)
    folders: tuple[Path, ...] | None = field(compare=False)

    def __str__(self) -> str:
        return f"The {self.kind} {self.name}"

    def __call__(self, *arguments: Any) -> Any:
        function = self.function
        with self._guarded("failed"):
            return function(*arguments, **self.options)

    @cached_property
    def function(self) -> Callable[..., Any]:
        if callable(self.target):
            return self.target
        self.require_trust()
        module_name, _, path = self.target.partition(":")
        with self._guarded("cannot be loaded"):
            module = _import(module_name, self.folders or ())
        try:
            function: Any = reduce(getattr, path.split("."), module)
        except AttributeError:
            raise self.fault(f"cannot be loaded: {module.__file__ or module_name} has no {path}") from None
        if not callable(function):
            raise self.fault(f"is a {type(function).__name__}, not a function")
        return function

    @cached_property
    def version(self) -> str:
        """Its package's version, if it has one, and a digest of its source, which any edit changes."""
        function = getattr(self.function, "func", self.function)
        module_name = self.target.partition(":")[0] if isinstance(self.target, str) else function.__module__
        package = str(module_name).partition(".")[0]
        number = getattr(sys.modules.get(package), "__version__", None)
        if package in _imported:
            digest = _imported[package][1]
        else:
            number = number or next(map(version, packages_distributions().get(package, ())), None)
            file = getattr(inspect.getmodule(function) or sys.modules.get(module_name), "__file__", None)
            digest = _digest(Path(file)) if file and Path(file).is_file() else "unknown"
        return f"{number}, source {digest}" if number else f"source {digest}"

    def require_trust(self) -> None:
        if self.folders is None:
            raise InputError(
                f"{self} names code, which only the configuration file and the command line may do."
            )

    def fault(self, problem: str) -> PluginError:
        return PluginError(f"{self} {problem}.")

    def __getstate__(self) -> dict[str, Any]:
        """Another process imports the function for itself, from the same folders."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @contextmanager
    def _guarded(self, what_happened: str) -> Iterator[None]:
        try:
            # Standard output holds a command's result, perhaps as JSON.
            with redirect_stdout(sys.stderr):
                yield
        except RebalancerError:
            raise
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error!s:.500}".rstrip(". ")
            raise self.fault(f"{what_happened}{_place_of(error)}: {cause}") from error


def versions_of(codes: Iterable[UserCode]) -> list[CodeVersion]:
    return list(dict.fromkeys(CodeVersion(code.kind, code.name, code.version) for code in codes))


def _place_of(error: BaseException) -> str:
    """The first line of the user's own on the way to the error."""
    for frame in traceback.extract_tb(error.__traceback__):
        path = Path(frame.filename)
        ours = path.is_relative_to(_OUR_FOLDER) or "importlib" in frame.filename or path.stem == "contextlib"
        if not ours:
            return f" at line {frame.lineno} of {path.name}"
    return ""


def _import(module_name: str, folders: tuple[Path, ...]) -> Any:
    """The user's folder goes last on the path, so that a file there can never replace a library."""
    package = module_name.partition(".")[0]
    importlib.invalidate_caches()
    local = PathFinder.find_spec(package, [str(folder) for folder in folders])
    if local is None:
        return importlib.import_module(module_name)
    source = Path(next(iter(local.submodule_search_locations or [str(local.origin)])))
    _put_last_on_the_path(source.parent)
    state = source, _digest(source)
    if _imported.get(package, state) != state:
        # A long-lived worker or notebook must not run code that has since been edited.
        for name in [name for name in sys.modules if name.partition(".")[0] == package]:
            del sys.modules[name]
    found = find_spec(package)
    if found and found.origin and not Path(found.origin).resolve().is_relative_to(source.resolve()):
        if local.origin is not None:
            raise ImportError(f"{source} has the name of an installed module. Rename it")
        return importlib.import_module(module_name)
    _imported[package] = state
    # Python would reuse its bytecode after an edit that kept the file's size within the same second.
    wrote_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        return importlib.import_module(module_name)
    finally:
        sys.dont_write_bytecode = wrote_none


def _put_last_on_the_path(folder: Path) -> None:
    """It takes the place of the folder put there before, and stays for the module's later imports."""
    sys.path[:] = [entry for entry in sys.path if entry not in _on_the_path]
    _on_the_path.clear()
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
        _on_the_path.add(str(folder))


def _digest(source: Path) -> str:
    files = sorted(source.rglob("*.py")) if source.is_dir() else [source]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
