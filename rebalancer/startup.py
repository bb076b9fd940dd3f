"""Setting up a command's process to start quickly. A small command spends most of its time on imports.

None of this changes a result, and none of it is done to a program that imports the library.
"""

import atexit
import gc
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import LazyLoader

from portfolio.user_modules import has_run_users_code

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
# scipy imports every part of numpy, and SQLAlchemy every driver of a database.
_IMPORTED_IN_VAIN = {
    "numpy.f2py",
    "numpy.testing",
    "sqlalchemy.dialects.postgresql.asyncpg",
    "sqlalchemy.dialects.postgresql.pg8000",
    "sqlalchemy.dialects.postgresql.psycopg2",
    "sqlalchemy.dialects.postgresql.psycopg2cffi",
}


def prepare_to_start_quickly() -> None:
    """Call it before the large imports."""
    sys.meta_path.insert(0, _LoadingOnFirstUse())
    _spare_imports_from_collection()


class _LoadingOnFirstUse:
    def find_spec(self, name: str, path: Sequence[str] | None, _target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _IMPORTED_IN_VAIN else None
        if spec is not None and spec.loader is not None:
            spec.loader = LazyLoader(spec.loader)
        return spec


def _spare_imports_from_collection() -> None:
    """What imports make lasts, so searching it for garbage is wasted. Once they end, collections go on."""
    modules = 0

    def freeze_after_imports(phase: str, _details: object) -> None:
        nonlocal modules
        if phase == "start" and len(sys.modules) > modules:
            modules = len(sys.modules)
            gc.freeze()

    def prepare_to_exit() -> None:
        gc.callbacks.remove(freeze_after_imports)
        # What is frozen is never finalised, which is quick. But a user's module may have left a file open.
        (gc.unfreeze if has_run_users_code() else gc.freeze)()

    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.callbacks.append(freeze_after_imports)
    atexit.register(prepare_to_exit)
