"""Which of one mandate's candidates to use, by the rule that docs/research.md states."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from portfolio.research.comparison.plan import Outcome, Plan
from portfolio.research.comparison.toml_lines import configuration_lines
from portfolio.research.significance import CONFIDENCE, FEWEST_DAYS, Gaps

_HONEST_RATIOS = (0.8, 1.25)
_NOTABLE = 0.01


@dataclass(frozen=True)
class Recommendation:
    """`candidate` is a name in the ranking's table, or None where too few days or candidates support none.

    beaten: whether the present setting is clearly beaten. None if it was not judged here.
    lines: what to put in the portfolio's table of the configuration.
    """

    candidate: str | None
    beaten: bool | None
    text: str
    lines: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "\n".join([self.text, *(f"    {line}" for line in self.lines)])


def recommend(group: Sequence[Outcome], gaps: Gaps, plan: Plan, failed: Sequence[Outcome]) -> Recommendation:
    """`group` is best first. It and those that `failed` are of one mandate."""
    mandate = group[0].candidate.mandate
    present = next((place for place, each in enumerate(group) if each.candidate.current), None)
    if math.isnan(gaps.low[0]):
        text = f"Under {mandate}, fewer than {FEWEST_DAYS} days are too few to recommend a change."
        return Recommendation(None, None, text)
    if present is not None and len(group) == 1:
        cause = "Every other candidate failed" if failed else "There is no other candidate"
        return Recommendation(None, None, f"{cause}, so the present setting is not judged.")
    close = [place for place, low in enumerate(gaps.low) if low <= 0]
    if present is not None and present in close:
        name = group[present].candidate.name
        standing = (
            "ranks first" if present == 0 else f"is not clearly beaten: {_deficit(gaps, present, 0, plan)}"
        )
        return Recommendation(name, False, f"Keep the present setting, {name}. It {standing}.")

    if present is not None:
        close = [place for place in close if gaps.better_than(present)[place]]
    best = min(close, key=lambda place: _failures_then_turnover(group[place]))
    chosen = group[best].candidate
    if present is not None:
        opening = f"The present setting is clearly beaten: {_deficit(gaps, present, best, plan)}."
    elif mandate != plan.strategy.mandate:
        opening = f"The present setting has another mandate than {mandate}, so it is not judged here."
    else:
        present_failed = any(each.candidate.current for each in failed)
        opening = (
            f"The present setting {'failed' if present_failed else 'is no candidate'}, so it is not judged."
        )
    reason = "It ranks first."
    if len(close) > 1:
        among = (
            f"the {len(close)} that {'beat it and ' * (present is not None)}are within noise of the leader"
        )
        steady = " without failed rebalances" * any(group[each].summary["waits"] for each in close)
        reason = f"Of {among}, it trades least{steady}."
    price = [] if present is None else _what_it_gives_up(group[best], group[present])
    text = " ".join([opening, f"Use {chosen.name}.", reason, *price, *_cautions(group[best])])
    lines = configuration_lines(chosen.changes, chosen.set_aside)
    return Recommendation(chosen.name, None if present is None else True, text, lines)


def _failures_then_turnover(outcome: Outcome) -> tuple[bool, float]:
    return outcome.summary["waits"] > 0, outcome.summary["annual_turnover"]


def _deficit(gaps: Gaps, behind: int, ahead: int, plan: Plan) -> str:
    criterion = plan.criterion
    gap, margin = gaps.differences[behind, ahead], gaps.margins[behind, ahead]
    side = "below" if criterion.higher_is_better else "above"
    size, low, high = map(criterion.gap_text, (gap, gap - margin, gap + margin))
    return (
        f"its {criterion.noun} is {size}{criterion.gap_unit} {side} "
        f"that of rank {ahead + 1} ({CONFIDENCE:.0%} interval {low} to {high}, "
        f"allowing for a choice among {len(gaps.gap)})"
    )


def _what_it_gives_up(chosen: Outcome, present: Outcome) -> list[str]:
    """The least risk is often just the most bonds, and the highest return the most shares."""
    new, old = chosen.summary, present.summary
    cautions = []
    if new["annual_return"] < old["annual_return"] - _NOTABLE:
        cautions.append(
            f"Mind that it returned {new['annual_return']:.2%} a year, "
            f"and the present setting {old['annual_return']:.2%}."
        )
    if new["realized_risk"] > old["realized_risk"] + _NOTABLE:
        cautions.append(
            f"Mind that its risk was {new['realized_risk']:.2%}, "
            f"and the present setting's {old['realized_risk']:.2%}."
        )
    return cautions


def _cautions(outcome: Outcome) -> list[str]:
    forecast, realized = outcome.summary["forecast_risk"], outcome.summary["realized_risk"]
    low, high = _HONEST_RATIOS
    cautions = []
    if not low * forecast <= realized <= high * forecast and forecast > 0:
        cautions.append(f"Mind that it forecast a risk of {forecast:.2%} and realised {realized:.2%}.")
    if waits := outcome.summary["waits"]:
        cautions.append(f"Mind that it failed to rebalance on {waits} of the days when it was due.")
    return cautions
