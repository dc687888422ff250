#!/usr/bin/env bash
# Fuzzes the asset service from its own OpenAPI document, and fails on any 5xx or mismatch.
# Usage: tests/servers/schemathesis.sh BINARY [SCHEMATHESIS FLAGS…]
set -euo pipefail

binary=$(realpath "${1:?usage: schemathesis.sh BINARY}")
shift
version=4.32.5
venv=${XDG_CACHE_HOME:-$HOME/.cache}/yuan-test-servers/schemathesis-$version
if [[ ! -x $venv/bin/schemathesis ]]; then
  python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet "schemathesis==$version"
fi

work=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server" 2>/dev/null; rm -rf "$work"' EXIT
cd "$work"
export YUAN_HOME=$work/home YUAN_NO_UPDATE_NOTIFIER=1 NO_PROXY=127.0.0.1

# Prints the value under the given keys of the JSON on stdin.
field() {
  python3 -c 'import functools, json, sys; print(functools.reduce(dict.get, sys.argv[1:], json.load(sys.stdin)))' "$@"
}

"$binary" server init --sample >/dev/null
secret=$("$binary" server apps create fuzzer --role admin | field data app_secret)
mkfifo announcement
"$binary" server run --listen 127.0.0.1:0 --rate-limit 0 --login-rate-limit 0 --access-token-seconds 7200 >announcement &
server=$!
exec 3<announcement
url=$(head -n 1 <&3 | field data url)

scopes=$(curl -fsS "$url/.well-known/oauth-authorization-server" | field scopes_supported | tr -d "[]',")
token=$(curl -fsS "$url/oauth/token" -d grant_type=client_credentials -d client_id=fuzzer \
  -d "client_secret=$secret" --data-urlencode "scope=$scopes" | field access_token)

# Random IDs, versions, keys and snapshots would get most requests refused, so valid requests are aimed at real records.
cat >hooks.py <<'PYTHON'
import schemathesis

REFERENCES = {"id", "category", "consumable", "department", "holder", "location", "parent", "recipient"}


@schemathesis.hook
def before_call(ctx, case, kwargs):
    if case.meta is None or not case.meta.generation.mode.is_positive:
        return
    for header in ("If-Match", "Idempotency-Key"):
        case.headers.pop(header, None)
    if case.query and "snapshot" in case.query:
        case.query["snapshot"] = "new"
    for values in (case.path_parameters, case.query, case.body):
        for name in REFERENCES & set(values) if isinstance(values, dict) else ():
            if isinstance(values[name], int) and values[name] > 5000:
                values[name] = values[name] % 12 + 1
PYTHON
# A request can fit the schema and still break a rule of the register.
cat >schemathesis.toml <<'TOML'
[checks.positive_data_acceptance]
expected-statuses = ["2xx", "404", "409", "422"]

# An unknown snapshot is refused before the record in the path is looked for.
[checks.negative_data_rejection]
expected-statuses = ["400", "401", "403", "404", "405", "409", "410", "415", "422"]
TOML
SCHEMATHESIS_HOOKS=hooks PYTHONPATH=. "$venv/bin/schemathesis" run "$url/openapi.json" --checks all --seed 1 --max-examples 25 \
  --header "Authorization: Bearer $token" "$@"

kill "$server"
wait "$server"
server=
