"""The dashboards as the JSON that Grafana provisions."""

import json
from pathlib import Path

from grafana_foundation_sdk.builders.dashboard import Dashboard
from grafana_foundation_sdk.cog.encoder import JSONEncoder

from monitoring.grafana.estimators import estimators
from monitoring.grafana.overview import overview
from monitoring.grafana.panels import with_console_link
from monitoring.grafana.portfolio import portfolio

FOLDER = Path(__file__).parent / "dashboards"


def dashboard_files() -> dict[str, str]:
    console_pages = {overview: "overview", portfolio: "portfolios/${portfolio}", estimators: "overview"}
    return {
        f"{build.__name__}.json": _as_json(with_console_link(build(), path))
        for build, path in console_pages.items()
    }


def _as_json(dashboard: Dashboard) -> str:
    model = json.loads(JSONEncoder().encode(dashboard.build()))
    for link in model["links"]:
        del link["placement"]  # The SDK always sets it, which hides the link in a menu.
    return json.dumps(model, indent=2, sort_keys=True) + "\n"
