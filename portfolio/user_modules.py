"""Importing a module from the user's folder, afresh whenever it has been edited, and telling its version."""

import ast
import hashlib
import importlib
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, ModuleType

# The source of each module imported from a user's folder, by top-level name: where it lay, and its digest.
_imported: dict[str, tuple[Path, str]] = {}
_asked_for: set[str] = set()
# Our entry in sys.path ends in this, so that a worker that inherits the entry can tell it from others.
_OUR_ENDING = f"{os.sep}{os.curdir}"


def import_users_module(name: str, folders: Sequence[Path]) -> tuple[ModuleType, str | None]:
    """The module, and if it lies in one of `folders`, a digest of it and of what it imports from there."""
    package = name.partition(".")[0]
    _asked_for.add(name)
    importlib.invalidate_caches()
    source = _source_in(package, folders)
    if source is None:
        return importlib.import_module(name), None
    _put_last_on_the_path(source.parent)
    if not _is_imported_from(package, source):
        if source.is_file() or (source / "__init__.py").exists():
            raise ImportError(f"{source} has the name of another module on Python's path. Rename it")
        return importlib.import_module(name), None
    sources = _with_its_imports(package, source)
    states = {each: (path, _digest_of_files(path)) for each, path in sorted(sources.items())}
    if any(_imported.get(each) != state for each, state in states.items()):
        # A long-lived worker or notebook must not run code that has since been edited.
        for loaded in [loaded for loaded in sys.modules if loaded.partition(".")[0] in states]:
            del sys.modules[loaded]
    _imported.update(states)
    # Python would reuse its bytecode after an edit that kept the file's size within the same second.
    wrote_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        return importlib.import_module(name), _digest(*(digest.encode() for _, digest in states.values()))
    finally:
        sys.dont_write_bytecode = wrote_none


def has_run_users_code() -> bool:
    return bool(_asked_for)


@cache
def digest_of_installed(module: ModuleType) -> str:
    """Of its file when it was first asked for, since Python goes on running that."""
    file = getattr(module, "__file__", None)
    return _digest_of_files(Path(file)) if file else "unknown"


def digest_of_function(code: CodeType) -> str:
    """Of what runs, which in a notebook may be older than its file."""
    parts = (
        digest_of_function(each) if isinstance(each, CodeType) else repr(each) for each in code.co_consts
    )
    return _digest(code.co_code, *(text.encode() for text in (*code.co_names, *parts)))


def _source_in(package: str, folders: Sequence[Path]) -> Path | None:
    found = PathFinder.find_spec(package, [str(folder) for folder in folders])
    return (
        None if found is None else Path(next(iter(found.submodule_search_locations or [str(found.origin)])))
    )


def _is_imported_from(package: str, source: Path) -> bool:
    """Whether a fresh import of the name leads to `source`, and not to a library."""
    found = PathFinder.find_spec(package) if package in _imported else find_spec(package)
    if found is None or found.origin is None:
        return True
    return Path(found.origin).resolve().is_relative_to(source.resolve())


def _with_its_imports(package: str, source: Path) -> dict[str, Path]:
    sources, unread = {package: source}, [source]
    while unread:
        for name in {
            name for file in _files(unread.pop()) for name in _names_imported_by(file)
        } - sources.keys():
            sibling = _source_in(name, [source.parent])
            if sibling is not None and _is_imported_from(name, sibling):
                sources[name] = sibling
                unread.append(sibling)
    return sources


def _names_imported_by(file: Path) -> set[str]:
    names: list[str] = []
    # The import that follows says what is wrong with the file.
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.append(node.module)
    return {name.partition(".")[0] for name in names} - {"__main__"}


def _put_last_on_the_path(folder: Path) -> None:
    """Last, so that a file there can never replace a library. It takes the place of the last such folder."""
    others = [entry for entry in sys.path if not str(entry).endswith(_OUR_ENDING)]
    sys.path[:] = [*others, f"{folder}{_OUR_ENDING}"]


def _files(source: Path) -> list[Path]:
    return sorted(source.rglob("*.py")) if source.is_dir() else [source]


def _digest_of_files(source: Path) -> str:
    return _digest(*(file.read_bytes() for file in _files(source)))


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]
