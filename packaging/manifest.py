"""manifest.json, its signature, and the order of versions."""

import json
import re
import tempfile
from pathlib import Path

from programs import run

NAME = "manifest.json"
SIGNATURE = "manifest.json.minisig"
ED25519 = "RW"
NUMBER = r"(0|[1-9][0-9]*)"
LABEL = r"(?:0|[1-9][0-9]*|[0-9]*[A-Za-z-][0-9A-Za-z-]*)"
VERSION = re.compile(rf"v?{NUMBER}\.{NUMBER}\.{NUMBER}(?:-({LABEL}(?:\.{LABEL})*))?")


def precedence(version: str) -> tuple:
    """Sorts as SemVer does."""
    *numbers, pre_release = VERSION.fullmatch(version).groups()
    labels = [(0, int(label)) if label.isdigit() else (1, label) for label in (pre_release or "").split(".")]
    return [int(number) for number in numbers], pre_release is None, labels


def public_key(secret_key: Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        run("minisign", "-R", "-s", secret_key, "-p", f"{folder}/key.pub")
        key = Path(folder, "key.pub").read_text().split()[-1]
    if not key.startswith(ED25519):
        raise SystemExit(f"{secret_key} is not an Ed25519 key, and yuan verifies no other kind")
    return key


def write(folder: Path, releases: list[dict], secret_key: Path) -> str:
    """Returns the latest version, which is a pre-release only while there is no other."""
    releases = sorted(releases, key=lambda release: precedence(release["version"]), reverse=True)
    latest = next((release for release in releases if "-" not in release["version"]), releases[0])["version"]
    (folder / NAME).write_bytes(json.dumps({"latest": latest, "versions": releases}, indent=1).encode() + b"\n")
    run("minisign", "-S", "-s", secret_key, "-m", folder / NAME, "-t", f"yuan {latest}")
    return latest


def read_release(folder: Path, key: str) -> dict:
    """The one release of a dist folder, whose signature must hold."""
    run("minisign", "-V", "-q", "-P", key, "-m", folder / NAME)
    return json.loads((folder / NAME).read_bytes())["versions"][0]
