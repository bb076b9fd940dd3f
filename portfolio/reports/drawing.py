"""The look of every chart, and its conversion to inline SVG."""

import io
import math
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, NamedTuple, ParamSpec, cast

import matplotlib.style
import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

NAVY, ORANGE, GREY, PALE = "#1f4e79", "#d9822b", "#8793a0", "#d5dbe1"
PALETTE = (
    NAVY,
    ORANGE,
    "#2a9d8f",
    "#b5446e",
    "#7fb2dd",
    "#6b5ca5",
    "#e3c14d",
    "#5b8c3e",
    "#8c5a3c",
    "#eba3a0",
)
_WIDTH_INCHES = 9.0
_PHONE_INCHES, _PHONE_CHARACTERS, _ROW_INCHES = 3.8, 50, 0.19
_LONGEST_LABEL = 24
_STYLE = {
    # Tickers are users' text: "$A$" must not be parsed as a formula.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "rebalancer",
    "font.size": 9,
    "text.color": "#26313c",
    "axes.labelcolor": "#55616d",
    "axes.edgecolor": PALE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.xmargin": 0.005,
    "grid.color": "#e8ecf0",
    "lines.linewidth": 1.3,
    "legend.frameon": False,
    "xtick.color": "#55616d",
    "ytick.color": "#55616d",
    "ytick.major.size": 0,
}
Arguments = ParamSpec("Arguments")


@contextmanager
def house_style() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The browser draws the text with its own fonts, so it has glyphs that matplotlib lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


class Drawing(NamedTuple):
    """A chart with its data."""

    draw: Callable[[Axes], None]
    height_inches: float

    def on(self, new_figure: Callable[..., Figure], width_inches: float = _WIDTH_INCHES) -> Axes:
        axes = new_figure(figsize=(width_inches, self.height_inches), layout="constrained").subplots()
        self.draw(axes)
        return axes


@dataclass(frozen=True)
class Chart(Generic[Arguments]):
    draw: Callable[Concatenate[Axes, Arguments], None]
    height_inches: float

    def of(self, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Drawing:
        return Drawing(lambda axes: self.draw(axes, *arguments, **keywords), self.height_inches)

    def __call__(self, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Markup:
        """SVG, in which matplotlib escapes all text.

        It is drawn wide and narrow, and the style sheet shows the one whose text stays legible.
        """
        drawing, widths = self.of(*arguments, **keywords), (_WIDTH_INCHES, _PHONE_INCHES)
        with house_style():
            pictures = [_inline_svg(_figure(drawing.on(Figure, width))) for width in widths]
        return Markup('<div class="wide">{}</div><div class="narrow">{}</div>').format(*pictures)


def chart(height_inches: float) -> Callable[[Callable[Concatenate[Axes, Arguments], None]], Chart[Arguments]]:
    """For a function that draws on axes."""
    return lambda draw: Chart(draw, height_inches)


def is_narrow(axes: Axes) -> bool:
    return _figure(axes).get_figwidth() < _WIDTH_INCHES


def heighten(axes: Axes, inches: float) -> None:
    _figure(axes).set_figheight(_figure(axes).get_figheight() + inches)


def by_date(axes: Axes, days: pd.Index, *, percent: bool = True) -> None:
    if days[-1] - days[0] < pd.Timedelta(days=7):
        axes.set_xlim(days[-1] - pd.Timedelta(days=7), days[-1] + pd.Timedelta(days=1))
    locator = (
        AutoDateLocator(minticks=3, maxticks=7)
        if is_narrow(axes)
        else AutoDateLocator(minticks=4, maxticks=14)
    )
    axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    if percent:
        axes.yaxis.set_major_formatter(PercentFormatter(1))


def legend(axes: Axes, handles: Sequence[Any], labels: Sequence[str], columns: int = 4) -> None:
    """Above the chart. A narrow one takes as many columns as fit, and grows by their rows."""
    if is_narrow(axes):
        columns = max(_PHONE_CHARACTERS // (max(map(len, labels)) + 5), 1)
        heighten(axes, _ROW_INCHES * (math.ceil(len(labels) / columns) - 1))
        _figure(axes).legend(
            handles, labels, loc="outside upper left", ncols=columns, columnspacing=1, handlelength=1.2
        )
        return
    axes.legend(handles, labels, loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, borderaxespad=0.1)


def legend_of_stack(axes: Axes, handles: Sequence[Any], labels: Sequence[str]) -> None:
    """Beside the chart and in the order of its layers, where there is room."""
    if is_narrow(axes):
        legend(axes, handles, labels)
    else:
        axes.legend(handles[::-1], labels[::-1], loc="center left", bbox_to_anchor=(1, 0.5))


def weight_layers(weights: pd.DataFrame) -> tuple[list[list[np.ndarray]], list[str], list[str]]:
    """The largest holdings by name and the rest together: a stack of shorts and one of longs.

    Each layer has a colour and a label, but the rest has no label if it is empty.
    """
    sizes = weights.abs().mean()
    named = sizes[sizes > 0].nlargest(len(PALETTE)).index
    others = weights.drop(columns=named)
    stacks = [
        [*weights[named].clip(**side).to_numpy().T, others.clip(**side).sum(axis=1).to_numpy()]
        for side in ({"upper": 0}, {"lower": 0})
    ]
    labels = [*map(short, named), *["All others"] * bool(others.to_numpy().any())]
    return stacks, [*PALETTE[: len(named)], PALE], labels


def short(label: object) -> str:
    text = " ".join(str(label).split())
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"


def _figure(axes: Axes) -> Figure:
    return cast(Figure, axes.figure)


def _inline_svg(figure: Figure) -> Markup:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    # HTML needs neither the XML prologue nor namespaces, and the style sheet sets the size.
    view_box, drawing = re.split(r'<svg [^>]*(viewBox="[^"]*")[^>]*>', text.getvalue(), maxsplit=1)[1:]
    return Markup(f"<svg {view_box}>{drawing}")
