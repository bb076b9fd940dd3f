"""Setting up a command's process to start quickly. A small command spends most of its time on imports.

None of this changes a result, and none of it is done to a program that imports the library.
"""

import atexit
import gc
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import LazyLoader

from portfolio.user_modules import has_run_users_code

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_STACK_WORDS = 2**15
# scipy imports every part of numpy, and SQLAlchemy every driver of a database.
_IMPORTED_IN_VAIN = {
    "numpy.f2py",
    "numpy.testing",
    "sqlalchemy.dialects.postgresql.asyncpg",
    "sqlalchemy.dialects.postgresql.pg8000",
    "sqlalchemy.dialects.postgresql.psycopg2",
    "sqlalchemy.dialects.postgresql.psycopg2cffi",
}


def start_quickly(command: Callable[[], None]) -> None:
    sys.meta_path.insert(0, _LoadingOnFirstUse())
    _spare_imports_from_collection()
    _call_with_room_on_the_stack(command)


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


def _call_with_room_on_the_stack(command: Callable[[], None]) -> None:
    """Python keeps its frames in small blocks, and returns a block to the system as soon as it is empty.

    Nested imports cross the end of one thousands of times. A large frame gets a block of twice its size.
    """

    def call() -> None:
        command()

    call.__code__ = call.__code__.replace(co_stacksize=_STACK_WORDS)
    call()
