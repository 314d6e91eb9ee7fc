#!/usr/bin/env bash
# Packs the release build with its installer, docs and examples into dist/.
set -euo pipefail
cd "$(dirname "$0")/.."

version=$(target/release/tabwire --version)
name=${version// /-}-$(rustc -vV | sed -n 's/^host: //p')
stage=target/dist/$name
rm -rf "$stage"
mkdir -p "$stage" dist
git ls-files -z -- '*.md' 'LICENSE-*' docs examples drivers ':!benches' ':!tests' ':!src' | tar -cf - --null -T - | tar -xf - -C "$stage"
cp target/release/tabwire "$stage"
tar -czf "dist/$name.tar.gz" -C target/dist "$name"
echo "dist/$name.tar.gz"
