"""From binaries to a signed dist folder."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import manifest
import manual
import npm
import settings
import targets
from programs import run
from settings import Preset, Settings

TEMPLATES = Path(__file__).resolve().parent / "templates"
INSTALLERS = ["install.sh", "install.ps1", "install.md"]
SUMS = "SHA256SUMS"
# An address goes into sh, PowerShell and Ruby, and these characters are plain text in all three.
ADDRESS = re.compile(r"https?://[A-Za-z0-9._~:/%+-]+")


class Release(NamedTuple):
    settings: Settings
    secret_key: Path
    npm_name: str | None
    code_sign: str | None

    @classmethod
    def of(
        cls, version: str, url: str, key: Path, npm_name: str | None, code_sign: str | None, preset: Preset | None = None
    ) -> "Release":
        manifest.precedence(version)
        if not ADDRESS.fullmatch(url):
            raise SystemExit(f"{url} is not a plain http or https address; percent-encode any unusual character")
        if npm_name and not npm.NAME.fullmatch(npm_name):
            raise SystemExit(f"{npm_name} is not an npm package name")
        given = Settings(version.removeprefix("v"), url.rstrip("/"), manifest.public_key(key), preset)
        return cls(given, key, npm_name, code_sign)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def assemble(
    release: Release,
    binaries: Path,
    out: Path,
    *,
    settings_compiled_in: bool = False,
    check: Callable[[Release, Path | None], None] | None = None,
) -> None:
    """`out` is replaced only once the new one is whole. `check` gets the release and this machine's binary, installed."""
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
            shutil.copyfile(binaries / binary.name, binary)
            binary.chmod(0o755)
            if release.code_sign:
                run(release.code_sign, binary)
        settings_file = None
        if not settings_compiled_in:
            settings_file = folder / settings.NAME
            release.settings.write(settings_file)
        host_program = None
        if targets.host() in made:
            host_program = install(made[targets.host()], settings_file, release.settings.version, Path(scratch))
        if check:
            check(release, host_program)
        if host_program:
            manual.write(host_program, release.settings.version, folder / manual.ARCHIVE)
        else:
            print("No man pages: none of the binaries runs on this machine.")
        if release.npm_name:
            npm.write(release.npm_name, release.settings.version, made, settings_file, folder)
        describe(release, made, settings_file, folder)
        shutil.rmtree(out, ignore_errors=True)
        folder.rename(out)
    print(f"{out}: yuan {release.settings.version} for {', '.join(present)}")


def install(binary: Path, settings_file: Path | None, version: str, folder: Path) -> Path:
    """Lays this machine's binary out as an installer does, and tries it."""
    program = folder / f"yuan{targets.suffix(targets.host())}"
    shutil.copy(binary, program)
    if settings_file:
        shutil.copy(settings_file, folder)
    if run(program, "--version") != f"yuan {version}\n":
        raise SystemExit(f"{binary.name} did not take its settings")
    return program


def describe(release: Release, made: dict[str, Path], settings_file: Path | None, folder: Path) -> None:
    """Writes everything that names the release's files by address and hash."""
    version, url = release.settings.version, release.settings.url

    def located(path: Path) -> manifest.File:
        return {"url": f"{url}/v{version}/{path.name}", "sha256": sha256(path)}

    def asset(target: str, path: Path) -> manifest.Asset:
        system, arch = target.split("-")
        return {"os": system, "arch": arch, **located(path)}

    assets = [asset(target, path) for target, path in made.items()]
    resources = {"settings": located(settings_file)} if settings_file else {}
    if (folder / manual.ARCHIVE).exists():
        resources["man"] = located(folder / manual.ARCHIVE)
    values = {
        "VERSION": version,
        "URL": url,
        "KEY": release.settings.public_key,
        "CHECKSUMS": " ".join("{os}-{arch}={sha256}".format(**asset) for asset in assets),
        "SETTINGS_CHECKSUM": sha256(settings_file) if settings_file else "",
        "BREW_SOURCES": brew_sources(assets, resources),
    }
    for name in [*INSTALLERS, "yuan.rb"]:
        text = re.sub(r"@([A-Z_]+)@", lambda found: values[found[1]], (TEMPLATES / name).read_text("utf-8"))
        (folder / name).write_bytes(text.encode())
    (folder / SUMS).write_bytes("".join(f"{sha256(path)}  {path.name}\n" for path in sorted(folder.iterdir())).encode())
    manifest.write(folder, [manifest.entry(version, assets, resources.get("settings"))], release.secret_key)


def brew_sources(assets: list[manifest.Asset], resources: dict[str, manifest.File]) -> str:
    def block(name: str, lines: list[str]) -> list[str]:
        return [f"{name} do", *(f"  {line}" for line in lines), "end"] if lines else []

    def source(file: manifest.File) -> list[str]:
        return [f'url "{file["url"]}"', f'sha256 "{file["sha256"]}"']

    lines = []
    for system, on_system in ("darwin", "on_macos"), ("linux", "on_linux"):
        by_cpu = []
        for asset in assets:
            if asset["os"] == system:
                by_cpu += block("on_arm" if asset["arch"] == "arm64" else "on_intel", source(asset))
        lines += block(on_system, by_cpu)
    for name, file in resources.items():
        lines += block(f'resource "{name}"', source(file))
    return "\n  ".join(lines)
