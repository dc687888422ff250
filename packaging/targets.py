"""The six platforms, and how each is compiled."""

import json
import os
import platform
import shutil
import tomllib
from pathlib import Path

from programs import run

SOURCE = Path(__file__).resolve().parent.parent
ALL = [f"{system}-{arch}" for system in ("darwin", "linux", "windows") for arch in ("amd64", "arm64")]
CPUS = {"amd64": "x86_64", "arm64": "aarch64"}
FLAGS = {
    "darwin": [],
    "linux": [
        "-Ctarget-feature=+crt-static",
        # Not position-independent, so that no time goes on relocations at each start.
        "-Crelocation-model=static",
        # By default the getrandom crate looks the call up with dlsym, which finds nothing in a static binary. It then
        # needs /dev/random, which a chroot or a sandbox may lack.
        '--cfg=getrandom_backend="linux_getrandom"',
    ],
    "windows": ["-Ctarget-feature=+crt-static"],
}


def host() -> str:
    arch = "arm64" if platform.machine().lower() in ("arm64", "aarch64") else "amd64"
    return f"{platform.system().lower()}-{arch}"


def suffix(target: str) -> str:
    return ".exe" if target.startswith("windows") else ""


def file_name(target: str) -> str:
    return f"yuan-{target}{suffix(target)}"


def source_version() -> str:
    manifest = SOURCE / "Cargo.toml"
    return str(tomllib.loads(manifest.read_text("utf-8"))["workspace"]["package"]["version"])


def rust_target(target: str) -> str:
    system, arch = target.split("-")
    if system == "windows":
        return f"{CPUS[arch]}-pc-windows-{'msvc' if host().startswith('windows') else 'gnullvm'}"
    return f"{CPUS[arch]}-{'apple-darwin' if system == 'darwin' else 'unknown-linux-gnu'}"


def cargo_command(system: str, *, check: bool) -> list[str]:
    # zig links for other systems. It cannot link glibc statically, so Linux takes gcc.
    if system == "linux" or host().startswith(system):
        return ["cargo", "check" if check else "build"]
    return ["cargo-zigbuild", "check" if check else "zigbuild"]


def build(target: str, profile: str, out: Path, *, check: bool = False, variables: dict[str, str] | None = None) -> None:
    system, arch = target.split("-")
    triple = rust_target(target)
    environment = {**os.environ, **(variables or {})}
    environment["RUSTFLAGS"] = " ".join([environment.get("RUSTFLAGS", ""), *FLAGS[system]]).strip()
    if system == "linux" and target != host():
        linker = f"CARGO_TARGET_{triple.upper().replace('-', '_')}_LINKER"
        environment.setdefault(linker, f"{CPUS[arch]}-linux-gnu-gcc")
    flags = ["--locked", "--target", triple, "--profile", profile, *os.environ.get("YUAN_CARGO_FLAGS", "").split()]
    run(*cargo_command(system, check=check), *flags, cwd=SOURCE, env=environment)
    if check:
        return
    metadata = json.loads(run("cargo", "metadata", "--no-deps", "--format-version=1", cwd=SOURCE))
    folder = Path(metadata["target_directory"], triple, "debug" if profile == "dev" else profile)
    out.mkdir(parents=True, exist_ok=True)
    shutil.copy(folder / f"yuan{suffix(target)}", out / file_name(target))
