#!/usr/bin/env bash
# Runs browser.mjs, which reads its task from standard input. See README.md.
set -euo pipefail
HERE=$(dirname "$(realpath "$0")")
# shellcheck source-path=SCRIPTDIR source=common.sh
. "$HERE/common.sh"

VERSION=1.66.1

install_driver() {
  mkdir -p "$1"
  logged "$1/setup.log" npm install --prefix "$1" --no-audit --no-fund "playwright-core@$VERSION" </dev/null
}

need_node
need chromium flock
once "playwright-core-$VERSION" install_driver
exec node "$HERE/browser.mjs" "$(command -v chromium)" "$CACHE/playwright-core-$VERSION"
