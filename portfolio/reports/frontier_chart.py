"""The efficient frontier, and the weights along it."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from portfolio.reports.drawing import (
    GREY,
    NAVY,
    ORANGE,
    PALETTE,
    chart,
    legend,
    legend_of_stack,
    short,
    weight_layers,
)
from portfolio.research.frontier import Frontier

_MOST_NAMED = 12
# The hollow mark lets the other show through, as the two are often in one place.
_MARKS: dict[str, tuple[str, dict[str, Any]]] = {
    "target": ("Present target", {"marker": "D", "s": 50, "color": ORANGE, "edgecolors": "white"}),
    "held": (
        "Held now",
        {"marker": "o", "s": 170, "color": "none", "edgecolors": PALETTE[2], "linewidths": 2},
    ),
}


@chart(4.2)
def frontier_chart(axes: Axes, frontier: Frontier) -> None:
    table, assets = frontier.table, frontier.assets
    (line,) = axes.plot(
        table["risk"], table["expected_return"], color=NAVY, marker="o", markersize=3.5, zorder=3
    )
    shown: dict[str, Artist] = {"Frontier": line}
    for name, row in frontier.present.iterrows():
        label, style = _MARKS[str(name)]
        shown[label] = axes.scatter(row["risk"], row["expected_return"], zorder=4, **style)
    axes.margins(0.06, 0.08)
    if len(assets) > _MOST_NAMED:
        # Hundreds of tickers reach far beyond the curve, which is what the chart is for.
        axes.autoscale_view()
        axes.autoscale(False)
    dots = axes.scatter(assets["risk"], assets["expected_return"], s=12, color=GREY, alpha=0.6, linewidths=0)
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    if (assets["risk"].between(left, right) & assets["expected_return"].between(bottom, top)).any():
        shown["Tickers"] = dots
    for ticker, row in assets.iterrows() if len(assets) <= _MOST_NAMED else ():
        place = (row["risk"], row["expected_return"])
        axes.annotate(
            short(ticker), place, (3, -2), textcoords="offset points", ha="left", va="top", size=8.5
        )
    measure = frontier.risk_measure
    axes.set(xlabel=measure[0].upper() + measure[1:], ylabel="Expected return a year")
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    legend(axes, list(shown.values()), list(shown))


@chart(3.2)
def frontier_weights_chart(axes: Axes, frontier: Frontier) -> None:
    stacks, colours, labels = weight_layers(frontier.weights)
    for layers in stacks:
        bases = np.cumsum([0 * layers[0], *layers[:-1]], axis=0)
        bars = [
            axes.bar(frontier.weights.index, layer, 0.9, base, color=colour, linewidth=0)
            for layer, base, colour in zip(layers, bases, colours, strict=True)
        ]
    legend_of_stack(axes, bars[: len(labels)], labels)
    axes.set(xlabel="Point, from the least risk")
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
