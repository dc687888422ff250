#!/usr/bin/env bash
# Installs the Debian packages that oidc.sh, keyring.sh and browser.sh need. Run it as root.
set -euo pipefail

packages=(chromium curl dbus-bin dbus-daemon fonts-noto-cjk gnome-keyring jq libsecret-tools)
command -v npm >/dev/null || packages+=(nodejs npm)
if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
  apt-get update -q
  DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${packages[@]}"
fi
