"""The dashboards as the JSON that Grafana provisions."""

import json
from pathlib import Path

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from monitoring.grafana.estimators import estimators
from monitoring.grafana.overview import overview
from monitoring.grafana.portfolio import portfolio

FOLDER = Path(__file__).parent / "dashboards"


def dashboard_files() -> dict[str, str]:
    return {
        f"{build.__name__}.json": json.dumps(build().build(), cls=JSONEncoder, indent=2, sort_keys=True)
        + "\n"
        for build in (overview, portfolio, estimators)
    }
