"""npm packages: one for each platform, and one that depends on them all and runs whichever npm installed."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

import archive
import targets

NAME = re.compile(r"(@[a-z0-9][a-z0-9._-]*/)?[a-z0-9][a-z0-9._-]*")
NODE_VERSIONS = ">=26"
LAUNCHER = Path(__file__).resolve().parent / "templates" / "yuan.js"


def write(name: str, version: str, binaries: dict[str, Path], settings_file: Path | None, folder: Path) -> None:
    def pack(package: str, fields: Mapping[str, object], program: str, files: dict[str, Path]) -> None:
        """`files` go into the package's bin folder, and `program` is one of them."""
        about = {"name": package, "version": version, "description": "The yuan command line", "license": "MIT", **fields}
        contents = {"package/package.json": json.dumps(about, indent=2).encode()}
        contents |= {f"package/bin/{file}": path.read_bytes() for file, path in files.items()}
        tarball = folder / f"npm-{package.lstrip('@').replace('/', '-')}-{version}.tgz"
        archive.write(tarball, contents, executable=f"package/bin/{program}")

    beside = {settings_file.name: settings_file} if settings_file else {}
    platforms = {}
    for target, binary in binaries.items():
        system, cpu = target.replace("windows", "win32").replace("amd64", "x64").split("-")
        package = f"{name}-{system}-{cpu}"
        platforms[package] = version
        program = f"yuan{targets.suffix(target)}"
        # `yuan upgrade` tells the user to install `yuanPackage`.
        pack(package, {"os": [system], "cpu": [cpu], "yuanPackage": name}, program, {program: binary, **beside})
    fields = {"bin": {"yuan": "bin/yuan.js"}, "engines": {"node": NODE_VERSIONS}, "optionalDependencies": platforms}
    pack(name, fields, "yuan.js", {"yuan.js": LAUNCHER})
