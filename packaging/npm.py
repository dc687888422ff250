"""npm packages: one for each platform, and one that depends on them all and runs whichever npm installed."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

import archive
import targets

NAME = re.compile(r"(@[a-z0-9][a-z0-9._-]*/)?[a-z0-9][a-z0-9._-]*")
LAUNCHER = Path(__file__).resolve().parent / "templates" / "yuan.js"


def write(name: str, version: str, binaries: dict[str, Path], folder: Path) -> None:
    def pack(package: str, fields: Mapping[str, object], file: str, contents: bytes) -> None:
        about = {"name": package, "version": version, "description": "The yuan command line", "license": "MIT", **fields}
        files = {"package/package.json": json.dumps(about, indent=2).encode(), f"package/{file}": contents}
        archive.write(folder / f"npm-{package.lstrip('@').replace('/', '-')}-{version}.tgz", files)

    platforms = {}
    for target, binary in binaries.items():
        system, cpu = target.replace("windows", "win32").replace("amd64", "x64").split("-")
        package = f"{name}-{system}-{cpu}"
        platforms[package] = version
        # `yuan upgrade` names this package's parent.
        fields = {"os": [system], "cpu": [cpu], "yuanPackage": name}
        pack(package, fields, f"bin/yuan{targets.suffix(target)}", binary.read_bytes())
    pack(name, {"bin": {"yuan": "bin/yuan.js"}, "optionalDependencies": platforms}, "bin/yuan.js", LAUNCHER.read_bytes())
