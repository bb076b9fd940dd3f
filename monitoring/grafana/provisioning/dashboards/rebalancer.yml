apiVersion: 1

providers:
  - name: rebalancer
    folder: Rebalancer
    type: file
    allowUiUpdates: false
    options:
      path: /etc/grafana/dashboards
