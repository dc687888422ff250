"""Writes a release's settings into a finished binary. src/stamp.rs reads them."""

import gzip
import hashlib
import json
import struct
from pathlib import Path
from typing import Any, NamedTuple

MARKER = b"\0yuan settings block, format 1\0"
BLOCK_BYTES = 256 << 10

MACH_O = b"\xcf\xfa\xed\xfe"
LC_CODE_SIGNATURE = 0x1D
CODE_DIRECTORY = 0xFADE0C02
AD_HOC = 0x2
HASHES = {1: hashlib.sha1, 2: hashlib.sha256}


class Settings(NamedTuple):
    version: str
    url: str
    public_key: str
    # A company's service, as client/src/preset.rs reads it.
    preset: dict[str, Any] | None = None


def stamp(source: Path, target: Path, settings: Settings) -> None:
    """Copies `source` to `target` with `settings` in place of any that it had."""
    binary = bytearray(source.read_bytes())
    if binary.count(MARKER) != 1:
        raise SystemExit(f"{source} is not a yuan binary with one settings block")
    preset = gzip.compress(json.dumps(settings.preset).encode(), mtime=0) if settings.preset else b""
    # The id tells a daemon of this release from one of any other, also with the same version.
    build_id = hashlib.sha256(binary)
    build_id.update(repr(settings).encode())
    fields = [settings.version, build_id.hexdigest()[:16], settings.url, settings.public_key]
    block = MARKER + b"".join(field.encode() + b"\0" for field in fields) + preset
    if len(block) > BLOCK_BYTES:
        raise SystemExit(f"the description and overlay pack to over {BLOCK_BYTES >> 10} KiB; give the description's URL")
    start = binary.index(MARKER)
    binary[start : start + BLOCK_BYTES] = block.ljust(BLOCK_BYTES, b"\0")
    if binary.startswith(MACH_O):
        for directory in code_directories(binary):
            hash_pages(binary, directory, source)
    target.write_bytes(binary)
    target.chmod(0o755)


def code_directories(binary: bytearray) -> list[int]:
    """Where a Mach-O file lists the hashes of its pages. Apple silicon runs nothing whose pages differ from them."""
    command, found = 32, []
    for _ in range(struct.unpack_from("<I", binary, 16)[0]):
        kind, size, signature = struct.unpack_from("<III", binary, command)
        if kind == LC_CODE_SIGNATURE:
            for index in range(struct.unpack_from(">I", binary, signature + 8)[0]):
                found.append(signature + struct.unpack_from(">I", binary, signature + 16 + 8 * index)[0])
        command += size
    return [blob for blob in found if struct.unpack_from(">I", binary, blob)[0] == CODE_DIRECTORY]


def hash_pages(binary: bytearray, directory: int, source: Path) -> None:
    """The linker's signature is nothing but these hashes, so it can be renewed on any system."""
    flags, hashes, pages, limit, size, kind, shift = struct.unpack_from(">12xII8xIIBBxB", binary, directory)
    if not flags & AD_HOC:
        raise SystemExit(f"{source} is signed with a certificate; start from a binary that is not")
    for page in range(pages):
        contents = binary[page << shift : min((page + 1) << shift, limit)]
        slot = directory + hashes + page * size
        binary[slot : slot + size] = HASHES[kind](contents).digest()[:size]
