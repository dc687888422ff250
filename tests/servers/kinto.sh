#!/usr/bin/env bash
# Kinto in memory, with one collection of 270 records. See README.md.
set -euo pipefail
HERE=$(dirname "$(realpath "$0")")
# shellcheck source-path=SCRIPTDIR source=common.sh
. "$HERE/common.sh"

VERSION=26.5.0
ADMIN=yuan
PASSWORD=yuan-test-password

install_kinto() {
  need python3
  logged "$DIR/setup.log" python3 -m venv "$1"
  logged "$DIR/setup.log" "$1/bin/pip" install "kinto==$VERSION"
}

settings() {
  cat <<INI
[server:main]
use = egg:waitress#main
listen = 127.0.0.1:$PORT

[app:main]
use = egg:kinto
kinto.includes = kinto.plugins.accounts
kinto.storage_backend = kinto.core.storage.memory
kinto.cache_backend = kinto.core.cache.memory
kinto.permission_backend = kinto.core.permission.memory
kinto.userid_hmac_secret = yuan-test-secret
kinto.paginate_by = 100
kinto.account_create_principals = system.Everyone
kinto.bucket_create_principals = account:$ADMIN
multiauth.policies = account
multiauth.policy.account.use = kinto.plugins.accounts.AccountsPolicy

[loggers]
keys = root
[handlers]
keys = console
[formatters]
keys = json
[logger_root]
level = INFO
handlers = console
[handler_console]
class = StreamHandler
formatter = json
[formatter_json]
class = kinto.core.JsonLogFormatter
INI
}

call() { curl -fsS --fail-early -m 60 -u "$ADMIN:$PASSWORD" "$@"; }

start() {
  local items=$URL/v1/buckets/shop/collections/items records
  once "kinto-$VERSION" install_kinto
  settings >kinto.ini
  spawn kinto "$CACHE/kinto-$VERSION/bin/kinto" start --ini kinto.ini --port "$PORT"
  await kinto 90 curl -fsS -m 5 "$URL/v1/"
  curl -fsS -X PUT --json "{\"data\": {\"password\": \"$PASSWORD\"}}" "$URL/v1/accounts/$ADMIN" >/dev/null
  call -X PUT "$URL/v1/buckets/shop" "$items" >/dev/null
  call -X PUT --json '{"data": {"kind": "tool"}}' "$items/records/item-[001-200]" >/dev/null
  call -X PUT --json '{"data": {"kind": "part"}}' "$items/records/item-[201-270]" >/dev/null
  records=$(call -I -o /dev/null -w '%header{total-objects}' "$items/records")
  call -o spec.json "$URL/v1/__api__"
  jq -cn --arg url "$URL" --arg dir "$DIR" --arg user "$ADMIN" --arg password "$PASSWORD" --argjson records "$records" '{
    url: $url, api: "\($url)/v1", spec_url: "\($url)/v1/__api__", spec_file: "\($dir)/spec.json",
    user: $user, password: $password, bucket: "shop", collection: "items",
    seeded: {records: $records}, log: "\($dir)/kinto.log"}'
}

stop() { end_server kinto; }

main "$@"
