"""The dashboards, as code. `python -m monitoring.grafana` writes their JSON; it needs the dev group."""

import warnings

# The classic format is what file provisioning documents, and what older Grafanas read too.
warnings.filterwarnings("ignore", "Prefer using dashboardv2", DeprecationWarning)
