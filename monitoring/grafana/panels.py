"""The kinds of panel, each with its description, unit and thresholds, and a page to lay them on."""

from string import ascii_uppercase
from typing import Any

from grafana_foundation_sdk.builders import barchart, bargauge, common, dashboard, stat, table, timeseries
from grafana_foundation_sdk.models import common as styles
from grafana_foundation_sdk.models.dashboard import (
    DashboardCursorSync,
    DashboardLinkType,
    DataTransformerConfig,
    DynamicConfigValue,
    FieldColorModeId,
    VariableOption,
)

from monitoring.grafana.scales import COUNT, Scale
from monitoring.grafana.sources import History, Live, Query, Shape, targets

_TAG = "rebalancer"
_CHART_HEIGHT = 8
_CONSOLE = "http://localhost:8400"


def page(name: str, description: str, since: str, panels: list[Any]) -> dashboard.Dashboard:
    """Panels fill rows of 24 columns, in order."""
    siblings = dashboard.DashboardLink("Rebalancer").type(DashboardLinkType.DASHBOARDS).tags([_TAG])
    built = dashboard.Dashboard(f"Rebalancer: {name}").uid(f"rebalancer-{name.lower()}").tags([_TAG])
    built.description(description).link(siblings.include_vars(True)).tooltip(DashboardCursorSync.CROSSHAIR)
    # Trading days are dates, which a browser's time zone could move to the day before.
    built.timezone("utc").time(since, "now").refresh("1m").readonly()
    for number, panel in enumerate(panels, 1):
        built.with_panel(panel.id(number))
    return built


def with_console_link(built: dashboard.Dashboard, path: str) -> dashboard.Dashboard:
    link = (
        dashboard.DashboardLink("Open the console")
        .type(DashboardLinkType.LINK)
        .url(f"${{console:raw}}/{path}")
    )
    link.icon("external link").tooltip("Trades, approvals, accounts and orders").target_blank(True)
    address = dashboard.TextBoxVariable("console").label("Console").default_value(_CONSOLE)
    return built.with_variable(address.current(VariableOption(text=_CONSOLE, value=_CONSOLE))).link(link)


def figure(title: str, description: str, query: Live, scale: Scale, width: int = 4) -> stat.Panel:
    panel = _panel(stat.Panel(), title, description, [query], "now", scale).span(width).height(4)
    return panel.reduce_options(_last_value()).graph_mode(styles.BigValueGraphMode.NONE).no_value("No data")


def gauges(title: str, description: str, query: Live, scale: Scale, width: int = 12) -> bargauge.Panel:
    panel = _panel(bargauge.Panel(), title, description, [query], "now", scale).span(width)
    panel.reduce_options(_last_value()).display_mode(styles.BarGaugeDisplayMode.BASIC)
    return panel.orientation(styles.VizOrientation.HORIZONTAL)


def lines(title: str, description: str, query: Query, scale: Scale, width: int = 12) -> timeseries.Panel:
    panel = _chart(timeseries.Panel(), title, description, query, "time_series", scale).span(width)
    if scale.colours:
        panel.thresholds_style(
            common.GraphThresholdsStyleConfig().mode(styles.GraphThresholdsStyleMode.DASHED)
        )
    return panel.show_points(styles.VisibilityMode.NEVER)


def columns(title: str, description: str, query: History, scale: Scale) -> timeseries.Panel:
    panel = lines(title, description, query, scale)
    return panel.draw_style(styles.GraphDrawStyle.BARS).fill_opacity(80).bar_max_width(20)


def bars(title: str, description: str, query: History, scale: Scale, width: int = 12) -> barchart.Panel:
    """The query's first column names the bars."""
    panel = _chart(barchart.Panel(), title, description, query, "table", scale).span(width)
    return panel.x_tick_label_rotation(-45).show_value(styles.VisibilityMode.NEVER)


def listing(
    title: str, description: str, query: History, scales: dict[str, Scale], width: int = 24
) -> table.Panel:
    """`scales` has an entry for each column of numbers. Long text wraps."""
    panel = _table(title, description, [query], scales).span(width)
    return panel.override_by_field_type("string", [DynamicConfigValue("custom.wrapText", True)])


def live_listing(
    title: str, description: str, labels: dict[Live, dict[str, str]], values: dict[str, tuple[Live, Scale]]
) -> table.Panel:
    """Series merged into rows by their labels. `labels` gives the headings of the labels to show."""
    queries: list[Query] = [*labels, *(query for query, _ in values.values())]
    fields = [f"Value #{ref_id}" for ref_id in ascii_uppercase[: len(queries)]] if values else ["Value"]
    headings = {label: heading for named in labels.values() for label, heading in named.items()}
    headings |= dict(zip(fields[len(labels) :], values, strict=True))
    organize = {
        "excludeByName": dict.fromkeys(["Time", *fields[: len(labels)]], True),
        "indexByName": {name: position for position, name in enumerate(headings)},
        "renameByName": headings,
    }
    panel = _table(title, description, queries, {heading: scale for heading, (_, scale) in values.items()})
    panel.with_transformation(DataTransformerConfig("merge", options={}))
    return panel.with_transformation(DataTransformerConfig("organize", options=organize)).span(24)


def _table(title: str, description: str, queries: list[Query], scales: dict[str, Scale]) -> table.Panel:
    panel = _panel(table.Panel(), title, description, queries, "table", COUNT).min_width(90)
    for heading, scale in scales.items():
        panel.override_by_name(heading, scale.column_properties())
    return panel


def _chart(panel: Any, title: str, description: str, query: Query, shape: Shape, scale: Scale) -> Any:
    legend = common.VizLegendOptions().show_legend(True).display_mode(styles.LegendDisplayMode.LIST)
    panel = _panel(panel, title, description, [query], shape, scale)
    panel.color_scheme(dashboard.FieldColor().mode(FieldColorModeId.PALETTE_CLASSIC))
    panel.tooltip(common.VizTooltipOptions().mode(styles.TooltipDisplayMode.MULTI))
    return panel.legend(legend.placement(styles.LegendPlacement.BOTTOM))


def _panel(panel: Any, title: str, description: str, queries: list[Query], shape: Shape, scale: Scale) -> Any:
    panel.title(title).description(description).height(_CHART_HEIGHT)
    panel.datasource(queries[0].source).targets(targets(queries, shape))
    panel.unit(scale.unit).decimals(scale.decimals).thresholds(scale.thresholds()).mappings(scale.mappings())
    return panel.color_scheme(dashboard.FieldColor().mode(FieldColorModeId.THRESHOLDS))


def _last_value() -> common.ReduceDataOptions:
    return common.ReduceDataOptions().calcs(["lastNotNull"]).values(False)
