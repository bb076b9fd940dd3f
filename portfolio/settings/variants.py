"""A strategy under another objective or mandate, without the keys that do not go with it."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from portfolio.allocation.methods import METHODS, MethodChoice
from portfolio.settings.conditions import conditions_of
from portfolio.settings.idle import idle_keys, refuse_idle
from portfolio.settings.strategy import Strategy


class Variant(NamedTuple):
    """`set_aside` are the keys of the original that it does without."""

    strategy: Strategy
    set_aside: tuple[str, ...]


def with_keys(
    base: Strategy,
    changes: Mapping[str, Any],
    folder: Path | None = None,
    code_folders: Sequence[Path] | None = None,
    without: Collection[str] = (),
) -> Strategy:
    """Less the keys that another objective among `changes` cannot take. Idle ones stay."""
    dropped = {*without, *_foreign_keys(base, changes)}
    kept = {
        key: getattr(base, key) for key in base.model_fields_set - dropped if key in Strategy.model_fields
    }
    return Strategy.parse({**kept, **changes}, folder=folder, code_folders=code_folders)


def variant_of(
    base: Strategy,
    changes: Mapping[str, Any],
    folder: Path | None = None,
    code_folders: Sequence[Path] | None = None,
    *,
    tables: Collection[str] = (),
    days_a_week: int = 5,
) -> Variant:
    """A key among `changes` is never set aside: it is refused, as in a portfolio's own table.

    tables: the files that are there, whether a key names them or Python gave them.
    """
    aside = sorted(_foreign_keys(base, changes))
    inherited = base.model_fields_set.union(tables).difference(changes)
    while True:
        strategy = with_keys(base, changes, folder, code_folders, aside)
        conditions = list(conditions_of(strategy, set(tables).difference(aside), days_a_week))
        # One key that goes may leave another with nothing to act on.
        idle = [
            key for key in idle_keys(strategy, conditions, tables) if key in inherited and key not in aside
        ]
        if not idle:
            own = set(changes).difference(("estimator", "window"))
            refuse_idle(strategy, (each for each in conditions if each.key in own))
            return Variant(strategy, tuple(aside))
        aside += idle


def _foreign_keys(base: Strategy, changes: Mapping[str, Any]) -> set[str]:
    """The keys of `base` that a new objective refuses, or would read in another sense."""
    if "objective" not in changes:
        return set()
    name = MethodChoice.parse(changes["objective"]).name
    exclusive = {key for method in METHODS.values() for key in method.exclusive_keys}
    foreign = exclusive.difference(METHODS[name].exclusive_keys if name in METHODS else ())
    if name != base.objective.name and hasattr(base.policy.method, "risk_aversion"):
        # It is in the units of one objective's risk.
        foreign.add("risk_aversion")
    return {key for key in foreign & base.model_fields_set if getattr(base, key) and key not in changes}
