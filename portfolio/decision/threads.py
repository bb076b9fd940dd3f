"""Keeping linear algebra on one thread where more would only slow it."""

from contextlib import AbstractContextManager
from functools import cache
from importlib import import_module
from pathlib import Path

import scipy
from threadpoolctl import ThreadpoolController

_FEWEST_ASSETS_FOR_THREADS = 1500


def threads_for(assets: int) -> AbstractContextManager[object]:
    """numpy and scipy each keep a pool of threads, which spin while they wait.

    That can slow a small problem tenfold. A large one gains from one pool, but two take each other's cores.
    """
    pools = _pools() if assets < _FEWEST_ASSETS_FOR_THREADS else _scipys_own_pools()
    return pools.limit(limits=1, user_api="blas")


@cache
def _pools() -> ThreadpoolController:
    # It finds only the pools that are loaded, and scipy loads its linear algebra on first use.
    import_module("scipy.linalg")
    return ThreadpoolController()


@cache
def _scipys_own_pools() -> ThreadpoolController:
    """Its wheel keeps them in or beside its folder. Other builds share numpy's."""
    folder = str(Path(scipy.__file__).resolve().parent)
    paths = [pool["filepath"] for pool in _pools().info()]
    return _pools().select(filepath=[path for path in paths if path.startswith(folder)])
