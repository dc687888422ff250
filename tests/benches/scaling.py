#!/usr/bin/env python3
"""Measure yuan's CPU time and peak memory on each kind of input, at one size and at ten times that size."""

import argparse
import json
import os
import resource
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache, partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from features import Yuan
from rig import isolate_network

RUNS = 3
FORMS = ["json", "jsonl", "csv", "table", "toon", "id-only", "xlsx"]
FILTERS = [".data[].id", ".data | group_by(.type) | map(length)", "reduce .data[] as $row (0; . + $row.id)"]

# Makes an input of the given size, and returns the command line that takes it.
Prepare = Callable[[int], str]


@dataclass(frozen=True)
class Case:
    name: str
    size: int
    prepare: Prepare


def record(number: int, columns: int = 0) -> dict[str, Any]:
    fields = {"id": number, "name": f"item-{number}", "type": f"type-{number % 3}", "note": f"Record {number}. " * 8}
    return fields | {f"field_{column}": column for column in range(columns)}


@lru_cache(maxsize=2)
def page(query: str) -> bytes:
    """`pages` pages of `rows` rows, with `columns` further fields, that are reached by `page` or by `cursor`."""
    asked = {"pages": 1, "rows": 100, "columns": 0} | {name: int(value) for name, value in parse_qsl(query)}
    number, rows = asked.get("page", asked.get("cursor", 1)), asked["rows"]
    items = [record((number - 1) * rows + row, asked["columns"]) for row in range(rows * (number <= asked["pages"]))]
    if "chained" in asked:
        return json.dumps({"items": items, "next_cursor": str(number + 1) if number < asked["pages"] else None}).encode()
    return json.dumps({"items": items, "total": asked["pages"] * rows}).encode()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self, body: bytes) -> None:
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self) -> None:
        self.answer(page(urlsplit(self.path).query))

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.answer(b'{"id": 1}')


class SizedServer(ThreadingHTTPServer):
    request_queue_size = 64


def description(url: str, nouns: int, fields: int = 20) -> dict[str, Any]:
    """`items` and `events`, and further nouns that each have two operations and a schema of `fields` fields."""

    def listing(position: str) -> dict[str, Any]:
        return {"parameters": [{"name": position, "in": "query", "schema": {"type": "string"}}]}

    paths, schemas = {"/events": {"get": listing("cursor")}}, {}
    for noun in ["items", *(f"group{number}-widgets" for number in range(nouns))]:
        names = [name for name in record(0, fields) if name != "id"]
        properties = {name: {"type": "string", "description": f"The {name} of {noun}."} for name in names}
        schemas[noun] = {"type": "object", "properties": properties}
        body = {"content": {"application/json": {"schema": {"$ref": f"#/components/schemas/{noun}"}}}}
        paths[f"/{noun}"] = {"get": listing("page"), "post": {"summary": f"Create {noun}", "requestBody": body}}
    about = {"openapi": "3.0.3", "info": {"title": "scaling", "version": "1"}, "servers": [{"url": url}]}
    return about | {"paths": paths, "components": {"schemas": schemas}}


def stored(name: str, value: object) -> str:
    # A comment makes JSON text into a document that only a YAML reader takes.
    Path(name).write_text(("# YAML\n" if name.endswith("yaml") else "") + json.dumps(value, indent=1))
    return name


def cases(yuan: Yuan, url: str) -> Iterator[Case]:
    def add(file: str, nouns: int, fields: int = 20) -> str:
        return f"service add NEW --spec {stored(file, description(url, nouns, fields))}"

    def rows(flags: str, count: int) -> str:
        return f"s items list --param rows={count} {flags}"

    def batch(form: str, flags: str, count: int) -> str:
        yuan.data(rows(f"--fields name,type,note --out rows.{form} --yes", count))
        return f"s items create --batch rows.{form} {flags}"

    def body(value: object) -> str:
        return f"s items create --file {stored('body.json', value)} --repeat --yes"

    every = "--page-all --page-limit 0"
    yield Case("description: nouns, JSON", 1000, partial(add, "spec.json"))
    yield Case("description: nouns, YAML", 300, partial(add, "spec.yaml"))
    yield Case("description: fields of a schema", 2000, partial(add, "spec.json", 0))
    yield Case("reply: rows", 50_000, partial(rows, ""))
    yield Case("reply: columns, as csv", 500, lambda count: rows(f"--param columns={count} --output csv", 100))
    yield Case("pages: numbered", 300, lambda count: f"s items list --param pages={count} {every}")
    yield Case("pages: by cursor", 300, lambda count: f"s events list --param chained=1 --param pages={count} {every}")
    for form in ("csv", "jsonl", "xlsx"):
        yield Case(f"batch: {form} rows, dry run", 5000, partial(batch, form, "--dry-run"))
    yield Case("batch: csv rows, sent", 300, partial(batch, "csv", "--repeat --yes"))
    yield Case("body: records", 10_000, lambda count: body({"lines": [record(number) for number in range(count)]}))
    yield Case("body: fields", 20_000, lambda count: body({"more": record(0, count)}))
    for code in FILTERS:
        yield Case(f"jq: rows, {code}", 50_000, partial(rows, f"--jq '{code}'"))
    for form in FORMS:
        yield Case(f"output: {form} rows", 20_000, partial(rows, f"--output {form} --out out.{form} --yes"))


def cpu_seconds(daemon: int) -> float:
    """Of the commands that have ended, and of the daemon."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    # What clock_getcpuclockid(3) gives on Linux. /proc counts only hundredths of a second.
    return ended.ru_utime + ended.ru_stime + time.clock_gettime(~daemon << 3 | 2)


def measure(yuan: Yuan, line: str) -> tuple[float, float]:
    """Milliseconds of CPU and MiB at the peak, each of the client and a fresh daemon together."""
    yuan.restart()
    daemon = yuan.data("daemon status")["pid"]
    before = cpu_seconds(daemon)
    _, client_mib = yuan.once(line.replace("NEW", f"new{time.monotonic_ns()}"))
    return (cpu_seconds(daemon) - before) * 1000, client_mib + yuan.daemon_mib()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--yuan", required=True, metavar="PATH", type=os.path.abspath)
    parser.add_argument("--only", default="", metavar="TEXT", help="the cases whose name holds this")
    args = parser.parse_args()
    isolate_network()
    with tempfile.TemporaryDirectory(prefix="yuan-bench-") as folder, SizedServer(("127.0.0.1", 0), Handler) as server:
        os.chdir(folder)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        with closing(Yuan(args.yuan, Path("home"))) as yuan:
            yuan.data(f"service add s --spec {stored('small.json', description(url, 0))}")
            print(f"{'':<52}{'1x':>7}{'CPU ms':>9}{'at 10x':>8}{'ratio':>7}{'MiB':>7}{'at 10x':>8}{'ratio':>7}")
            for case in (case for case in cases(yuan, url) if args.only in case.name):
                lines = (case.prepare(size) for size in (case.size, case.size * 10))
                (ms, mib), (more_ms, more_mib) = (min(measure(yuan, line) for _ in range(RUNS)) for line in lines)
                cpu = f"{ms:>9.0f}{more_ms:>8.0f}{more_ms / ms:>7.1f}"
                print(f"{case.name:<52}{case.size:>7}{cpu}{mib:>7.0f}{more_mib:>8.0f}{more_mib / mib:>7.1f}", flush=True)


if __name__ == "__main__":
    main()
