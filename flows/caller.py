"""What only a caller in the same process can hand to a flow. Its parameters may come from a form."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple


class Caller(NamedTuple):
    """`code_folders` lets the parameters name code, as the command line may.

    dask_address: where the daily job sends its configuration, and from where it takes Python objects back.
    """

    on_progress: Callable[[float], None] | None = None
    code_folders: Sequence[Path] | None = None
    dask_address: str | None = None


_caller: ContextVar[Caller | None] = ContextVar("caller", default=None)


def caller() -> Caller:
    return _caller.get() or Caller()


@contextmanager
def called_by(who: Caller) -> Iterator[None]:
    earlier = _caller.set(who)
    try:
        yield
    finally:
        _caller.reset(earlier)
