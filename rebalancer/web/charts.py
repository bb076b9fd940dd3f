"""Small SVG charts that take a millisecond to draw, where the reports' take a hundred.

Labels are placed in percent and only the lines are stretched, so the text has one size on every screen.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

import numpy as np
from markupsafe import Markup
from matplotlib.ticker import MaxNLocator

_SIDE = 1000
_MOST_DATES = 5
_MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600)


def over_time(
    description: str,
    days: Sequence[date],
    series: Mapping[str, Sequence[float | None]],
    *,
    percent: bool = True,
    less: float = 0.0,
    from_zero: bool = False,
    bars: bool = False,
    marked: date | None = None,
) -> Markup:
    """`less` is taken from every value. The day `marked` gets a dot on the first series."""
    values = {name: np.array(each, dtype=float) - less for name, each in series.items()}
    values = {name: each for name, each in values.items() if np.isfinite(each).any()}
    if len(days) < 2 or not values:
        return Markup('<p class="empty">There are too few days for a chart yet.</p>')
    known = np.concatenate([*(each[np.isfinite(each)] for each in values.values()), [0.0] * from_zero])
    low, high = known.min(), known.max()
    ticks = np.array(MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high if high > low else low + 0.01))
    ordinals = np.array([day.toordinal() for day in days])

    def across(ordinal: np.ndarray | int) -> np.ndarray:
        return (ordinal - ordinals[0]) / (ordinals[-1] - ordinals[0])

    def down(value: np.ndarray) -> np.ndarray:
        return (ticks[-1] - value) / (ticks[-1] - ticks[0])

    parts = []
    for tick, y in zip(ticks.round(10) + 0.0, down(ticks), strict=True):
        label = f"{100 * tick:,.6g}%" if percent else f"{tick:,.7g}"
        parts.append(
            f'<line x2="100%" y1="{y:.2%}" y2="{y:.2%}"/><text class="y" x="-6" y="{y:.2%}">{label}</text>'
        )
    for day, label in _dates(days[0], days[-1]):
        parts.append(f'<text class="x" x="{across(day.toordinal()):.2%}" y="100%" dy="18">{label}</text>')
    parts.append(f'<svg viewBox="0 0 {_SIDE} {_SIDE}" preserveAspectRatio="none">')
    for number, each in reversed(list(enumerate(values.values()))):
        shown = np.isfinite(each) & ((each != 0) | (not bars))
        points = zip(
            *((_SIDE * at[shown]).round(1).tolist() for at in (across(ordinals), down(each))), strict=True
        )
        path = "".join(f"M{x} {y}V{_SIDE}" if bars else f"L{x} {y}" for x, y in points)
        parts.append(f'<path class="series{number}{" bars" * bars}" d="M{path[1:] or "0 0"}"/>')
    parts.append("</svg>")
    if marked in days:
        at = days.index(marked)
        x, y = across(ordinals[at]), down(next(iter(values.values()))[at])
        parts.append(f'<circle cx="{x:.2%}" cy="{y:.2%}" r="5"/>')
    keys = Markup().join(
        Markup('<span class="series{}">{}</span>').format(*each) for each in enumerate(values)
    )
    return Markup(
        '<div class="legend">{}</div><div class="chart"><svg role="img" aria-label="{}">{}</svg></div>'
    ).format(keys, description, Markup("".join(parts)))


def bar(value: float, largest: float) -> Markup:
    """For a table's cell: to the right of the middle if it is positive."""
    width = 50 * min(abs(value) / largest, 1) if largest else 0
    side, start = ("down", 50 - width) if value < 0 else ("up", 50)
    rectangle = f'<rect x="{start:.1f}%" width="{width:.1f}%" height="100%"/>'
    return Markup(f'<svg class="bar {side}" aria-hidden="true">{rectangle}</svg>')


def _dates(first: date, last: date) -> Iterator[tuple[date, str]]:
    months = range(12 * first.year + first.month - (first.day == 1), 12 * last.year + last.month)
    if len(months) < 2:
        yield from ((day, f"{day.day} {day:%b}") for day in (first, last))
        return
    step = next((step for step in _MONTH_STEPS if len(months) <= _MOST_DATES * step), _MONTH_STEPS[-1])
    for day in (date(month // 12, month % 12 + 1, 1) for month in months if month % step == 0):
        yield day, f"{day:%Y}" if day.month == 1 else f"{day:%b}"
