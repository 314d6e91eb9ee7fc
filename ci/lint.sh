#!/usr/bin/env bash
# Runs the linters, and fails after the last if any complained. `ci/setup.sh lint` installs them.
# Usage: ci/lint.sh [rust|js|types|shell|python|java|docker]...      (default: all)
set -uo pipefail
cd "$(dirname "$0")/.." || exit
PATH=$PWD/target/venv/bin:$PATH

# each_file PATHSPEC COMMAND...: runs the command on the project's matching files, if there are any.
each_file() {
    local file files=()
    while IFS= read -r -d '' file; do
        [ ! -f "$file" ] || files+=("$file")
    done < <(git ls-files -z --cached --others --exclude-standard -- "$1")
    shift
    [ ${#files[@]} = 0 ] || "$@" "${files[@]}"
}

lint() {
    case $1 in
    rust) cargo fmt --all --check && cargo clippy --locked --workspace --all-targets -- -D warnings ;;
    js) npx --no -- oxlint --deny-warnings ;;
    types) node ci/typecheck.js ;;
    shell) each_file '*.sh' shellcheck --external-sources .ci/run ;;
    python) each_file '*.py' ruff check --no-cache && each_file '*.py' ruff format --no-cache --check ;;
    java) each_file 'examples/*.java' javac -Xlint -Werror -d target/java ;;
    docker) each_file '*Dockerfile' hadolint --config ci/hadolint.yaml ;;
    *) echo "unknown linter '$1'" >&2 && false ;;
    esac
}

[ $# -gt 0 ] || set -- js types shell python java docker rust
failed=
for part in "$@"; do
    echo "lint: $part"
    lint "$part" || failed="$failed $part"
done
[ -z "$failed" ] || { echo "lint failed:$failed" >&2 && exit 1; }
