#!/bin/bash
# Runs a driver behind the gateway, and ends when either does.
# Usage: entry.sh chrome|firefox [DRIVER-ARG...]
# PORT is the public port. ALLOWED_HOSTS lists dotted host names that clients may use, separated by spaces or commas.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
browser=${1:-}
shift || true
export DRIVER_PORT=${DRIVER_PORT:-19515}
case $browser in
chrome)
    export PORT=${PORT:-9515} BIDI_PORT=$DRIVER_PORT
    driver=(chromedriver "--port=$DRIVER_PORT")
    # Told that it handles every scheme itself, Chrome opens no prompt for another program's URL.
    helpers=$(mktemp -d)
    printf '#!/bin/sh\necho yes\n' >"$helpers/xdg-settings"
    chmod +x "$helpers/xdg-settings"
    PATH=$helpers:$PATH
    ;;
firefox)
    export PORT=${PORT:-4444} BIDI_PORT=${BIDI_PORT:-19516}
    driver=(geckodriver --port "$DRIVER_PORT" --websocket-port "$BIDI_PORT" --binary "$here/firefox.sh")
    ;;
*)
    echo "usage: entry.sh chrome|firefox [DRIVER-ARG...]" >&2
    exit 2
    ;;
esac
hosts=${ALLOWED_HOSTS:-}
export ALLOWED_HOSTS="host.docker.internal ${hosts//,/ }"

trap 'jobs -p | xargs -r kill 2>/dev/null; wait' EXIT
trap 'exit 0' TERM INT
"${driver[@]}" "$@" &
haproxy -db -f "$here/gateway.cfg" &
wait -n
