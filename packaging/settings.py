"""A release's settings: compiled into its binaries, or in a file beside them, which client/src/installation.rs reads."""

import hashlib
import json
from pathlib import Path
from typing import NamedTuple, TypedDict

NAME = "yuan.settings"
FORMAT = 1


class Preset(TypedDict):
    """A company's service, as client/src/upkeep/preset.rs reads it."""

    name: str
    base_url: str
    options: dict[str, str | bool]
    files: dict[str, str]


class Settings(NamedTuple):
    version: str
    url: str
    public_key: str
    preset: Preset | None = None

    def build_variables(self) -> dict[str, str]:
        """The environment under which cargo compiles them in."""
        return {"YUAN_BUILD_VERSION": self.version, "YUAN_BUILD_UPDATE_URL": self.url, "YUAN_BUILD_UPDATE_KEY": self.public_key}

    def write(self, path: Path) -> None:
        header = {
            "format": FORMAT,
            # It tells a daemon of this release from one of any other, also with the same version.
            "id": hashlib.sha256(json.dumps(self).encode()).hexdigest()[:16],
            "version": self.version,
            "url": self.url,
            "public_key": self.public_key,
            "has_preset": self.preset is not None,
        }
        lines = [header, self.preset] if self.preset else [header]
        path.write_bytes("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode())
