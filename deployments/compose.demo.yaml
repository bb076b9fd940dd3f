# The stack on the demo's simulated market:
#   docker compose -f compose.yaml -f compose.demo.yaml up --detach --build
# Its own name gives it its own volumes, so it never touches real state.
name: rebalancer-demo

services:
  migrate:
    command: [sh, -c, rebalancer migrate && rebalancer grant-reader && rebalancer seed]
    volumes:
      - ./stack/demo:/config:ro

  job:
    volumes:
      - ./stack/demo:/config:ro

  console:
    volumes:
      - ./stack/demo:/config:ro

  alertmanager:
    environment:
      # Simulated portfolios must not wake whoever watches the real ones.
      ALERT_WEBHOOK_URL: ${DEMO_WEBHOOK_URL:-}
      ALERT_WEBHOOK_FORMAT: ${DEMO_WEBHOOK_FORMAT:-}
      # Nor may this stack vouch for the real one.
      HEARTBEAT_URL: ""
