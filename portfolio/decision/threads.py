"""Keeping linear algebra on one thread where more would only slow it."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from importlib import import_module

from threadpoolctl import ThreadpoolController

_FEWEST_ASSETS_FOR_THREADS = 1500


def threads_for(assets: int) -> AbstractContextManager[object]:
    """numpy and scipy each keep a pool of spinning threads, which can slow small problems tenfold."""
    return _pools().limit(limits=1, user_api="blas") if assets < _FEWEST_ASSETS_FOR_THREADS else nullcontext()


@cache
def _pools() -> ThreadpoolController:
    # It finds only the pools that are loaded, and scipy loads its linear algebra on first use.
    import_module("scipy.linalg")
    return ThreadpoolController()
