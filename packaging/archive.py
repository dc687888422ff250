"""Tarballs that are the same bytes whenever their contents are."""

import gzip
import io
import tarfile
from pathlib import Path


def write(path: Path, files: dict[str, bytes], executable: str | None = None) -> None:
    with gzip.GzipFile(path, "wb", compresslevel=6, mtime=0) as packed, tarfile.open(fileobj=packed, mode="w") as tar:
        for name, contents in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(contents)
            entry.mode = 0o755 if name == executable else 0o644
            tar.addfile(entry, io.BytesIO(contents))
