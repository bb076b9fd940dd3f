# The whole stack. Run `sh prepare.sh`, then `docker compose up --detach --build`.
name: rebalancer

x-rebalancer: &rebalancer
  build: ..
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-database: &database
  REBALANCER_DATABASE_URL: postgresql://rebalancer:${REBALANCER_PASSWORD:?run prepare.sh}@postgres:5432/rebalancer

x-probe: &probe
  interval: 10s
  timeout: 5s
  start_period: 60s

services:
  postgres:
    image: postgres:17.9
    restart: unless-stopped
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run prepare.sh}
      REBALANCER_PASSWORD: ${REBALANCER_PASSWORD:?run prepare.sh}
      PREFECT_DATABASE_PASSWORD: ${PREFECT_DATABASE_PASSWORD:?run prepare.sh}
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./stack/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      <<: *probe
      # Over TCP, because the server that creates the databases listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, postgres]

  migrate:
    <<: *rebalancer
    restart: "no"
    command: [sh, -c, rebalancer migrate && rebalancer grant-reader]
    environment:
      <<: *database
      REBALANCER_READER_PASSWORD: ${REBALANCER_READER_PASSWORD:?run prepare.sh}
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck: {disable: true}

  prefect:
    <<: *rebalancer
    command: [prefect, --no-prompt, server, start, --host, 0.0.0.0, --port, "4200"]
    environment:
      PREFECT_SERVER_DATABASE_CONNECTION_URL: postgresql+asyncpg://prefect:${PREFECT_DATABASE_PASSWORD:?run prepare.sh}@postgres:5432/prefect
      PREFECT_SERVER_API_AUTH_STRING: admin:${PREFECT_PASSWORD:?run prepare.sh}
      PREFECT_SERVER_UI_API_URL: /api
      PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT: "false"
      PREFECT_SERVER_CORS_ALLOWED_ORIGINS: http://localhost:4200
      HEALTH_URL: http://127.0.0.1:4200/api/ready
    ports: ["127.0.0.1:4200:4200"]
    depends_on:
      postgres: {condition: service_healthy}

  job:
    <<: *rebalancer
    command: [rebalancer, serve, --metrics-port, "0", --console-port, "0"]
    stop_grace_period: 30s
    environment:
      <<: *database
      PREFECT_API_URL: http://prefect:4200/api
      PREFECT_API_AUTH_STRING: admin:${PREFECT_PASSWORD:?run prepare.sh}
    volumes:
      - state:/state
      - ./config:/config:ro
    depends_on:
      migrate: {condition: service_completed_successfully}
      prefect: {condition: service_healthy}

  console:
    <<: *rebalancer
    command: [rebalancer, console, --host, 0.0.0.0, --port, "8400"]
    stop_grace_period: 30s
    environment:
      <<: *database
      REBALANCER_CONSOLE_URL: ${CONSOLE_URL:-http://localhost:8400}
      HEALTH_URL: http://127.0.0.1:8400/login
    ports: ["127.0.0.1:8400:8400"]
    volumes:
      - ./config:/config:ro
    depends_on:
      migrate: {condition: service_completed_successfully}

  exporter:
    <<: *rebalancer
    command: [rebalancer, exporter, --host, 0.0.0.0, --port, "9108"]
    environment:
      <<: *database
      HEALTH_URL: http://127.0.0.1:9108/metrics
    depends_on:
      migrate: {condition: service_completed_successfully}

  # These two wait for nothing, so that they can report whatever else fails to start.
  prometheus:
    image: prom/prometheus:v3.14.0
    restart: unless-stopped
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=400d
      - --web.listen-address=0.0.0.0:9090
      - --web.external-url=http://localhost:9090
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - prometheus:/prometheus
      - ../monitoring/prometheus:/etc/prometheus:ro
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  alertmanager:
    image: prom/alertmanager:v0.34.0
    restart: unless-stopped
    entrypoint: [sh, /etc/alertmanager/start.sh, /tmp/alertmanager.yml]
    command:
      - alertmanager
      - --storage.path=/alertmanager
      - --web.listen-address=0.0.0.0:9093
      - --web.external-url=http://localhost:9093
      - --cluster.listen-address=
    environment:
      ALERT_WEBHOOK_URL: ${ALERT_WEBHOOK_URL:-}
      ALERT_WEBHOOK_FORMAT: ${ALERT_WEBHOOK_FORMAT:-}
      HEARTBEAT_URL: ${HEARTBEAT_URL:-}
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - alertmanager:/alertmanager
      - ../monitoring/alertmanager:/etc/alertmanager:ro
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9093/-/ready"]

  grafana:
    image: grafana/grafana:13.2.5
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run prepare.sh}
      GF_SECURITY_SECRET_KEY: ${GRAFANA_SECRET_KEY:?run prepare.sh}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/overview.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      # Otherwise each start replaces the image's data source plug-ins with the newest that it can download.
      GF_PLUGINS_PREINSTALL_AUTO_UPDATE: "false"
      REBALANCER_READER_PASSWORD: ${REBALANCER_READER_PASSWORD:?run prepare.sh}
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    volumes:
      - grafana:/var/lib/grafana
      - ../monitoring/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ../monitoring/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ../monitoring/grafana/dashboards:/etc/grafana/dashboards:ro
    depends_on:
      prometheus: {condition: service_healthy}
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]

volumes:
  alertmanager:
  grafana:
  postgres:
  prometheus:
  state:
