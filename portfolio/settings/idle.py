"""Refusing a key that was set, and that the other keys leave without effect."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import reduce
from typing import NamedTuple

from portfolio.errors import InputError
from portfolio.files import FileFormat
from portfolio.market.references import KINDS
from portfolio.market.references.reference import DATED_TABLE_KEYS
from portfolio.validation import Settings
from portfolio.wording import either

# The format keys that only some kinds of file have a use for.
_KEYS_OF_FILE = {
    "prices": (*DATED_TABLE_KEYS, "add_dividends", "price_column", "volume_column"),
    "volume": (*DATED_TABLE_KEYS, "volume_column"),
    "holdings": ("shares_column",),
    **{key: kind.format_keys for key, kind in KINDS.items()},
}
_FILES_OF_KEY = {
    key: [kind for kind, own in _KEYS_OF_FILE.items() if key in own]
    for keys in _KEYS_OF_FILE.values()
    for key in keys
}


class Condition(NamedTuple):
    """`key`, which may be dotted, has an effect only if `met`. `remedy` would make it act."""

    key: str
    met: bool
    remedy: str
    cause: str = ""


def refuse_idle(settings: Settings, conditions: Iterable[Condition], tables: Collection[str] = ()) -> None:
    """A key at its default is never refused. `tables` are keys that were given apart from `settings`."""
    if idle := _idle(settings, conditions, tables):
        raise InputError("\n".join(idle.values()))


def _idle(settings: Settings, conditions: Iterable[Condition], tables: Collection[str]) -> dict[str, str]:
    idle: dict[str, str] = {}
    for key, met, remedy, cause in conditions:
        if not met and (key in tables or _is_changed(settings, key)):
            idle.setdefault(
                key, f"{key} would have no effect{cause and f': {cause}'}. {remedy}, or remove it."
            )
    return idle


def idle_keys(settings: Settings, conditions: Iterable[Condition], tables: Collection[str] = ()) -> list[str]:
    """Those that `refuse_idle` would name."""
    return list(_idle(settings, conditions, tables))


def of_choice(key: str, chosen: str, features: Mapping[str, type[Settings]]) -> Iterator[Condition]:
    """The keys that `features` declare act only where `key` chooses one that declares them."""
    declared = {name: feature.model_fields for name, feature in features.items()}
    for own in dict.fromkeys(own for keys in declared.values() for own in keys):
        takers = [name for name, keys in declared.items() if own in keys]
        if len(takers) < len(features):
            names = either(list(map(json.dumps, takers)))
            yield Condition(own, chosen in takers, f"Set {key} = {names}")


def of_file(file: object, kind: str, prefix: str = "") -> Iterator[Condition]:
    if isinstance(file, FileFormat):
        for key, kinds in _FILES_OF_KEY.items():
            yield Condition(prefix + key, kind in kinds, f"Give it with a file of {either(kinds)}")


def _is_changed(settings: Settings, dotted_key: str) -> bool:
    *tables, key = dotted_key.split(".")
    owner = reduce(getattr, tables, settings)
    if key not in owner.model_fields_set:
        return False
    default = type(owner).model_fields[key].get_default(call_default_factory=True, validated_data={})
    return bool(getattr(owner, key) != default)
