"""A function of the user's: loading it, telling its version, and keeping its failures apart from ours."""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from functools import cached_property, reduce
from importlib.metadata import packages_distributions, version
from pathlib import Path
from types import MethodType
from typing import Any

from portfolio.errors import InputError, PluginError, RebalancerError
from portfolio.user_modules import digest_of_function, digest_of_installed, import_users_module
from portfolio.validation import suggest

_OUR_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class CodeVersion:
    """What a decision records of the user's code."""

    kind: str
    name: str
    version: str


@dataclass(frozen=True, eq=False)
class UserCode:
    """`target` is a callable or `package.module:function`, which is imported only when it is first needed.

    folders: where to look for a module that is not installed. None means that the name came from something
        that may not name code, such as a form or the database, and then it is never imported.
    package_version: that of the package whose entry point it is.
    """

    kind: str
    name: str
    target: str | Callable[..., Any]
    options: Mapping[str, Any]
    folders: tuple[Path, ...] | None
    package_version: str | None = None

    def __str__(self) -> str:
        return f"The {self.kind} {self.name}"

    def __hash__(self) -> int:
        return hash(self.name)

    def __eq__(self, other: object) -> bool:
        """A user's object may be unable to compare itself, so only the very same one is equal."""
        if not isinstance(other, UserCode) or self.name != other.name:
            return False
        return self.target is other.target or (
            isinstance(self.target, str | MethodType) and self.target == other.target
        )

    def __getstate__(self) -> dict[str, Any]:
        """Another process imports the function for itself, from the same folders."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def __call__(self, *arguments: Any) -> Any:
        function = self.load()
        with self._guarded("failed"):
            return function(*arguments, **self.options)

    def load(self) -> Callable[..., Any]:
        return self._loaded[0]

    @cached_property
    def version(self) -> str:
        """Its package's version, if it has one, and a digest of its source, which any edit changes."""
        function, digest = self._loaded
        function = inspect.unwrap(getattr(function, "func", function))
        module_name = self.target.partition(":")[0] if isinstance(self.target, str) else function.__module__
        package = str(module_name).partition(".")[0]
        number = self.package_version or getattr(sys.modules.get(package), "__version__", None)
        if digest is None and isinstance(self.target, str):
            number = number or next(map(version, packages_distributions().get(package, ())), None)
            digest = digest_of_installed(inspect.getmodule(function) or sys.modules[module_name])
        elif digest is None:
            code = getattr(
                function if inspect.isroutine(function) else type(function).__call__, "__code__", None
            )
            digest = "unknown" if code is None else digest_of_function(code)
        return f"{number}, source {digest}" if number else f"source {digest}"

    def require_trust(self) -> None:
        if self.folders is None:
            raise InputError(
                f"{self} names code, which only the configuration file and the command line may do."
            )

    def fault(self, problem: str) -> PluginError:
        return PluginError(f"{self} {problem}.")

    @contextmanager
    def reading_its_answer(self) -> Iterator[None]:
        """For an answer so odd that no check names what is wrong with it."""
        try:
            yield
        except RebalancerError:
            raise
        except (TypeError, ValueError, AttributeError, LookupError) as error:
            raise self.fault(
                f"gave an answer that cannot be read ({type(error).__name__}: {error!s:.200})"
            ) from error

    @cached_property
    def _loaded(self) -> tuple[Callable[..., Any], str | None]:
        """The function, and the digest of its source if that lies in the user's folder."""
        function: Any = self.target
        digest = None
        if isinstance(self.target, str):
            self.require_trust()
            module_name, _, path = self.target.partition(":")
            with self._guarded("cannot be loaded"):
                module, digest = import_users_module(module_name, self.folders or ())
            try:
                function = reduce(getattr, path.split("."), module)
            except AttributeError:
                raise self.fault(
                    f"cannot be loaded: {module.__file__ or module_name} has no {path}"
                ) from None
        if not callable(function):
            raise self.fault(f"is a {type(function).__name__}, not a function")
        self._refuse_unknown_options(function)
        return function, digest

    def _refuse_unknown_options(self, function: Callable[..., Any]) -> None:
        parameters = None
        with suppress(TypeError, ValueError):  # A compiled function may have no signature.
            parameters = inspect.signature(function, follow_wrapped=False).parameters
        if parameters is None or any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
            return
        for key in self.options.keys() - parameters.keys():
            known = [
                name
                for name, each in parameters.items()
                if each.default is not each.empty or each.kind is each.KEYWORD_ONLY
            ]
            raise PluginError(
                f"{self} has no option {key}. {suggest(key, known) if known else 'It takes none.'}"
            )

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
