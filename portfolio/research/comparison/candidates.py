"""Every combination of a comparison's lists, as strategies."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import compress, product
from typing import Any

from portfolio.allocation.feature import Need
from portfolio.covariance import ESTIMATORS, Estimator
from portfolio.decision.references import check_references, read_reference, read_references, tables_among
from portfolio.errors import InputError, RebalancerError
from portfolio.market.data import MarketData
from portfolio.market.references import KINDS, References
from portfolio.research.comparison.toml_lines import brief_text
from portfolio.settings.comparison import CompareSettings, ObjectiveCandidate
from portfolio.settings.strategy import Strategy
from portfolio.settings.variants import variant_of
from portfolio.units import TRADING_DAYS

NO_ESTIMATOR = "none"


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """`strategy` is None where the settings do not go together, and `refusal` then says why.

    name: what people call it, which tells it from the others of its mandate.
    changes, set_aside: the keys that the portfolio would have to set, and to drop, in order to become it.
    references: its own, if it brings a table or does without one.
    """

    name: str
    objective: str
    estimator: str
    window: int
    mandate: str
    changes: Mapping[str, Any] = field(default_factory=dict)
    set_aside: tuple[str, ...] = ()
    strategy: Strategy | None = None
    references: References | None = None
    refusal: str | None = None

    @property
    def current(self) -> bool:
        return not self.changes

    @property
    def matrices(self) -> Hashable:
        """The same for candidates that can share their views of the market, and the fits to them."""
        alone = self.estimator == NO_ESTIMATOR or not KINDS.keys().isdisjoint(self.changes)
        tables = None if self.references is None else tuple(self.references.tables)
        return self.estimator, self.window, tables, self.objective if alone else None

    def seeing(self, market: MarketData) -> MarketData:
        return market if self.references is None else replace(market, references=self.references)


def candidates_of(market: MarketData, base: Strategy, settings: CompareSettings) -> list[Candidate]:
    """Where objectives are listed, the present setting runs too, since it is the one to beat."""
    every = () if settings.objectives else map(Estimator.parse, ESTIMATORS)
    listed = list(dict.fromkeys(settings.estimators or (*every, base.estimator)))
    known = list(dict.fromkeys([*listed, base.estimator]))
    estimators = dict(zip(known, _numbered(map(str, known)), strict=True))
    windows = [{"window": window} for window in settings.windows] or [{}]
    mandates = settings.mandates or (base.mandate,)
    # A plain name that is listed twice is one candidate.
    objectives = list(
        {
            id(each) if each.own_keys or each.objective.user_code else each.objective.name: each
            for each in settings.objectives
        }.values()
    )
    labelled: list[Any] = list(zip(_numbered(map(_label, objectives)), objectives, strict=True))

    found: dict[tuple[str, str], Candidate] = {}
    for (label, objective), estimator, window, mandate in product(
        labelled or [(None, None)], listed, windows, mandates
    ):
        values = {"estimator": estimator, "mandate": mandate, **window}
        each = _candidate(market, base, values, estimators[estimator], objective, label)
        found.setdefault((mandate, each.name), each)
    if objectives and base.mandate in mandates and not any(each.current for each in found.values()):
        own = _candidate(market, base, {}, estimators[base.estimator], None, str(base.objective))
        if (own.mandate, own.name) in found:
            own = replace(own, name=f"{own.name} as set")
        found[own.mandate, own.name] = own
    return list(found.values())


def tickers_brought(settings: CompareSettings) -> list[str]:
    """The tickers in the candidates' own weights. They join a universe that the portfolio's weights name."""
    names: list[str] = []
    for objective in settings.objectives:
        # A candidate whose weights cannot be read says so when it fails.
        with suppress(InputError):
            if (given := objective.own_keys.get("weights")) is not None:
                if not tables_among({"weights": given}):
                    given = dict(Strategy.parse({"weights": given}, folder=objective.places[0]))["weights"]
                names += read_reference("weights", given).to_buy(list)
    return list(dict.fromkeys(names))


def _candidate(
    market: MarketData,
    base: Strategy,
    values: dict[str, Any],
    estimator: str,
    objective: ObjectiveCandidate | None,
    label: str | None,
) -> Candidate:
    """Candidates that differ only in an estimator that they do not use get the same name."""
    own_keys = {} if objective is None else objective.settings
    values = own_keys | values
    made: dict[str, Any]
    try:
        tables = tables_among(own_keys)
        strategy, set_aside = variant_of(
            base,
            {key: value for key, value in values.items() if key not in tables},
            *(objective.places if objective else ()),
            tables={*tables, *market.references.tables},
            days_a_week=7 if market.year_days > TRADING_DAYS else 5,
        )
        for key in tables.keys() & set_aside:
            raise InputError(f"{key} would have no effect with this objective. Remove it.")
        if Need.COVARIANCE not in strategy.policy.needs:
            values.pop("estimator", None)
            strategy, estimator = strategy.varied(estimator=base.estimator), NO_ESTIMATOR
        references = _own_references(market, strategy, [*own_keys, *set_aside], tables)
        if own_keys:
            check_references(strategy, replace(market, references=references) if references else market)
        made = {"strategy": strategy, "set_aside": set_aside, "references": references}
        same = {key for key in values if key not in tables and getattr(strategy, key) == getattr(base, key)}
    except RebalancerError as error:
        made = {"refusal": str(error)}
        same = {key for key in values if key not in KINDS and values[key] == getattr(base, key)}
    changes = {key: value for key, value in values.items() if key not in same}
    if "objective" in changes and base.policy.method.is_given and dict(base).get("tickers") is None:
        # The weights named them until now.
        changes["tickers"] = list(compress(market.history.tickers, market.universe))
    window = values.get("window", base.window)
    chosen = label or str(made.get("strategy", base).objective)
    if estimator == NO_ESTIMATOR:
        title = chosen
    else:
        title = estimator if label is None else f"{label} with {estimator}"
    return Candidate(
        name=f"{title} on {window} days",
        objective=chosen,
        estimator=estimator,
        window=window,
        mandate=values.get("mandate", base.mandate),
        changes=changes,
        **made,
    )


def _own_references(
    market: MarketData, strategy: Strategy, changed: Collection[str], tables: Mapping[str, Any]
) -> References | None:
    brought = KINDS.keys() & changed
    if not brought:
        return None
    shared = market.references
    read = read_references(strategy, tables).following(shared.names)
    merged = {key: (read if key in brought else shared).get(key) for key in KINDS}
    return References({key: table for key, table in merged.items() if table is not None}, shared.names)


def _label(candidate: ObjectiveCandidate) -> str:
    keys = ", ".join(f"{key}={brief_text(value)}" for key, value in candidate.own_keys.items())
    return f"{candidate.objective}({keys})" if keys else str(candidate.objective)


def _numbered(names: Iterable[str]) -> list[str]:
    """A name that repeats gets a number: two functions can share one, as lambdas do."""
    labels, seen = [], Counter[str]()
    for name in names:
        seen[name] += 1
        labels.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return labels
