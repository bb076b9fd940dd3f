"""What differs between two decisions' inputs, as steps that lead from the earlier to the later."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from portfolio.allocation.constraints import CONSTRAINTS
from portfolio.allocation.constraints.trading import MaxTurnover
from portfolio.allocation.feature import Need
from portfolio.decision.explaining.earlier import Earlier
from portfolio.decision.result import Decision
from portfolio.errors import InputError
from portfolio.market.eligibility import named
from portfolio.market.references import KINDS, References
from portfolio.reasons import Cause
from portfolio.settings.strategy import Strategy
from portfolio.units import Mask, Vector
from portfolio.wording import first_few

_LIMIT_KEYS = {"constraints", "bands", *(key for kind in CONSTRAINTS.values() for key in kind.model_fields)}
_SIGNAL_TABLES = {"signals": "new signals", "views": "new views", "weights": "new given weights"}
_MOST_NAMED = 3


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """Of one decision on the way. Each is the earlier decision's until a step replaces it.

    among: the tickers to choose from, in place of the universe and its membership.
    old_tables, old_keys: those that are still as they were. old_parts: likewise, fields of `Universe`.
    """

    today: bool = False
    held: Vector
    by_bands: bool
    frozen: frozenset[str]
    among: Mask | None = None
    old_tables: frozenset[str]
    old_keys: frozenset[str]
    old_parts: frozenset[str]


class Step(NamedTuple):
    """`sets` are new values for fields of `Inputs`, and `renews` the names that leave its `old_` fields.

    otherwise: what it sets if there is no answer after it.
    """

    cause: Cause
    words: str
    sets: Mapping[str, Any] = {}
    renews: frozenset[str] = frozenset()
    otherwise: Mapping[str, Any] = {}


@dataclass(frozen=True, eq=False)
class Changes:
    decision: Decision
    earlier: Earlier
    _strategies: dict[frozenset[str], Strategy] = field(default_factory=dict)

    @property
    def start(self) -> Inputs:
        earlier, history = self.earlier, self.decision.market.history
        return Inputs(
            held=history.as_vector(earlier.held, earlier.as_of),
            by_bands=earlier.by_bands,
            frozen=frozenset(history.names.current(each, earlier.as_of) for each in earlier.frozen),
            old_tables=self._changed_tables,
            old_keys=self._old_keys,
            old_parts=self._parts,
        )

    @property
    def first_step(self) -> Step:
        """From the stored targets to the same decision, made again. It is empty unless the past changed."""
        now = {(each.name, each.version) for each in self.decision.code}
        if not self._can_be_made_again:
            return Step(Cause.SETTINGS, f"{first_few(self._old_values, _MOST_NAMED)} changed")
        if now != set(self.earlier.code):
            return Step(Cause.SETTINGS, "your own code changed")
        return Step(Cause.RISK, "past prices were revised")

    def steps(self) -> Iterator[Step]:
        """After the last of them, the inputs are those of the later decision."""
        yield from self._holdings()
        frozen = self.decision.market.frozen
        if comings := self._new_universe:
            common = {"among": self.was_listed & self.is_listed, "frozen": frozen.union(self.decision.kept)}
            yield Step(Cause.UNIVERSE, comings, common, otherwise={"among": self.was_listed})
        tables = list(self._tables())
        rest = self._changed_tables.difference(*(step.renews for step in tables), self._dropped_tables)
        yield Step(Cause.RISK, "new estimates", {"today": True, "frozen": frozen}, rest)
        yield from tables
        if comings:
            yield Step(Cause.UNIVERSE, comings, {"among": None})
        yield from self._settings()

    def strategy(self, old_keys: frozenset[str]) -> Strategy:
        now = self.decision.strategy
        if old_keys and old_keys not in self._strategies:
            # These two have defaults that depend on other keys.
            settled = {key: dict(now)[key] for key in ("objective", "risk_aversion")}
            self._strategies[old_keys] = now.varied(
                **settled | {key: self._old_values[key] for key in old_keys}
            )
        return self._strategies.get(old_keys, now)

    def tables_as_they_were(self, day: int) -> References:
        return References.from_snapshot(self.decision.market.history.days[day], self.earlier.tables)

    @cached_property
    def last_targets(self) -> Vector:
        return self.decision.market.history.as_vector(self.earlier.weights, self.earlier.as_of)

    @cached_property
    def was_listed(self) -> Mask:
        return named(self.decision.market.history, self.earlier.weights, self.earlier.as_of)

    @cached_property
    def is_listed(self) -> Mask:
        return self.decision.listed_mask

    @cached_property
    def released(self) -> Mask:
        """Positions that could not be traded then, and can now."""
        return (
            named(self.decision.market.history, self.earlier.kept, self.earlier.as_of)
            & ~self.decision.kept_mask
        )

    @property
    def has_new_weights(self) -> bool:
        return self.decision.strategy.policy.method.is_given and "weights" in self._changed_tables

    def _holdings(self) -> Iterator[Step]:
        """Where the weights held shape the answer, the last decision may have left work undone."""
        decision, strategy = self.decision, self.strategy(self._old_keys)
        policy, by_bands = strategy.policy, decision.aim is not None
        caps = {
            "max_turnover": any(isinstance(each, MaxTurnover) for each in policy.constraints),
            "max_trade_volume_share": policy.trade_cap is not None,
            "bands": self.earlier.by_bands,
        }
        capped = next(filter(caps.get, caps), None)
        weighed = policy.cost.turnover_penalty or policy.weighs_costs(decision.market.references.tables)
        if capped or weighed:
            cause, brake = (Cause.LIMIT, capped) if capped else (Cause.COSTS, "costs")
            yield Step(
                cause, f"{brake} held it back last time", {"held": self.last_targets, "by_bands": False}
            )
        yield Step(
            Cause.DRIFT, "back towards the last target", {"held": decision.current, "by_bands": by_bands}
        )

    @cached_property
    def holdings_matter(self) -> bool:
        decision = self.decision
        kept = decision.kept_mask.any() or self.earlier.kept
        own_code = decision.strategy.objective.user_code or decision.strategy.constraints
        return bool(len(list(self._holdings())) > 1 or kept or own_code or decision.aim is not None)

    @cached_property
    def _new_universe(self) -> str:
        history = self.decision.market.history
        was_kept = named(history, self.earlier.kept, self.earlier.as_of)
        groups = {
            "left": self.was_listed & ~self.is_listed,
            "joined": self.is_listed & ~self.was_listed,
            "cannot be traded": self.decision.kept_mask & ~was_kept,
            "can be traded again": self.released & self.is_listed,
        }
        names = {what: list(compress(history.tickers, which)) for what, which in groups.items()}
        return "; ".join(f"{first_few(some, _MOST_NAMED)} {what}" for what, some in names.items() if some)

    def _tables(self) -> Iterator[Step]:
        """Any other table, such as a vendor's model, changes with the day."""
        market, policy = self.decision.market, self.decision.strategy.policy
        changed = self._changed_tables - self._dropped_tables
        limiting = {
            "shortable": True,
            "groups": policy.limited_groupings(market.directory),
            "exposures": dict(self.decision.strategy)["exposure_bounds"],
        }
        for key in (key for key, limits in limiting.items() if limits and key in changed):
            yield Step(Cause.LIMIT, f"{key} changed", renews=frozenset([key]))
        if "day_volumes" in self._parts:
            yield Step(Cause.LIMIT, "traded volumes changed", renews=frozenset(["day_volumes"]))
        if rates := changed & {"cost_bps", "borrow_bps"}:
            yield Step(Cause.COSTS, f"{' and '.join(sorted(rates))} changed", renews=rates)
        if "benchmark" in changed:
            yield Step(Cause.BENCHMARK, "its weights changed", renews=frozenset(["benchmark"]))
        if forecasts := changed.intersection(_SIGNAL_TABLES) | self._parts & {"expected"}:
            words = next((_SIGNAL_TABLES[key] for key in _SIGNAL_TABLES if key in forecasts), None)
            yield Step(Cause.SIGNAL, words or "new expected returns", renews=forecasts)

    def _settings(self) -> Iterator[Step]:
        keys = self._old_keys
        if others := keys - _LIMIT_KEYS:
            yield Step(Cause.SETTINGS, f"{first_few(sorted(others), _MOST_NAMED)} changed", renews=others)
        for key in sorted(keys & _LIMIT_KEYS):
            yield Step(Cause.LIMIT, f"{key} changed", renews=frozenset([key]))
        if dropped := self._dropped_tables:
            cause = Cause.LIMIT if dropped <= {"shortable", "groups"} else Cause.SETTINGS
            yield Step(cause, f"{' and '.join(sorted(dropped))} was removed", renews=dropped)

    @cached_property
    def _parts(self) -> frozenset[str]:
        """The fields of `Universe` that come from the window, and yet are no estimate of risk."""
        strategy = self.strategy(self._old_keys)
        policy, kind = strategy.policy, strategy.policy.expected_returns
        # Scores and equilibrium returns are scaled by risk, so they move with it until their tables change.
        forecasts = Need.EXPECTED_RETURNS in policy.needs and not (kind.needs or kind.needs_signals)
        volumes = policy.trade_cap or dict(strategy)["max_position_volume_share"]
        return frozenset(["expected"] * forecasts + ["day_volumes"] * bool(volumes))

    @cached_property
    def _changed_tables(self) -> frozenset[str]:
        market, day = self.decision.market, self.decision.day
        days, tickers = market.history.days, market.history.tickers
        changed = set(self._dropped_tables)
        for key, table in market.references.tables.items():
            now = table.snapshot(days[day], tickers, days[0])
            if _as_text(now) != _as_text({name: self.earlier.tables.get(name) for name in now}):
                changed.add(key)
        return frozenset(changed - {"membership"})

    @cached_property
    def _dropped_tables(self) -> frozenset[str]:
        then = self.tables_as_they_were(self.decision.day).tables.keys()
        return frozenset(then - self.decision.market.references.tables.keys() - {"membership"})

    @cached_property
    def _old_values(self) -> dict[str, Any]:
        """Of the keys that changed. A table is compared by what it holds, unless it is one number."""
        then, now = self.earlier.settings, self.decision.strategy
        if isinstance(then, Strategy):
            pairs = {key: (getattr(then, key), getattr(now, key)) for key in Strategy.model_fields}
        else:
            stored = now.model_dump(mode="json", include=set(Strategy.model_fields))
            if stored.keys() - then.keys():
                # An earlier release lacked some keys, and worked as their defaults do.
                then = {**Strategy.parse({}).model_dump(mode="json"), **then}
            pairs = {key: (then[key], value) for key, value in stored.items()}
        return {
            key: old
            for key, (old, new) in pairs.items()
            if (key not in KINDS or (np.isscalar(old) and not isinstance(old, str))) and old != new
        }

    @property
    def _old_keys(self) -> frozenset[str]:
        return frozenset(self._old_values if self._can_be_made_again else ())

    @cached_property
    def _can_be_made_again(self) -> bool:
        """Whether the earlier decision can: not if it needs user's code that only the database names."""
        with suppress(InputError):
            return all(
                code.folders is not None for code in self.strategy(frozenset(self._old_values)).user_code
            )
        return False


def _as_text(snapshot: Mapping[str, Any]) -> str:
    return json.dumps(snapshot, sort_keys=True)
