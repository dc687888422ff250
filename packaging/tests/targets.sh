#!/usr/bin/env bash
# Proves the platforms from a Linux amd64 machine, as root, with the dev profile.
#
#   targets.sh chroot    runs a static binary in an empty root
#   targets.sh windows | arm64 | macos | cargo    like chroot, each compiles every dependency again
#   targets.sh wine      runs the Windows binary
#
# Further arguments go to `release.py compile`, as in: targets.sh windows --check
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=packaging/tests/tools.sh
source packaging/tests/tools.sh

SOURCE=$PWD OUT=$PWD/target/platforms
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
export YUAN_HOME=$SCRATCH/home YUAN_KEYRING=file YUAN_NO_UPDATE_NOTIFIER=1
mkdir -p "$OUT"

install_zig() {
  if [[ ! -x $TOOLS/zig/bin/cargo-zigbuild ]]; then
    python3 -m venv "$TOOLS/zig"
    "$TOOLS/zig/bin/pip" install -q cargo-zigbuild ziglang
  fi
  export PATH=$PATH:$TOOLS/zig/bin CARGO_ZIGBUILD_PYTHON_PATH=$TOOLS/zig/bin/python
}

# lists_users COMMAND...: that yuan reads the demo, from outside the checkout.
lists_users() {
  (cd "$SCRATCH" && "$@" demo org users --page-size 3) | jq -e '.data | length == 3' >/dev/null
}

require_static() {
  local headers
  headers=$(readelf -hl "$1")
  [[ $headers =~ Type:\ +EXEC && ! $headers =~ INTERP|DYNAMIC ]] || { echo "$1 is not static and non-PIE" >&2; exit 1; }
}

# conda-forge has the other platforms' standard libraries. Only Windows needs RUSTC_BOOTSTRAP, but with it set for
# all, they share their compiled macros.
compile_with_conda() {
  install_zig
  conda rust-1.100 {rust,rust-src,rust-std-{aarch64-unknown-linux-gnu,{aarch64,x86_64}-apple-darwin}}=1.100
  PATH=$TOOLS/rust-1.100/bin:$PATH CARGO_TARGET_DIR=$OUT/build \
    CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=gcc CARGO_INCREMENTAL=0 RUSTC_BOOTSTRAP=1 \
    python3 -B packaging/release.py compile --profile dev --out "$OUT" "$@"
}

# With YUAN_BINARY, it is that binary that is tried.
prove_chroot() {
  if [[ -z ${YUAN_BINARY:-} ]]; then
    python3 -B packaging/release.py compile --profile dev --out "$OUT" --targets linux-amd64
  fi
  cp "${YUAN_BINARY:-$OUT/yuan-linux-amd64}" "$SCRATCH/yuan"
  require_static "$SCRATCH/yuan"
  lists_users env -i "$(command -v chroot)" "$SCRATCH" /yuan
}

prove_arm64() {
  debian gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user-static
  compile_with_conda --targets linux-arm64 "$@"
  require_static "$OUT/yuan-linux-arm64"
  YUAN_NO_DAEMON=1 lists_users qemu-aarch64-static "$OUT/yuan-linux-arm64"
}

# conda-forge has no standard library that zig can link for Windows, so it is built from source.
prove_windows() {
  YUAN_CARGO_FLAGS=-Zbuild-std compile_with_conda --targets windows-amd64 "$@"
}

# Runs what `windows` built. Debian 12's Wine lacks the one function that Rust takes random numbers from.
prove_wine() {
  debian wine64 wine
  install_zig
  cp "${YUAN_BINARY:-$OUT/yuan-windows-amd64.exe}" "$SCRATCH/yuan.exe"
  cat >"$SCRATCH/random.c" <<'C'
char SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) { return SystemFunction036(bytes, count); }
C
  "$TOOLS/zig/bin/python" -m ziglang cc -target x86_64-windows-gnu -shared -ladvapi32 \
    -o "$SCRATCH/bcryptprimitives.dll" "$SCRATCH/random.c"
  export WINEPREFIX=$TOOLS/wine WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml= LANG=C.UTF-8
  # Wine hands its own standard error to every process that it starts, so that must be no pipe.
  cat >"$SCRATCH/yuan" <<'SH'
#!/bin/sh
/usr/lib/wine/wine64 "$0.exe" "$@" 2>"$0.errors" || cat "$0.errors" >&2
SH
  chmod +x "$SCRATCH/yuan"
  /usr/lib/wine/wine64 wineboot </dev/null >/dev/null 2>&1
  env -u YUAN_KEYRING python3 -B packaging/tests/smoke.py "$SCRATCH/yuan"
}

# Linking needs Apple's SDK.
prove_macos() {
  compile_with_conda --check --targets darwin-arm64 "$@"
}

# It installs the last commit, not the working tree.
prove_cargo() {
  cargo install --debug --locked --git "file://$SOURCE" --rev "$(git rev-parse HEAD)" --root "$SCRATCH/root" yuan
  YUAN_NO_DAEMON=1 lists_users "$SCRATCH/root/bin/yuan"
  ("$SCRATCH/root/bin/yuan" upgrade 2>&1 || true) | jq -e '.error.command | startswith("cargo install")' >/dev/null
}

case ${1:-} in
  chroot | windows | wine | arm64 | macos | cargo) "prove_$1" "${@:2}" ;;
  *) echo 'usage: targets.sh chroot|windows|wine|arm64|macos|cargo' >&2; exit 2 ;;
esac
echo "$1: ok"
