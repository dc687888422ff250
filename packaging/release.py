#!/usr/bin/env python3
"""Builds and publishes releases of yuan. See docs/releasing.md."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import company
import dist
import targets
from publish import publish


def compile_only(given: argparse.Namespace) -> None:
    for target in given.targets:
        targets.build(target, given.profile, given.out, check=given.check)


def build(given: argparse.Namespace) -> None:
    release = dist.Release.of(given.version or targets.source_version(), given.url, given.key, given.npm_name, given.code_sign)
    if given.binaries:
        dist.assemble(release, given.binaries, given.out)
        return
    with tempfile.TemporaryDirectory() as compiled:
        for target in given.targets:
            targets.build(target, given.profile, Path(compiled), variables=release.settings.build_variables())
        dist.assemble(release, Path(compiled), given.out, settings_compiled_in=True)


def for_company(given: argparse.Namespace) -> None:
    dist.assemble(company.read(given.file), given.binaries, given.out, check=None if given.unchecked else company.check)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, about: str, run: Callable[[argparse.Namespace], None]) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=about, description=about)
        added.set_defaults(run=run)
        return added

    building = command("build", "compile, and make a signed dist folder", build)
    building.add_argument("--url", required=True, help="the address that it will be published at")
    building.add_argument("--version", help="default: that of Cargo.toml")
    building.add_argument("--binaries", type=Path, metavar="DIR", help="package these, with a settings file")
    building.add_argument("--npm-name", metavar="NAME", help="also make npm packages, under this name")
    building.add_argument("--code-sign", metavar="PROGRAM", help="run on each finished binary, before it is hashed")

    compiling = command("compile", "only compile, with no release address", compile_only)
    compiling.add_argument("--check", action="store_true", help="only type-check")

    own = command("company", "make a company's signed dist folder from prebuilt binaries", for_company)
    own.add_argument("file", type=Path, help="the company file")
    own.add_argument("--binaries", type=Path, metavar="DIR", required=True)
    own.add_argument("--unchecked", action="store_true", help="do not try to set the service up")

    sending = command("publish", "publish a dist folder", lambda given: publish(given.dist, given.to, given.key))
    sending.add_argument("to", help="a folder, or an rclone REMOTE:BUCKET/PATH")
    sending.add_argument("--dist", type=Path, default=Path("dist"), metavar="DIR")

    for each in building, compiling:
        each.add_argument("--targets", nargs="+", choices=targets.ALL, default=targets.ALL)
        each.add_argument("--profile", default="dist", help="the cargo profile (default: dist)")
    for each in building, compiling, own:
        each.add_argument("--out", type=Path, default=Path("dist"), metavar="DIR")
    for each in building, sending:
        each.add_argument("--key", type=Path, required=True, help="the minisign secret key")

    given = parser.parse_args()
    try:
        given.run(given)
    except OSError as cause:
        raise SystemExit(cause) from None


if __name__ == "__main__":
    main()
