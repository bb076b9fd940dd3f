"""Phrases that several messages share."""

from collections.abc import Iterable, Sequence


def first_few(names: Iterable[str], most: int = 8) -> str:
    """Such as "A, B and 3 more"."""
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def either(names: Sequence[str]) -> str:
    """Such as "A, B or C"."""
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def in_quotes(names: Sequence[str]) -> str:
    """Such as "'A', 'B' and 3 more", without those that are blank."""
    return first_few([f"{name!r:.40}" for name in names if name], 12)
