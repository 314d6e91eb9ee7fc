#!/usr/bin/env bash
# Everything that a change must pass, on a machine that has only Rust and Node.
set -euo pipefail
cd "$(dirname "$0")/.."
make lint
make test
