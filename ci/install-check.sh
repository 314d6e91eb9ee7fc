#!/usr/bin/env bash
# Installs tabwire in each documented way, and runs the main job with each, outside the checkout and never as root.
# `cargo install --git` takes the last commit.
# Usage: ci/install-check.sh [path|git|archive]...      (default: all)
set -euo pipefail
cd "$(dirname "$0")/.."
source=$PWD
work=$(mktemp -d)
service=
trap '[ -z "$service" ] || kill "$service"; wait; rm -rf "$work"' EXIT
chmod 755 "$work"

# The drivers are a user's to install, and the checkout may be closed to that user.
mkdir "$work/drivers"
[ ! -d drivers/.local/bin ] || cp -RL drivers/.local/bin/. "$work/drivers"
as_user=()
[ "$(id -u)" != 0 ] || as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)

install_by() {
    case $1 in
    path) cargo install --locked --path . --target-dir target --root "$work/path" ;;
    # In the checkout's target folder, Cargo would take the checkout's build for this one's.
    git) cargo install --locked --git "file://$source" --root "$work/git" tabwire ;;
    archive)
        mkdir -p "$work/archive/bin"
        tar -xzf "$(make --silent dist | tail -n 1)" --strip-components 1 -C "$work/archive/bin"
        ;;
    esac
}

main_job() {
    local home=$work/$1/home browser url
    local tabwire=("${as_user[@]}" env -i "HOME=$home" "PATH=$work/drivers:/usr/local/bin:/usr/bin:/bin:$PATH" "$work/$1/bin/tabwire")
    mkdir "$home"
    [ "$(id -u)" != 0 ] || chown nobody "$home"
    cd "$home"
    mkfifo "$work/$1/output"
    "${tabwire[@]}" serve --listen 127.0.0.1:0 >"$work/$1/output" &
    service=$!
    read -r _ _ url <"$work/$1/output"
    for browser in chrome firefox; do
        local call=("${tabwire[@]}" call --server "$url" --id "$browser")
        "${call[@]}" start "browser=$browser" >/dev/null
        "${call[@]}" navigate 'url=data:text/html,<button name=Clicked onclick="document.title=name">Go</button>' >/dev/null
        "${call[@]}" click_element_by_text text=Go >/dev/null
        "${call[@]}" get_title | grep Clicked >/dev/null
        "${call[@]}" screenshot format=webp | grep 'image/webp' >/dev/null
    done
    if pgrep -f -- "--no-sandbox.*$home" >/dev/null; then echo "Chrome runs without its sandbox" >&2 && false; fi
    kill "$service"
    wait "$service"
    service=
    cd "$source"
    echo "installed by $1: the main job ran on Chrome and Firefox"
}

[ $# -gt 0 ] || set -- archive path git
for way in "$@"; do
    install_by "$way"
    main_job "$way"
done
