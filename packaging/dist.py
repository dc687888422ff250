"""From binaries to a signed dist folder."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import manifest
import manual
import npm
import stamp
import targets
from programs import run

TEMPLATES = Path(__file__).resolve().parent / "templates"
INSTALLERS = ["install.sh", "install.ps1", "install.md"]
SUMS = "SHA256SUMS"
# An address goes into sh, PowerShell and Ruby, and these characters are plain text in all three.
ADDRESS = re.compile(r"https?://[A-Za-z0-9._~:/%+-]+")


class Release(NamedTuple):
    settings: stamp.Settings
    secret_key: Path
    npm_name: str | None
    code_sign: str | None

    @classmethod
    def of(
        cls, version: str, url: str, key: Path, npm_name: str | None, code_sign: str | None, preset: dict[str, Any] | None = None
    ) -> "Release":
        manifest.precedence(version)
        if not ADDRESS.fullmatch(url):
            raise SystemExit(f"{url} is not a plain http or https address; percent-encode any unusual character")
        if npm_name and not npm.NAME.fullmatch(npm_name):
            raise SystemExit(f"{npm_name} is not an npm package name")
        settings = stamp.Settings(version.removeprefix("v"), url.rstrip("/"), manifest.public_key(key), preset)
        return cls(settings, key, npm_name, code_sign)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def assemble(release: Release, binaries: Path, out: Path, check: Callable[[Release, Path | None], None] | None = None) -> None:
    """`out` is replaced only once the new one is whole. `check` gets the release and this machine's binary."""
    if out.exists() and not (out / SUMS).exists() and any(not path.name.startswith("yuan-") for path in out.iterdir()):
        raise SystemExit(f"{out} holds something other than a release, so it is not replaced")
    present = [target for target in targets.ALL if (binaries / targets.file_name(target)).exists()]
    if not present:
        raise SystemExit(f"{binaries} holds no binary named like yuan-linux-amd64")
    out.absolute().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.absolute().parent) as scratch:
        folder = Path(scratch, "dist")
        folder.mkdir()
        made = {target: folder / targets.file_name(target) for target in present}
        for binary in made.values():
            stamp.stamp(binaries / binary.name, binary, release.settings)
            if release.code_sign:
                run(release.code_sign, binary)
        own = made.get(targets.host())
        if check:
            check(release, own)
        if own:
            manual.write(own, release.settings.version, folder / manual.ARCHIVE)
        else:
            print("No man pages: none of the binaries runs on this machine.")
        if release.npm_name:
            npm.write(release.npm_name, release.settings.version, made, folder)
        describe(release, made, folder)
        shutil.rmtree(out, ignore_errors=True)
        folder.rename(out)
    print(f"{out}: yuan {release.settings.version} for {', '.join(present)}")


def describe(release: Release, made: dict[str, Path], folder: Path) -> None:
    """Writes everything that names the binaries by address and hash."""
    version, url, key, _ = release.settings

    def located(path: Path) -> dict[str, str]:
        return {"url": f"{url}/v{version}/{path.name}", "sha256": sha256(path)}

    assets = [dict(zip(("os", "arch"), target.split("-"), strict=True), **located(path)) for target, path in made.items()]
    pages = folder / manual.ARCHIVE
    values = {
        "VERSION": version,
        "URL": url,
        "KEY": key,
        "CHECKSUMS": " ".join("{os}-{arch}={sha256}".format(**asset) for asset in assets),
        "BREW_SOURCES": brew_sources(assets, located(pages) if pages.exists() else None),
    }
    for name in [*INSTALLERS, "yuan.rb"]:
        text = re.sub(r"@([A-Z_]+)@", lambda found: values[found[1]], (TEMPLATES / name).read_text("utf-8"))
        (folder / name).write_bytes(text.encode())
    (folder / SUMS).write_bytes("".join(f"{sha256(path)}  {path.name}\n" for path in sorted(folder.iterdir())).encode())
    manifest.write(folder, [{"version": f"v{version}", "assets": assets}], release.secret_key)


def brew_sources(assets: list[dict[str, str]], pages: dict[str, str] | None) -> str:
    def block(name: str, lines: list[str]) -> list[str]:
        return [f"{name} do", *(f"  {line}" for line in lines), "end"] if lines else []

    def source(file: dict[str, str]) -> list[str]:
        return [f'url "{file["url"]}"', f'sha256 "{file["sha256"]}"']

    lines = []
    for system, on_system in ("darwin", "on_macos"), ("linux", "on_linux"):
        own = [asset for asset in assets if asset["os"] == system]
        cpus = [block("on_arm" if asset["arch"] == "arm64" else "on_intel", source(asset)) for asset in own]
        lines += block(on_system, sum(cpus, []))
    lines += block('resource "man"', source(pages) if pages else [])
    return "\n  ".join(lines)
