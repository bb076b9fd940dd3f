"""Letting the process reuse the memory that it frees."""

import numpy as np

# Just under the largest block that raises glibc's thresholds.
_BLOCK_BYTES = 32_000_000


def reuse_freed_memory() -> None:
    """Once glibc has freed one large block, it keeps smaller ones for reuse: see mallopt(3).

    Until then it hands each matrix back to the system, and up to a third of the time goes on page faults.
    """
    np.empty(_BLOCK_BYTES, np.uint8)
