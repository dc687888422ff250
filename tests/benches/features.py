#!/usr/bin/env python3
"""Time yuan's features on small and large inputs, on loopback. Every run is checked to have succeeded."""

import argparse
import http.client
import json
import os
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from rig import Server, execute, isolate_network, with_peak_rss
from tools import TOKEN, peak_rss_kib

ASSET_SCOPES = "assets:read assets:write"
FILTERS = ["status=idle", "category=2", "location=3&status=in_use", "holder=7", "search=LT-004", "page=900"]


def median_of(argv: list[str], env: dict[str, str], runs: int = 41) -> float:
    return statistics.median(execute(argv, env)[0] for _ in range(runs))


class Yuan:
    """The binary, with a state folder of its own."""

    def __init__(self, exe: str, home: Path, **variables: str) -> None:
        self.exe = exe
        self.env = {"PATH": os.environ["PATH"], "YUAN_HOME": str(home), "YUAN_NO_UPDATE_NOTIFIER": "1", **variables}

    def argv(self, line: str) -> list[str]:
        return [self.exe, *shlex.split(line)]

    def data(self, line: str) -> Any:
        return json.loads(execute(self.argv(line), self.env)[1])["data"]

    def median(self, line: str, runs: int = 41) -> float:
        return median_of(self.argv(line), self.env, runs)

    def once(self, line: str) -> tuple[float, float]:
        """Milliseconds, and the client's peak memory in MiB."""
        elapsed_ms, _ = execute(with_peak_rss(self.argv(line), Path("rss")), self.env)
        return elapsed_ms, int(Path("rss").read_text()) / 1024

    def restart(self) -> None:
        self.data("daemon stop")
        self.data("job list")

    def daemon_mib(self) -> float:
        return peak_rss_kib(self.data("daemon status")["pid"]) / 1024

    def close(self) -> None:
        self.data("daemon stop")


def report(name: str, milliseconds: float, remark: str = "") -> None:
    print(f"{name:<52}{milliseconds:>10.1f} ms  {remark}", flush=True)


