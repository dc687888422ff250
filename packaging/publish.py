"""Publishing a dist folder.

Each release goes whole into a folder named for its version, and never changes. The manifest at the top is made from
those folders' own signed manifests and is written last, so a publication that was cut can simply be run again.
"""

import os
import re
import shutil
import tempfile
from pathlib import Path

import dist
import manifest
from programs import run

RCLONE_NO_FOLDER = 3


class Folder:
    def __init__(self, root: str):
        self.root = Path(root)

    def get_manifests(self, into: Path) -> None:
        for path in self.root.glob(f"v*/{manifest.NAME}*"):
            (into / path.parent.name).mkdir(exist_ok=True)
            shutil.copy(path, into / path.parent.name)

    def put(self, file: Path, name: str) -> None:
        target = self.root / name
        target.parent.mkdir(parents=True, exist_ok=True)
        os.replace(shutil.copy(file, target.with_name(f".{target.name}.part")), target)


class Remote:
    def __init__(self, root: str):
        self.root = root.rstrip("/")

    def get_manifests(self, into: Path) -> None:
        only = ["--include", f"/v*/{manifest.NAME}*", "--retries", "1"]
        run("rclone", "copy", self.root, into, *only, allowed=(0, RCLONE_NO_FOLDER))

    def put(self, file: Path, name: str) -> None:
        # A CDN must not pair one manifest with another's signature.
        caching = [] if "/" in name else ["--header-upload", "Cache-Control: no-cache"]
        run("rclone", "copyto", "--ignore-times", *caching, file, f"{self.root}/{name}")


def require_unchanged(folder: Path, release: manifest.Entry) -> None:
    listed = {name: digest for digest, name in map(str.split, (folder / dist.SUMS).read_text().splitlines())}
    signed = {file["url"].rsplit("/", 1)[1]: file["sha256"] for file in manifest.files(release)}
    for name, digest in {**listed, **signed}.items():
        if dist.sha256(folder / name) != digest:
            raise SystemExit(f"{folder / name} has changed since it was signed")


def publish(folder: Path, to: str, secret_key: Path) -> None:
    # One letter before the colon is a Windows drive.
    store = Remote(to) if re.match(r"[^/\\]{2,}:", to) else Folder(to)
    key = manifest.public_key(secret_key)
    release = manifest.read_release(folder, key)
    version = release["version"]
    require_unchanged(folder, release)
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        store.get_manifests(top)
        earlier = [manifest.read_release(path.parent, key) for path in top.glob(f"v*/{manifest.NAME}")]
        releases = {other["version"]: other for other in earlier}
        if version not in releases:
            releases[version] = release
            # The manifest goes last, since it marks the folder as whole.
            for file in sorted(folder.iterdir(), key=lambda file: file.name == manifest.NAME):
                store.put(file, f"{version}/{file.name}")
        elif releases[version] != release:
            raise SystemExit(f"{version} is already published with other contents; give this release a new version")
        latest = manifest.write(top, list(releases.values()), secret_key)
        if latest == version:
            for name in dist.INSTALLERS:
                store.put(folder / name, name)
        for name in manifest.SIGNATURE, manifest.NAME:
            store.put(top / name, name)
    print(f"{to}: {version} is published; the latest is {latest}")
