# shellcheck shell=sh
# Read by Debian's chromium launcher. Chromium's sandbox needs user namespaces, which Docker's default
# seccomp profile denies; the container is then the only boundary.
unshare --user true 2>/dev/null || export CHROMIUM_FLAGS="$CHROMIUM_FLAGS --no-sandbox"
