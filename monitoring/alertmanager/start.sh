#!/bin/sh
# Usage: start.sh OUTPUT COMMAND...
# Writes alertmanager.yml to OUTPUT with ALERT_WEBHOOK_URL filled in, then runs COMMAND on it.
set -eu
umask 077
output=$1
shift
template=$(dirname "$0")/alertmanager.yml

if [ -n "${ALERT_WEBHOOK_URL:-}" ]; then
    # Escaped first for YAML's single quotes, then for sed.
    url=$(printf '%s\n' "$ALERT_WEBHOOK_URL" | sed -e "s/'/''/g" -e 's/[\\&|]/\\&/g')
    sed "s|https://webhook.invalid/|$url|" "$template" >"$output"
else
    echo "ALERT_WEBHOOK_URL is not set, so nobody is told of alerts. They show only in the UIs." >&2
    sed '/webhook_configs/d' "$template" >"$output"
fi
exec "$@" --config.file="$output"
