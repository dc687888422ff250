#!/usr/bin/env bash
# Tests packaging with the debug build, or with YUAN_BINARY. Arguments go to unittest, such as: -k s3
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=packaging/tests/tools.sh
source ./tools.sh

actionlint ../../.github/workflows/*.yml
PYTHONPATH=.. python3 -B -m unittest discover -v "$@"
