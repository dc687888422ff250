#!/usr/bin/env bash
# Prefect's server on SQLite, with 450 flows. See README.md.
set -euo pipefail
HERE=$(dirname "$(realpath "$0")")
# shellcheck source-path=SCRIPTDIR source=common.sh
. "$HERE/common.sh"

VERSION=3.10.0
ADMIN=yuan
PASSWORD=yuan-test-password

install_prefect() {
  need python3
  logged "$DIR/setup.log" python3 -m venv "$1"
  logged "$DIR/setup.log" "$1/bin/pip" install "prefect==$VERSION"
}

call() { curl -fsS -m 120 -u "$ADMIN:$PASSWORD" "$@"; }

serve() {
  spawn prefect env -i "PATH=$PATH" "HOME=$DIR/prefect" "PREFECT_HOME=$DIR/prefect" DO_NOT_TRACK=1 \
    PREFECT_SERVER_ANALYTICS_ENABLED=false PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY=false \
    "PREFECT_SERVER_API_AUTH_STRING=$ADMIN:$PASSWORD" "$CACHE/prefect-$VERSION/bin/prefect" server start \
    --host 127.0.0.1 --port "$PORT" --no-ui --no-services --analytics-off --log-level INFO
  await prefect 180 call --json '{}' "$URL/api/flows/count"
}

# Migrates and fills a new database, then keeps it in the cache with the spec, which is slow to generate.
build_data() {
  local number
  rm -rf prefect
  mkdir -p "$1" prefect
  serve
  for number in {001..450}; do
    call -o /dev/null --json "{\"name\": \"flow-$number\", \"tags\": [\"h$((10#$number % 2))\"]}" "$URL/api/flows/"
  done
  call -o "$1/spec.json" "$URL/api/openapi.json"
  stop
  tar -cf "$1/data.tar" prefect
}

start() {
  local data=$CACHE/prefect-$VERSION-data flows
  once "prefect-$VERSION" install_prefect
  once "${data##*/}" build_data
  rm -rf prefect
  tar -xf "$data/data.tar"
  cp "$data/spec.json" spec.json
  serve
  flows=$(call --json '{}' "$URL/api/flows/count")
  jq -cn --arg url "$URL" --arg dir "$DIR" --arg user "$ADMIN" --arg password "$PASSWORD" --argjson flows "$flows" '{
    url: $url, api: "\($url)/api", spec_url: "\($url)/api/openapi.json", spec_file: "\($dir)/spec.json",
    user: $user, password: $password, seeded: {flows: $flows}, log: "\($dir)/prefect.log"}'
}

stop() { end_server prefect; }

main "$@"
