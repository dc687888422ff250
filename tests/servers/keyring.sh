#!/usr/bin/env bash
# An unlocked gnome-keyring on a session bus of its own. It listens on no port. See README.md.
set -euo pipefail
HERE=$(dirname "$(realpath "$0")")
# shellcheck source-path=SCRIPTDIR source=common.sh
. "$HERE/common.sh"

start() {
  need dbus-daemon dbus-send gnome-keyring-daemon secret-tool
  export HOME=$DIR XDG_DATA_HOME=$DIR/data XDG_RUNTIME_DIR=$DIR DBUS_SESSION_BUS_ADDRESS=unix:path=$DIR/bus
  rm -rf "$DIR/data" "$DIR/bus"
  # With no service folders, the bus starts no program by itself, and so no password prompt.
  cat >bus.conf <<XML
<busconfig>
  <type>session</type>
  <listen>$DBUS_SESSION_BUS_ADDRESS</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>
XML
  spawn bus dbus-daemon --nofork --config-file "$DIR/bus.conf"
  await bus 30 test -S "$DIR/bus"
  spawn keyring bash -c 'exec gnome-keyring-daemon --foreground --components secrets --unlock <<<yuan-test-password'
  await keyring 30 secret-tool store --label ready ready yes </dev/null
  jq -cn --argjson pid "$(cut -d ' ' -f 1 keyring.pid)" '{bus: env.DBUS_SESSION_BUS_ADDRESS, pid: $pid}'
}

stop() {
  end_server keyring KILL
  end_server bus
}

main "$@"
