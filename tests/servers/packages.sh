#!/usr/bin/env bash
# Installs the Debian packages that the tests against real programs and the linters need. Run it as root.
# They also need Node.js 26, which is newer than Debian's.
set -euo pipefail

packages=(bubblewrap procps shellcheck chromium curl dbus-bin dbus-daemon fonts-noto-cjk gnome-keyring jq libfaketime libsecret-tools)
if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
  apt-get update -q
  DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${packages[@]}"
fi
