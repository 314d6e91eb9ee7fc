# shellcheck shell=bash
# System package helpers, sourced by the installers.

say() { echo "install: $*" >&2; }

fail() {
    say "$*"
    exit 1
}

have() { command -v "$1" >/dev/null; }

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Prints macos, ubuntu, debian or other.
platform() {
    if [ "$(uname -s)" = Darwin ]; then
        echo macos
    elif ! have apt-get; then
        echo other
    elif grep -qE '^ID(_LIKE)?=.*ubuntu' "${OS_RELEASE:-/etc/os-release}"; then
        echo ubuntu
    else
        echo debian
    fi
}

# Runs apt-get without questions, with the package lists refreshed once.
apt_get() {
    say "apt-get $*"
    [ -n "${apt_refreshed:-}" ] || as_root apt-get update -qq
    apt_refreshed=1
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -y -qq --no-install-recommends "$@"
}

brew_install() {
    have brew || fail "Homebrew (https://brew.sh) is needed to install $*"
    say "brew install $*"
    brew install "$@"
}

# Installs those of the named Debian packages that are missing.
apt_ensure() {
    local package missing=()
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} = 0 ] || apt_get install "${missing[@]}"
}
