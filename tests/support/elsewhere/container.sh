#!/bin/bash
# Runs inside fresh namespaces: does for a driver image's entry script what a container engine would.
# Usage: container.sh FOLDER BROWSER private|host
# FOLDER becomes /tmp. On a private network, each "ADDRESS PORT" line on stdin is made to lead to that port of the host.
set -euo pipefail

mount --bind "$1" /tmp
cd /tmp
if [ "$3" = private ]; then
    ip link set lo up
    # A program that listens on 127.0.0.1 alone does not answer on 127.0.0.2, as it would not on a container's address.
    socat UNIX-LISTEN:published.sock,fork "TCP:127.0.0.2:$PORT,nodelay" &
fi

user=(--inh-caps=-all --ambient-caps=-all)
[ "$(id -u)" != 0 ] || user+=(--reuid 65534 --regid 65534 --clear-groups)
HOME=/tmp PATH=/tmp/image:$PATH:/usr/sbin setpriv "${user[@]}" image/entry.sh "$2" &

while read -r address host_port; do
    socat -d -d "TCP-LISTEN:$host_port,bind=$address,fork,nodelay" "UNIX-CONNECT:host-$host_port.sock" 2>&1 | grep --line-buffered listening &
done
