"""manifest.json, its signature, and the order of versions."""

import json
import re
import tempfile
from pathlib import Path
from typing import NamedTuple, NotRequired, TypedDict

from programs import run

NAME = "manifest.json"
SIGNATURE = "manifest.json.minisig"
ED25519 = "RW"
NUMBER = r"(0|[1-9][0-9]*)"
LABEL = r"(?:0|[1-9][0-9]*|[0-9]*[A-Za-z-][0-9A-Za-z-]*)"
VERSION = re.compile(rf"v?{NUMBER}\.{NUMBER}\.{NUMBER}(?:-({LABEL}(?:\.{LABEL})*))?")


class File(TypedDict):
    url: str
    sha256: str


class Asset(File):
    os: str
    arch: str


class Bundle(TypedDict):
    """Binaries that need a settings file beside them."""

    settings: File
    assets: list[Asset]


class Entry(TypedDict):
    """One release.

    `assets` holds only binaries that work alone. yuan 0.1.0 installs one of them and nothing else, so it must not find
    a bundle's binaries there.
    """

    version: str
    assets: list[Asset]
    bundle: NotRequired[Bundle]


class Precedence(NamedTuple):
    """Sorts as SemVer does."""

    numbers: list[int]
    is_final: bool
    # Each is (is text, value), since a number sorts before any text.
    pre_release: list[tuple[bool, int | str]]


def entry(version: str, assets: list[Asset], settings: File | None) -> Entry:
    if settings:
        return {"version": f"v{version}", "assets": [], "bundle": {"settings": settings, "assets": assets}}
    return {"version": f"v{version}", "assets": assets}


def files(release: Entry) -> list[File]:
    if bundle := release.get("bundle"):
        return [bundle["settings"], *bundle["assets"]]
    return [*release["assets"]]


def precedence(version: str) -> Precedence:
    if not (parts := VERSION.fullmatch(version)):
        raise SystemExit(f"{version} is not a version such as 1.2.0 or 1.2.0-rc.1")
    *numbers, pre_release = parts.groups()
    labels = [(False, int(label)) if label.isdigit() else (True, label) for label in (pre_release or "").split(".")]
    return Precedence([int(number) for number in numbers], pre_release is None, labels)


def public_key(secret_key: Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        run("minisign", "-R", "-s", secret_key, "-p", f"{folder}/key.pub")
        key = Path(folder, "key.pub").read_text().split()[-1]
    if not key.startswith(ED25519):
        raise SystemExit(f"{secret_key} is not an Ed25519 key, and yuan verifies no other kind")
    return key


def write(folder: Path, releases: list[Entry], secret_key: Path) -> str:
    """Returns the latest version, which is a pre-release only while there is no other."""
    releases = sorted(releases, key=lambda release: precedence(release["version"]), reverse=True)
    latest = next((release for release in releases if "-" not in release["version"]), releases[0])["version"]
    (folder / NAME).write_bytes(json.dumps({"latest": latest, "versions": releases}, indent=1).encode() + b"\n")
    run("minisign", "-S", "-s", secret_key, "-m", folder / NAME, "-t", f"yuan {latest}")
    return latest


def read_release(folder: Path, key: str) -> Entry:
    """The one release of a dist folder, whose signature must hold."""
    run("minisign", "-V", "-q", "-P", key, "-m", folder / NAME)
    release: Entry = json.loads((folder / NAME).read_bytes())["versions"][0]
    return release
