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


def compile_only(arguments: argparse.Namespace) -> None:
    for target in arguments.targets:
        targets.build(target, arguments.profile, arguments.out, check=arguments.check)


def build(arguments: argparse.Namespace) -> None:
    version = arguments.version or targets.source_version()
    release = dist.Release.of(version, arguments.url, arguments.key, arguments.npm_name, arguments.code_sign)
    if arguments.binaries:
        dist.assemble(release, arguments.binaries, arguments.out)
        return
    with tempfile.TemporaryDirectory() as compiled:
        for target in arguments.targets:
            targets.build(target, arguments.profile, Path(compiled), variables=release.settings.build_variables())
        dist.assemble(release, Path(compiled), arguments.out, settings_compiled_in=True)


def for_company(arguments: argparse.Namespace) -> None:
    check = None if arguments.unchecked else company.check
    dist.assemble(company.read(arguments.file), arguments.binaries, arguments.out, check=check)


def publish_dist(arguments: argparse.Namespace) -> None:
    publish(arguments.dist, arguments.to, arguments.key)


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

    for_a_company = command("company", "make a company's signed dist folder from prebuilt binaries", for_company)
    for_a_company.add_argument("file", type=Path, help="the company file")
    for_a_company.add_argument("--binaries", type=Path, metavar="DIR", required=True)
    for_a_company.add_argument("--unchecked", action="store_true", help="do not try to set the service up")

    publishing = command("publish", "publish a dist folder", publish_dist)
    publishing.add_argument("to", help="a folder, or an rclone REMOTE:BUCKET/PATH")
    publishing.add_argument("--dist", type=Path, default=Path("dist"), metavar="DIR")

    for each in building, compiling:
        each.add_argument("--targets", nargs="+", choices=targets.ALL, default=targets.ALL)
        each.add_argument("--profile", default="dist", help="the cargo profile (default: dist)")
    for each in building, compiling, for_a_company:
        each.add_argument("--out", type=Path, default=Path("dist"), metavar="DIR")
    for each in building, publishing:
        each.add_argument("--key", type=Path, required=True, help="the minisign secret key")

    arguments = parser.parse_args()
    try:
        arguments.run(arguments)
    except OSError as cause:
        raise SystemExit(cause) from None


if __name__ == "__main__":
    main()
