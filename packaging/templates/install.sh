#!/bin/sh
# Installs yuan @VERSION@ for this user, and its skill for the agent hosts that are present.
#
#   YUAN_INSTALL_DIR       where it goes (default: ~/.local/bin)
#   YUAN_NO_MODIFY_PATH=1  leave the shell's start-up files alone
#   YUAN_UPDATE_URL        a mirror of the release address

# A shell reads up to the closing brace before it runs anything, so a cut download runs nothing.
{
set -eu

address=${YUAN_UPDATE_URL:-@URL@}
checksums='@CHECKSUMS@'
# Empty where the release has no settings file.
settings_checksum='@SETTINGS_CHECKSUM@'
folder=${YUAN_INSTALL_DIR:-$HOME/.local/bin}

fail() { printf 'yuan was not installed: %s\n' "$1" >&2; exit 1; }
has() { command -v "$1" >/dev/null; }

quoted() {
  case $1 in
    *[!A-Za-z0-9_./-]*) printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")" ;;
    *) printf %s "$1" ;;
  esac
}

platform() {
  case $(uname -s) in
    Darwin) system=darwin ;;
    Linux) system=linux ;;
    MINGW* | MSYS* | CYGWIN*) fail "on Windows, run: powershell -NoProfile -Command \"irm $address/install.ps1 | iex\"" ;;
    *) fail "there is no build for $(uname -s)" ;;
  esac
  case $(uname -m) in
    x86_64 | amd64) arch=amd64 ;;
    arm64 | aarch64) arch=arm64 ;;
    *) fail "there is no build for $(uname -m)" ;;
  esac
  # A shell under Rosetta says x86_64.
  if [ $system = darwin ] && [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then arch=arm64; fi
  echo $system-$arch
}

download() {
  if has curl; then curl -fsSL --connect-timeout 30 --speed-time 60 -o "$2" "$1"
  elif has wget; then wget -q -T 60 -t 1 -O "$2" "$1"
  else fail 'it needs curl or wget'
  fi
}

sha256() { if has sha256sum; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1; }

# fetch NAME FILE SHA256
fetch() {
  url=${address%/}/v@VERSION@/$1
  download "$url" "$2" || fail "$url could not be downloaded"
  [ "$(sha256 <"$2")" = "$3" ] || fail "$url does not have the published checksum"
}

add_line() {
  grep -qsxF "$2" "$1" && return
  { mkdir -p "${1%/*}" && printf '\n%s\n' "$2" >>"$1"; } 2>/dev/null || return 0
  printf 'Added it to PATH in %s\n' "$1"
}

add_to_path() {
  line="export PATH=$(quoted "$folder"):\"\$PATH\""
  case ${SHELL:-} in
    */zsh) add_line "${ZDOTDIR:-$HOME}/.zshenv" "$line" ;;
    */fish) add_line "${XDG_CONFIG_HOME:-$HOME/.config}/fish/conf.d/yuan.fish" "fish_add_path -g $(quoted "$folder")" ;;
    */bash)
      add_line "$HOME/.bashrc" "$line"
      if [ -f "$HOME/.bash_profile" ]; then add_line "$HOME/.bash_profile" "$line"; fi
      ;;
  esac
  add_line "$HOME/.profile" "$line"
}

target=$(platform)
expected=
for entry in $checksums; do
  if [ "${entry%=*}" = "$target" ]; then expected=${entry#*=}; fi
done
[ -n "$expected" ] || fail "this release has no build for $target"

case $folder in /*) ;; *) folder=$PWD/$folder ;; esac
if ! mkdir -p "$folder" || ! new=$(mktemp "$folder/.yuan-install-XXXXXX"); then
  fail "$folder cannot be written; set YUAN_INSTALL_DIR"
fi
trap 'rm -f "$new" "$new.settings"' EXIT
trap 'exit 1' HUP INT TERM
fetch "yuan-$target" "$new" "$expected"
chmod 755 "$new"
if [ -n "$settings_checksum" ]; then
  fetch yuan.settings "$new.settings" "$settings_checksum"
  chmod 644 "$new.settings"
fi
"$new" --version >/dev/null || fail 'the binary does not run on this machine'
for name in yuan yuan.settings; do
  [ ! -d "$folder/$name" ] || fail "$folder/$name is a folder"
done
mv -f "$new" "$folder/yuan"
if [ -n "$settings_checksum" ]; then mv -f "$new.settings" "$folder/yuan.settings"; else rm -f "$folder/yuan.settings"; fi
printf 'Installed yuan @VERSION@ as %s\n' "$folder/yuan"

yuan=$(quoted "$folder/yuan")
if [ "$(command -v yuan)" = "$folder/yuan" ]; then yuan=yuan; fi
case :$PATH: in
  *:"$folder":*) ;;
  *) [ -n "${YUAN_NO_MODIFY_PATH:-}" ] || add_to_path ;;
esac
"$folder/yuan" skills install --jq '.data[] | "Skill \(.state): \(.path)"' </dev/null || echo 'The skill was not installed.'

[ "$yuan" = yuan ] || echo "This shell does not find it by name yet, so use its full path."
printf 'Next:\n  %s skills install\n  %s auth status\n' "$yuan" "$yuan"
}
