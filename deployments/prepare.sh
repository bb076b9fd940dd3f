#!/bin/sh
# Usage: sh prepare.sh [WEBHOOK_URL]
# Writes the stack's secrets to .env and a first configuration to config/. It overwrites neither.
# Run it again after each update of the checkout.
set -eu
cd "$(dirname "$0")"
webhook=${1:-}

refuse() {
    echo "Error: the webhook must be one http:// or https:// address, without quotes or spaces." >&2
    exit 2
}
case $webhook in
    *[[:space:]\'\\]*) refuse ;;
    "" | http://?* | https://?*) ;;
    *) refuse ;;
esac

# Each service runs under a user id of its own, and a checkout made under umask 077 is closed to them all.
find stack ../monitoring/alertmanager ../monitoring/prometheus ../monitoring/grafana/dashboards \
    ../monitoring/grafana/provisioning \( -type d ! -perm -o=rx -o -type f ! -perm -o=r \) -exec chmod a+rX {} +

if [ ! -e config/rebalancer.toml ]; then
    mkdir -p config
    cp examples/rebalancer.toml config/
    chmod a+rX config config/rebalancer.toml
    echo "Wrote $PWD/config/rebalancer.toml. Put your portfolios in it."
fi

# These files are the user's, who may have closed them on purpose.
find config ! -user 10001 \( -type d ! -perm -o=rx -o -type f ! -perm -o=r \) | while IFS= read -r closed; do
    echo "The job, as user 10001, may be unable to read $PWD/$closed. Open it with chmod a+rX." >&2
done

if [ -e .env ]; then
    echo "Kept $PWD/.env, because the databases know its passwords. Edit it to change the webhook."
    exit 0
fi

secrets=$(
    for name in POSTGRES_PASSWORD REBALANCER_PASSWORD REBALANCER_READER_PASSWORD PREFECT_DATABASE_PASSWORD \
        PREFECT_PASSWORD GRAFANA_PASSWORD GRAFANA_SECRET_KEY; do
        echo "$name=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"
    done
)
umask 077
printf "%s\nALERT_WEBHOOK_URL='%s'\n" "$secrets" "$webhook" >.env
echo "Wrote $PWD/.env. Log in to Grafana as admin with GRAFANA_PASSWORD, and to Prefect with admin:PREFECT_PASSWORD."
echo "Once the stack is up, 'docker compose logs console' has the link that makes the console's first user."
[ -n "$webhook" ] || echo "Nobody is told of alerts until you set ALERT_WEBHOOK_URL in it."
