apiVersion: 1

datasources:
  - name: Rebalancer metrics
    uid: rebalancer-prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    editable: false
    jsonData:
      timeInterval: 30s

  - name: Rebalancer history
    uid: rebalancer-postgres
    type: grafana-postgresql-datasource
    access: proxy
    url: postgres:5432
    user: rebalancer_reader
    editable: false
    secureJsonData:
      password: $REBALANCER_READER_PASSWORD
    jsonData:
      database: rebalancer
      sslmode: disable
      postgresVersion: 1500
      maxOpenConns: 10
