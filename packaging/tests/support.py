"""What the packaging tests share: releases made once from one binary, a file server, and a user's machine."""

import atexit
import contextlib
import functools
import http.server
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import targets

A, B = "1.9.0", "1.10.0"
BINARY = targets.file_name(targets.host())
WORK = Path(tempfile.mkdtemp(prefix="yuan-packaging-")).resolve()
atexit.register(shutil.rmtree, WORK, ignore_errors=True)
WORK.chmod(0o755)


def run(*words: object, fails: bool = False, **options: Any) -> str:
    """Returns the output of a program that must succeed, or the errors of one that must not."""
    options.setdefault("input", "")
    ran = subprocess.run(list(map(str, words)), capture_output=True, encoding="utf-8", timeout=300, **options)
    assert (ran.returncode != 0) == fails, ran
    return str(ran.stderr if fails else ran.stdout)


def release(*words: object, **options: Any) -> str:
    return run(sys.executable, targets.SOURCE / "packaging" / "release.py", *words, **options)


def eventually(holds: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return int(taken.getsockname()[1])


class Site(http.server.ThreadingHTTPServer):
    root: Path
    answers: dict[str, Callable[["Files"], None]]


class Files(http.server.SimpleHTTPRequestHandler):
    """Serves the running test's own folder. A path in `server.answers` is answered by that function."""

    def __init__(self, request: socket.socket, address: tuple[str, int], server: Site) -> None:
        super().__init__(request, address, server, directory=server.root)

    def do_GET(self) -> None:
        SERVER.answers.get(self.path.split("?")[0], http.server.SimpleHTTPRequestHandler.do_GET)(self)

    def reply(self, body: bytes, headers: Mapping[str, str] | None = None) -> None:
        self.send_response(200)
        for name, value in {"Content-Type": "application/json", "Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        # A daemon that was replaced has hung up.
        with contextlib.suppress(ConnectionError):
            self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


SERVER = Site(("127.0.0.1", 0), Files)
URL = f"http://localhost:{SERVER.server_port}"
threading.Thread(target=SERVER.serve_forever, daemon=True).start()


@functools.cache
def key(name: str = "release") -> Path:
    run("minisign", "-G", "-W", "-s", WORK / f"{name}.key", "-p", WORK / f"{name}.pub")
    return WORK / f"{name}.key"


@functools.cache
def binaries() -> Path:
    """A folder with the binary under test: YUAN_BINARY, else the debug build."""
    (WORK / "binaries").mkdir()
    debug = targets.SOURCE / "target" / "debug" / f"yuan{targets.suffix(targets.host())}"
    shutil.copy(os.environ.get("YUAN_BINARY", debug), WORK / "binaries" / BINARY)
    if sys.platform == "linux":
        run("strip", WORK / "binaries" / BINARY)
    return WORK / "binaries"


@functools.cache
def dist(version: str, *more: str) -> Path:
    out = WORK / f"dist-{version}-{len(more)}"
    release("build", "--binaries", binaries(), "--version", version, "--url", URL, "--key", key(), "--out", out, *more)
    return out


class Case(unittest.TestCase):
    """Each test has a home of its own, with an awkward name, and an empty release address."""

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=WORK))
        self.addCleanup(shutil.rmtree, self.folder, ignore_errors=True)
        self.folder.chmod(0o755)
        self.home, self.site = self.folder / "张三's $home", self.folder / "site"
        self.home.mkdir()
        SERVER.root, SERVER.answers = self.site, {}
        self.program = self.home / ".local" / "bin" / f"yuan{targets.suffix(targets.host())}"
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "SHELL": "/bin/bash",
            "YUAN_HOME": str(self.home / "state"),
            "YUAN_KEYRING": "file",
            "YUAN_NO_UPDATE_NOTIFIER": "1",
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
            "POWERSHELL_UPDATECHECK": "Off",
        }
        self.addCleanup(self.here, binaries() / BINARY, "daemon", "stop")

    def here(self, *words: object, more: Mapping[str, str] | None = None, **options: Any) -> str:
        return run(*words, env={**self.environment, **(more or {})}, cwd=self.home, **options)

    def data(self, *words: object) -> Any:
        return json.loads(self.here(self.program, *words))["data"]

    def start(self, *words: object, **options: Any) -> None:
        """Runs a server until the test ends."""
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(list(map(str, words)), env=self.environment, cwd=self.home, **quiet, **options)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)

    def publish(self, folder: Path, to: str | None = None, **options: Any) -> str:
        return release("publish", to or self.site, "--dist", folder, "--key", key(), **options)

    def install(self, **options: Any) -> str:
        return self.here("sh", "-c", f"curl -fsSL {URL}/install.sh | sh", **options)

    def install_with_powershell(self, **options: Any) -> str:
        return self.here("pwsh", "-NoProfile", "-Command", f"irm {URL}/install.ps1 | iex", **options)
