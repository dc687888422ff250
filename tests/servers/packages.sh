#!/usr/bin/env bash
# Installs the Debian packages that the tests against real programs and the linters need. Run it as root.
set -euo pipefail

packages=(bubblewrap procps shellcheck chromium curl dbus-bin dbus-daemon fonts-noto-cjk gnome-keyring jq libfaketime libsecret-tools)
command -v npm >/dev/null || packages+=(nodejs npm)
if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
  apt-get update -q
  DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${packages[@]}"
fi
