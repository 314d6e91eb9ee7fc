#!/usr/bin/env bash
# Builds the three images, starts them with Compose on remapped ports and drives both browsers. Needs a Docker engine.
set -euo pipefail
cd "$(dirname "$0")/.."

TABWIRE_TOKEN=$(openssl rand -hex 16)
export TABWIRE_TOKEN CHROME_PORT=29515 FIREFOX_PORT=24444 SERVICE_PORT=20049
compose() { docker compose --project-name tabwire-check --file drivers/compose.yaml "$@"; }
trap 'compose logs; compose down --volumes' EXIT

# expect TASK METHOD PARAMS JQ-CONDITION
expect() {
    curl --silent --show-error --retry 5 --retry-all-errors --oauth2-bearer "$TABWIRE_TOKEN" \
        --json "{\"id\":\"$1\",\"method\":\"$2\",\"params\":$3}" "http://127.0.0.1:$SERVICE_PORT/command" |
        tee /dev/stderr | jq --exit-status ".ok and ($4)"
}

compose up --build --wait
for service in chrome firefox tabwire; do
    [ "$(compose exec -T "$service" id -u)" != 0 ]
done
for port in $CHROME_PORT $FIREFOX_PORT; do
    curl --fail --silent "http://127.0.0.1:$port/status" | jq --exit-status .value.ready
done
for browser in chrome firefox; do
    compose exec -T "$browser" sh -c 'fc-list :lang=zh | grep -q .'
    expect "$browser" start "{\"browser\":\"$browser\"}" '.data.browser.wire == "bidi"'
    expect "$browser" go_to_url '{"url":"data:text/html,<title>inside</title>"}' true
    expect "$browser" get_title '{}' '.data.title == "inside"'
    expect "$browser" close '{"closeBrowser":true}' true
done
