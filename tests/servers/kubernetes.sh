#!/usr/bin/env bash
# kube-apiserver on etcd, with 320 ConfigMaps and no nodes. See README.md.
set -euo pipefail
HERE=$(dirname "$(realpath "$0")")
# shellcheck source-path=SCRIPTDIR source=common.sh
. "$HERE/common.sh"

VERSION=1.34.3
ETCD_VERSION=3.4.16
BIN=$CACHE/kubernetes-$VERSION/bin
TOKEN=yuan-test-kubernetes-token

install_kubernetes() {
  need micromamba
  logged "$DIR/setup.log" micromamba create -y -p "$1" --override-channels -c conda-forge \
    "kubernetes-server=$VERSION" "etcd=$ETCD_VERSION"
}

# certificate NAME SUBJECT OPTION...: makes NAME.key and NAME.crt.
certificate() {
  logged "$DIR/setup.log" openssl req -x509 -newkey rsa:2048 -nodes -days 30 \
    -keyout "$1.key" -out "$1.crt" -subj "$2" "${@:3}"
}

call() { curl -fsS -m 120 --cacert ca.crt -H "Authorization: Bearer $TOKEN" "$@"; }

seed() {
  local number calls=()
  for number in {001..320}; do
    calls+=(--next -fsS -o /dev/null --cacert ca.crt -H "Authorization: Bearer $TOKEN" --json "{\"metadata\":
      {\"name\": \"map-$number\", \"labels\": {\"half\": \"h$((10#$number % 2))\"}}, \"data\": {\"number\": \"$number\"}}" "$1")
  done
  curl --fail-early "${calls[@]:1}"
}

start() {
  local url=https://127.0.0.1:$PORT signed=(-CA ca.crt -CAkey ca.key -addext 'basicConstraints=CA:FALSE') maps
  need openssl
  once "kubernetes-$VERSION" install_kubernetes
  rm -rf etcd etcd-client:0 etcd-peer:0
  certificate ca /CN=yuan-test-ca -addext keyUsage=keyCertSign
  certificate server /CN=apiserver "${signed[@]}" -addext subjectAltName=IP:127.0.0.1
  certificate client /O=system:masters/CN=certificate-admin "${signed[@]}" -addext extendedKeyUsage=clientAuth
  echo "$TOKEN,token-admin,1,system:masters" >tokens.csv
  echo '{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
    "rules": [{"level": "None", "users": ["system:apiserver"]}, {"level": "Metadata"}]}' >audit.json
  # etcd listens on Unix sockets in DIR, whose names must look like HOST:PORT.
  spawn etcd "$BIN/etcd" --data-dir etcd --listen-client-urls unix://etcd-client:0 \
    --advertise-client-urls unix://etcd-client:0 --listen-peer-urls unix://etcd-peer:0
  await etcd 30 curl -fsS -m 5 --unix-socket etcd-client:0 http://127.0.0.1/health
  # With its watch cache on, kube-apiserver cannot serve watches from an etcd this old.
  spawn kubernetes "$BIN/kube-apiserver" --etcd-servers unix://etcd-client:0 --watch-cache=false \
    --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "$PORT" --endpoint-reconciler-type none \
    --tls-cert-file server.crt --tls-private-key-file server.key --client-ca-file ca.crt \
    --token-auth-file tokens.csv --authorization-mode RBAC --service-cluster-ip-range 10.0.0.0/24 \
    --service-account-key-file server.key --service-account-signing-key-file server.key \
    --service-account-issuer "$url" --disable-admission-plugins ServiceAccount \
    --audit-policy-file audit.json --audit-log-path -
  await kubernetes 120 call "$url/readyz"
  await kubernetes 30 call "$url/api/v1/namespaces/default"
  seed "$url/api/v1/namespaces/default/configmaps"
  maps=$(call "$url/api/v1/namespaces/default/configmaps" | jq -e '.items | length')
  call -o spec.json "$url/openapi/v2"
  jq -cn --arg url "$url" --arg dir "$DIR" --arg token "$TOKEN" --argjson maps "$maps" '{
    url: $url, api: $url, spec_url: "\($url)/openapi/v2", spec_file: "\($dir)/spec.json",
    token: $token, auth_scheme: "Bearer", ca_file: "\($dir)/ca.crt",
    client_cert: "\($dir)/client.crt", client_key: "\($dir)/client.key",
    namespace: "default", seeded: {configmaps: $maps}, log: "\($dir)/kubernetes.log"}'
}

stop() {
  end_server kubernetes KILL # a graceful end waits for open connections, and the data is not kept
  end_server etcd
}

main "$@"
