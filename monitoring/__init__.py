"""The exporter, and the configuration of Prometheus, Alertmanager and Grafana."""
