# shellcheck shell=bash
# Installs what the packaging tests use, on Debian with micromamba, and puts it on PATH. Source this file.
# Node.js 26 must be installed already.

TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/yuan-packaging

debian() {
  dpkg -s "$@" >/dev/null 2>&1 || apt-get -o DPkg::Lock::Timeout=600 install -qy --no-install-recommends "$@" >/dev/null
}

# conda FOLDER PACKAGE...
conda() {
  local folder=$TOOLS/$1
  shift
  [[ -e $folder/.complete ]] || { micromamba create -qy -p "$folder" -c conda-forge "$@" && touch "$folder/.complete"; }
}

debian minisign ruby groff-base shellcheck
conda programs rclone powershell actionlint
export PATH=$PATH:$TOOLS/programs/bin
