#!/usr/bin/env bash
# Installs what is missing for one kind of work. Rust and Node 20 or later must be there already.
# Usage: ci/setup.sh test|lint|peers...
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=drivers/packages.sh
. drivers/packages.sh

have cargo || fail "install Rust from https://rustup.rs"
have npm || fail "install Node 20 or later from https://nodejs.org"

# system_packages "DEBIAN PACKAGES" PROGRAM=HOMEBREW-FORMULA...
system_packages() {
    local debian=$1 entry
    shift
    case $(platform) in
    debian | ubuntu)
        # shellcheck disable=SC2086 # a list of names
        apt_ensure $debian
        ;;
    macos) for entry in "$@"; do have "${entry%=*}" || brew_install "${entry#*=}"; done ;;
    *) say "assuming that this system has the equivalents of: $debian" ;;
    esac
}

node_packages() {
    [ "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ] && return
    say "npm ci in $1"
    (cd "$1" && npm ci --no-audit --no-fund)
}

java_tools() {
    javac -version >/dev/null 2>&1 && return
    if [ "$(platform)" = macos ]; then brew_install --cask temurin@17; else system_packages default-jdk-headless; fi
}

python_packages() {
    cmp -s tests/requirements.txt target/venv/requirements.txt && return
    python3 -c 'import ensurepip' 2>/dev/null || system_packages python3-venv python3=python
    say "Python packages into target/venv"
    python3 -m venv target/venv
    target/venv/bin/python -m pip install --quiet --disable-pip-version-check --no-deps -r tests/requirements.txt
    cp tests/requirements.txt target/venv/
}

for work in "$@"; do
    case $work in
    test)
        drivers/install.sh
        system_packages "xvfb xauth fonts-liberation fonts-noto-cjk fonts-noto-color-emoji haproxy iproute2 openssl socat" openssl=openssl
        node_packages tests/widgets
        ;;
    lint)
        system_packages shellcheck shellcheck=shellcheck
        { cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1 || rustup component add rustfmt clippy
        # The peer benchmarks are type-checked against the peers' own declarations.
        [ ! -d benches/peers ] || node_packages benches/peers
        ;;
    peers)
        drivers/install.sh chrome
        node_packages benches/peers
        # Real pages for the comparison.
        [ "$(platform)" != debian ] || apt_ensure python3-doc
        ;;
    *) fail "usage: ci/setup.sh test|lint|peers..." ;;
    esac
done
java_tools
node_packages .
python_packages
