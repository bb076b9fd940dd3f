"""Changes to the rules by which decisions are made, so that a replay can say why an old one differs."""

FORECAST_CHANGED = (
    "The risk forecast no longer replays the days that chose the weights. So an earlier forecast is not "
    "compared, and under risk_target the weights may be of another size."
)
# Append to this whenever the same prices and settings may give other weights.
_CHANGES = (
    "Since 0.1.0, a thinly traded ticker is not bought, nor is one without a group under group limits; two "
    "spellings of a group are one; risk_target looks for trades within max_turnover first; and scores are "
    "refused as returns.",
    "A year on 24/7 has 365 days; a shut exchange and a bill fund that stands still are no faults; closes "
    "hours apart are allowed for; and max_sharpe leaves out bills.",
    FORECAST_CHANGED,
    "Market caps are converted to the base currency, and a locked position with too few returns to measure "
    "counts towards the limits on groups, currencies and holdings.",
)
RULES = len(_CHANGES)


def has_todays_forecast(rules: int) -> bool:
    return FORECAST_CHANGED not in _CHANGES[rules:]


def changes_since(rules: int) -> list[str]:
    """`rules` is the value that RULES had when the decision was made."""
    changes = list(_CHANGES[rules:])
    return changes and ["It differs because it was made under the rules of an earlier release.", *changes]