def catalog(yuan: Yuan, server: Server, spec: Path) -> None:
    for name, source in (("small", Path("small.json")), ("large", spec)):
        elapsed_ms, mib = yuan.once(f"service add {name} --spec {source} --base-url {server.url(0)}")
        report(f"service add, {name} ({source.stat().st_size / 1e6:.1f} MB)", elapsed_ms, f"{mib:.0f} MiB")
        rows = [row for row in yuan.data(f"schema {name} --all") if row["risk"] == "read"]
        row = max(rows[:: len(rows) // 40 + 1], key=lambda row: len(str(yuan.data(f"schema {row['command']}"))))
        report("  a call, as a dry run", yuan.median(row["example"][5:] + " --dry-run"), row["command"])
        report("  its help page", yuan.median(row["command"][5:] + " --help"))
        report("  a search", yuan.median(f"search list all the items in a group --service {name}"))
    yuan.restart()
    for number in range(10):
        yuan.data(f"service add big{number} --spec big.json --base-url {server.url(0)}")
        yuan.env[f"YUAN_BIG{number}_TOKEN"] = TOKEN
        yuan.data(f"big{number} items get 7")
    print(f"daemon after a call to each of ten large services: {yuan.daemon_mib():.1f} MiB")


def through_mcp(yuan: Yuan) -> None:
    with subprocess.Popen(yuan.argv("mcp"), env=yuan.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def ask(method: str, params: Any) -> float:
            assert server.stdin and server.stdout
            started = time.perf_counter()
            server.stdin.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n")
            server.stdin.flush()
            reply = server.stdout.readline()
            elapsed_ms = (time.perf_counter() - started) * 1000
            assert not json.loads(reply)["result"].get("isError")
            return elapsed_ms

        client = {"name": "bench", "version": "1"}
        ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        write = {"command": "bench items create", "arguments": {"name": "a"}, "confirm": True, "repeat": True}
        for name, tool, arguments, runs in (
            ("a read", "read", {"command": "bench items get 7"}, 41),
            ("a write", "write", write, 41),
            ("a search", "search", {"query": "list the items"}, 41),
            ("10,000 rows", "read", {"command": "bench items list", "page_all": True, "page_limit": 0}, 9),
        ):
            times = (ask("tools/call", {"name": tool, "arguments": arguments}) for _ in range(runs))
            report(f"{name} through MCP", statistics.median(times))


def calls(yuan: Yuan, server: Server) -> None:
    yuan.data(f"service add bench --spec small.json --base-url {server.url(0)}")
    yuan.restart()
    report("a read", yuan.median("bench items get 7"), f"{yuan.once('bench items get 7')[1]:.1f} MiB")
    report("a write, with its ledger entry", yuan.median("bench items create --name a --repeat --yes"))
    job = yuan.data("bench items get 7 --async")["job_id"]
    report("job status", yuan.median(f"job status {job}"))
    for name, code in (("a path", ".data.id"), ("any other filter", ".data | {id, name}")):
        report(f"a read with --jq, {name}", yuan.median(f"bench items get 7 --jq '{code}'"))
    report("a read without the daemon", median_of(yuan.argv("bench items get 7"), yuan.env | {"YUAN_NO_DAEMON": "1"}))
    through_mcp(yuan)
    report("a read of the demo", yuan.median("demo org users"))
    for form in ("json", "jsonl", "csv", "table", "toon", "id-only", "xlsx --out rows.xlsx --yes"):
        line = f"bench items list --page-all --page-limit 0 --output {form}"
        report(f"10,000 rows as {form.split()[0]}", yuan.median(line, 9))
    started = time.perf_counter()
    with ThreadPoolExecutor(64) as pool:
        list(pool.map(lambda _: yuan.data("bench items get 7"), range(6400)))
    report("64 clients, 100 reads each", (time.perf_counter() - started) * 1000, f"daemon {yuan.daemon_mib():.1f} MiB")


def plans(yuan: Yuan, server: Server) -> None:
    schema = {"type": "object", "properties": {"name": {"type": "string"}}}
    body = {"requestBody": {"content": {"application/json": {"schema": schema}}}}
    key = {"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}
    paths = {"/records/{id}": {"parameters": [key], "get": {}, "patch": body}, "/items": {"post": body}}
    Path("records.json").write_text(json.dumps({"openapi": "3.1.0", "paths": paths}))
    for count, rtt in ((1000, 40), (100_000, 0)):
        name = f"records{rtt}"
        yuan.env[f"YUAN_{name.upper()}_TOKEN"] = TOKEN
        yuan.data(f"service add {name} --spec records.json --base-url {server.url(rtt)}")
        Path("edits.csv").write_text("id,name\n" + "".join(f"{row},new-{row}\n" for row in range(1, count + 1)))
        yuan.restart()
        yuan.data(f"{name} records get 1")
        print(f"{count:,} updates over {rtt} ms, whose round trips at 16 in flight take {count * rtt / 16:.0f} ms a pass")

        def measure(title: str, line: str) -> None:
            elapsed_ms, mib = yuan.once(line)
            report(f"  {title}", elapsed_ms, f"client {mib:.0f} MiB, daemon {yuan.daemon_mib():.0f} MiB")

        measure("preview", f"{name} records update --batch edits.csv --diff")
        plan = yuan.data("plan list")[0]["plan_id"]
        measure("apply, in two passes", f"plan apply {plan} --yes")
        measure("plan get", f"plan get {plan} --out steps.jsonl --yes")
        assert Path("steps.jsonl").read_text().count('"status":"succeeded"') == count


@contextmanager
def asset_service(yuan: Yuan, count: int, name: str = "a", scope: str = ASSET_SCOPES) -> Iterator[tuple[str, str]]:
    """Serves `count` assets as the service `name`, and gives its address and a token."""
    database = f"--database {count}.db"
    yuan.data(f"server init {database} --sample-assets {count}")
    secret = yuan.data(f"server apps create bench --role admin {database}")["app_secret"]
    argv = yuan.argv(f"server run {database} --listen 127.0.0.1:0 --rate-limit 0")
    with subprocess.Popen(argv, env=yuan.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            assert process.stdout
            url = json.loads(process.stdout.readline())["data"]["url"]
            endpoint = f"{url}/.well-known/oauth-authorization-server"
            endpoint = json.loads(subprocess.check_output(["curl", "-sf", endpoint]))["token_endpoint"]
            form = ["-d", "grant_type=client_credentials", "-d", f"scope={scope}"]
            token = json.loads(subprocess.check_output(["curl", "-sf", "-u", f"bench:{secret}", *form, endpoint]))
            yuan.env[f"YUAN_{name.upper()}_TOKEN"] = token["access_token"]
            yuan.data(f"service add {name} --from assets --base-url {url}")
            yield url, token["access_token"]
            yuan.data(f"service delete {name} --yes")
        finally:
            process.terminate()


def filtered_pages(yuan: Yuan, url: str, token: str) -> None:
    with closing(http.client.HTTPConnection(url.removeprefix("http://"))) as connection:
        for query in FILTERS:
            times = []
            for number in range(9):
                # A write empties whatever the server remembers of its lists.
                yuan.data(f"a assets update 1 --note {number} --yes")
                started = time.perf_counter()
                connection.request("GET", f"/assets?{query}", headers={"Authorization": f"Bearer {token}"})
                with connection.getresponse() as reply:
                    assert reply.status == 200 and reply.read()
                times.append((time.perf_counter() - started) * 1000)
            report(f"  at the server, after a write: {query}", statistics.median(times))


def assets(yuan: Yuan) -> None:
    for count in (100_000, 1_000_000):
        with asset_service(yuan, count) as (url, token):
            print(f"{count:,} assets")
            for file in ("all.jsonl", "all.csv"):
                yuan.restart()
                elapsed_ms, mib = yuan.once(f"a assets list --out {file} --yes")
                assert Path(file).read_bytes().count(b"\n") == count + file.endswith("csv")
                report(f"  export to {file}", elapsed_ms, f"client {mib:.0f} MiB, daemon {yuan.daemon_mib():.0f} MiB")
            if count == 100_000:
                filtered_pages(yuan, url, token)
            else:
                beside_jq(yuan)


def beside_jq(yuan: Yuan) -> None:
    """Both filter one stored envelope, so neither waits for the server."""
    job = yuan.data("a assets list --page-size 1000 --page-limit 230 --async")["job_id"]
    yuan.data(f"job status {job} --wait 60")
    Path("envelope.json").write_text(execute(yuan.argv(f"job result {job}"), yuan.env)[1])
    size = Path("envelope.json").stat().st_size / 1e6
    for code in (".data[].id", ".data | group_by(.status) | map(length)"):
        own_ms, own = execute(yuan.argv(f"job result {job} --jq '{code}'"), yuan.env)
        jq_ms, expected = execute([str(shutil.which("jq")), "-c", code, "envelope.json"], yuan.env)
        assert own == expected
        report(f"  --jq '{code}'", own_ms, f"jq takes {jq_ms:.0f} ms on these {size:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--yuan", required=True, metavar="PATH", type=os.path.abspath)
    parser.add_argument("--spec", metavar="FILE", type=os.path.abspath, default="", help="a large description")
    parser.add_argument("--only", default="catalog,calls,plans,assets")
    args = parser.parse_args()
    isolate_network()
    with tempfile.TemporaryDirectory(prefix="yuan-bench-") as folder:
        os.chdir(folder)
        with closing(Server(Path.cwd(), [0, 40])) as server:
            server.download(f"{server.url(0)}/openapi.json", Path("small.json"))
            server.download(f"{server.url(0)}/openapi.json?big", Path("big.json"))
            spec = Path(args.spec if os.path.isfile(args.spec) else "big.json")
            parts = {
                "catalog": lambda it: catalog(it, server, spec),
                "calls": lambda it: calls(it, server),
                "plans": lambda it: plans(it, server),
                "assets": assets,
            }
            for name in args.only.split(","):
                with closing(Yuan(args.yuan, Path(name), SSL_CERT_FILE=str(server.ca), YUAN_TOKEN=TOKEN)) as yuan:
                    parts[name](yuan)


if __name__ == "__main__":
    main()
