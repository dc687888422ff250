"""A company file: the release settings and the service of a company's own build."""

import json
import os
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from dist import Release
from programs import run
from settings import Preset

# By table, with whether each is required.
FIELDS = {
    "release": {"version": True, "url": True, "key": True, "npm-name": False, "code-sign": False},
    "service": {"name": True, "base-url": True, "from": False, "spec": False, "overlay": False, "insecure-http": False},
    "login": {"issuer": False, "client-id": False, "token-prefix": False},
}


def read_tables(path: Path) -> dict[str, dict[str, Any]]:
    """Every table of FIELDS, checked against it."""
    try:
        found = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as cause:
        raise SystemExit(f"{path}: {cause}") from None
    for table, values in found.items():
        if table not in FIELDS or not isinstance(values, dict):
            raise SystemExit(f"{path}: {table} is not one of the tables {', '.join(FIELDS)}")
        for name, value in values.items():
            if name not in FIELDS[table]:
                raise SystemExit(f"{path}: [{table}] has no {name}; it takes {', '.join(FIELDS[table])}")
            kind, expected = (bool, "true or false") if name == "insecure-http" else (str, "text in quotes")
            if not isinstance(value, kind):
                raise SystemExit(f"{path}: {table}.{name} must be {expected}")
    for table, fields in FIELDS.items():
        for name, required in fields.items():
            if required and name not in found.get(table, {}):
                raise SystemExit(f"{path}: [{table}] needs {name}")
    return {table: found.get(table, {}) for table in FIELDS}


def read(path: Path) -> Release:
    """Paths in the file are relative to it."""
    tables = read_tables(path)
    release, service, login = tables["release"], tables["service"], tables["login"]
    preset: Preset = {"name": service.pop("name"), "base_url": service.pop("base-url"), "options": {}, "files": {}}
    for name, value in {**service, **login}.items():
        if name in ("spec", "overlay") and not value.startswith(("http://", "https://")):
            preset["files"][name] = (path.parent / value).read_text("utf-8-sig")
        elif value:
            preset["options"][name] = value
    key = path.parent / Path(release["key"]).expanduser()
    return Release.of(release["version"], release["url"], key, release.get("npm-name"), release.get("code-sign"), preset)


def check(release: Release, binary: Path | None) -> None:
    """Does what the first command on a user's machine will do."""
    if not binary:
        raise SystemExit("none of the binaries runs on this machine, so the service cannot be tried; add --unchecked")
    preset = release.settings.preset
    assert preset
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "YUAN_HOME": home, "YUAN_NO_DAEMON": "1", "YUAN_KEYRING": "file"}
        service = json.loads(run(binary, "service", "get", preset["name"], env=environment))["data"]
    print(f"{service['name']}: {service['commands']} commands at {service['base_url']}")
