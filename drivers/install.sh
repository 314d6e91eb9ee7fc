#!/usr/bin/env bash
# Installs the browsers and drivers that are missing, on Debian, Ubuntu and macOS.
# Usage: drivers/install.sh [chrome] [firefox]      (default: both)
#
# Ubuntu's own browser packages are snaps, which cannot open a profile in /tmp or in a hidden folder.
# They are passed over for the vendors' builds. What no package manager has goes to drivers/.local.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=drivers/packages.sh
. "$here/packages.sh"

GECKODRIVER_VERSION=0.37.1
prefix=$here/.local
PATH=$prefix/bin:$PATH

# Ubuntu's wrapper scripts in /usr/bin count as snaps too.
is_snap() { [[ $1 == /snap/* ]] || head -c 4096 "$1" | LC_ALL=C grep -aq /snap/bin/; }

# Prints the first of the named programs that exists and is no snap.
find_program() {
    local name path
    for name in "$@"; do
        if path=$(command -v "$name") && ! is_snap "$path"; then
            echo "$path"
            return
        fi
    done
    return 1
}

find_chrome() {
    find_program google-chrome google-chrome-stable chromium chromium-browser \
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" /Applications/Chromium.app/Contents/MacOS/Chromium
}

major_version() { "$1" --version 2>/dev/null | sed -nE 's/^[^0-9]*([0-9]+)\..*/\1/p'; }

download() {
    say "downloading $1"
    have curl || apt_ensure curl ca-certificates
    curl --fail --silent --show-error --location --output "$2" "$1"
}

install_chrome_browser() {
    case $(platform) in
    debian) apt_get install chromium chromium-driver chromium-sandbox ;;
    macos) brew_install --cask google-chrome ;;
    ubuntu)
        [ "$(uname -m)" = x86_64 ] || fail "install a Chromium and a chromedriver that are not snaps, or use: docker compose -f drivers/compose.yaml up chrome"
        download https://dl.google.com/linux/direct/google-chrome-stable_current_amd64.deb "$scratch/chrome.deb"
        apt_get install "$scratch/chrome.deb"
        ;;
    *) fail "install Chrome or Chromium with this system's package manager, then run this again" ;;
    esac
}

# Fetches Google's chromedriver for the major version $1.
download_chromedriver() {
    local system
    case $(uname -sm) in
    "Linux x86_64") system=linux64 ;;
    "Darwin arm64") system=mac-arm64 ;;
    "Darwin x86_64") system=mac-x64 ;;
    *) fail "install chromedriver $1 with this system's package manager, then run this again" ;;
    esac
    have unzip || apt_ensure unzip
    download "https://googlechromelabs.github.io/chrome-for-testing/LATEST_RELEASE_$1" "$scratch/version"
    download "https://storage.googleapis.com/chrome-for-testing-public/$(cat "$scratch/version")/$system/chromedriver-$system.zip" "$scratch/driver.zip"
    mkdir -p "$prefix/bin"
    unzip -qjo "$scratch/driver.zip" '*/chromedriver' -d "$prefix/bin"
}

install_chrome() {
    local browser driver major
    find_chrome >/dev/null || install_chrome_browser
    browser=$(find_chrome) || fail "Chrome was installed, but is not on PATH"
    major=$(major_version "$browser") || fail "$browser does not run"
    if driver=$(find_program chromedriver) && [ "$(major_version "$driver")" = "$major" ]; then
        return
    fi
    if [ "$(platform)" = debian ] && [[ $browser == */chromium ]]; then
        rm -f "$prefix/bin/chromedriver"
        apt_get install chromium chromium-driver
    else
        download_chromedriver "$major"
    fi
}

install_firefox_browser() {
    case $(platform) in
    debian) apt_get install firefox-esr ;;
    macos) brew_install --cask firefox ;;
    ubuntu)
        local system=linux64
        [ "$(uname -m)" != aarch64 ] || system=linux64-aarch64
        apt_get satisfy 'xz-utils, libx11-xcb1, libgtk-3-0t64 | libgtk-3-0, libasound2t64 | libasound2'
        download "https://download.mozilla.org/?product=firefox-esr-latest-ssl&os=$system&lang=en-US" "$scratch/firefox.tar.xz"
        mkdir -p "$prefix/bin"
        tar -xf "$scratch/firefox.tar.xz" -C "$prefix"
        ln -sf ../firefox/firefox "$prefix/bin/firefox"
        ;;
    *) fail "install Firefox with this system's package manager, then run this again" ;;
    esac
}

install_firefox() {
    find_program firefox firefox-esr /Applications/Firefox.app/Contents/MacOS/firefox >/dev/null || install_firefox_browser
    find_program geckodriver >/dev/null && return
    have cargo || fail "geckodriver is built with cargo: install Rust from https://rustup.rs"
    say "building geckodriver $GECKODRIVER_VERSION into $prefix/bin"
    cargo install --locked --root "$prefix" "geckodriver@$GECKODRIVER_VERSION"
}

[ $# -gt 0 ] || set -- chrome firefox
browsers=$(echo "$*" | tr '[:upper:]' '[:lower:]')
for name in $browsers; do
    [[ $name =~ ^(chrome|chromium|firefox)$ ]] || fail "unknown browser '$name'; usage: drivers/install.sh [chrome] [firefox]"
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for name in $browsers; do
    if [ "$name" = firefox ]; then install_firefox; else install_chrome; fi
done
