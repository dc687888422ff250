"""The cases, and how each tool is set up and called for them."""

import json
import re
import shlex
import time
from contextlib import suppress
from dataclasses import dataclass
from os import environ
from pathlib import Path
from typing import Any, Literal

from rig import Failed, Server, execute

PAGES = 100
ALL_IDS = [str(n) for n in range(1, PAGES * 100 + 1)]
ROWS = 1000
TOKEN = "tok"

Task = Literal["version", "get", "pages", "cursor", "batch"]


@dataclass(frozen=True)
class Case:
    name: str
    task: Task
    rtt_ms: int = 0
    big_spec: bool = False
    cold: bool = False  # yuan's daemon is stopped before every run
    in_process: bool = False  # yuan runs without a daemon

    @property
    def id(self) -> str:
        return self.name if self.task == "version" else f"{self.name}@{self.rtt_ms}"

    @property
    def replies(self) -> int:
        """How many distinct replies one run must fetch from the server."""
        return {"version": 0, "get": 1, "pages": PAGES, "cursor": PAGES, "batch": ROWS}[self.task]


CASES = [
    Case("version", "version"),
    Case("get", "get"),
    Case("get", "get", 40),
    Case("get-big-spec", "get", big_spec=True),
    Case("first-get", "get", cold=True),
    Case("first-get", "get", 40, cold=True),
    Case("no-daemon", "get", 40, in_process=True),
    Case("pages", "pages"),
    Case("pages", "pages", 40),
    Case("cursor", "cursor", 40),
    Case("batch", "batch", 40),
]


class Tool:
    """One tool in one case, with a home folder and an environment of its own."""

    name: str
    role = "peer"
    tasks: tuple[Task, ...] = ("version", "get", "pages", "cursor")
    reads_spec = False
    offline: dict[str, str] = {}  # the variables that turn off update checks, telemetry and the keyring
    daemon_rss_kib: int | None = None

    def __init__(self, exe: Path, case: Case, server: Server, home: Path) -> None:
        self.exe, self.case, self.server, self.home = str(exe), case, server, home
        self.url = server.url(case.rtt_ms)
        # Go reads the system's certificate folder as well as SSL_CERT_FILE, which rustls does not.
        # An empty SSL_CERT_DIR gives every tool the same one-certificate trust store.
        (home / "no-certs").mkdir(parents=True)
        self.env = self.offline | {
            "PATH": environ["PATH"],
            "HOME": str(home),
            "SSL_CERT_FILE": str(server.ca),
            "SSL_CERT_DIR": str(home / "no-certs"),
        }

    @classmethod
    def enters(cls, case: Case) -> bool:
        return case.task in cls.tasks and (cls.reads_spec or not case.big_spec)

    def set_up(self) -> None:
        """Untimed, before the first run."""

    def after_run(self) -> None:
        """Untimed, after every run."""

    def tear_down(self) -> None:
        """Untimed, after the last run, even a failed one."""

    def command(self) -> list[str]:
        return [self.exe, "--version"] if self.case.task == "version" else self.request()

    def request(self) -> list[str]:
        """The command that prints item 7 as JSON, every id of a list, one a line, or how many rows it made."""
        raise NotImplementedError

    def item(self, output: Any) -> Any:
        """The record within the parsed output of a get."""
        return output

    def check(self, stdout: str) -> None:
        right = False
        if self.case.task == "version":
            right = bool(re.search(rf"{self.name}.*\d+\.\d+", stdout))
        elif self.case.task == "batch":
            right = stdout.strip() == str(ROWS)
        elif self.case.task == "get":
            with suppress(ValueError, LookupError, TypeError):
                item = self.item(json.loads(stdout))
                right = (item["code"], item["name"], item["type"]) == ("7", "item-7", "active")
        else:
            right = stdout.splitlines() == ALL_IDS
        if not right:
            raise Failed(f"wrong output ({len(stdout.splitlines())} lines): {stdout[:200]!r}")

    def download_spec(self, name: str, to: Path) -> None:
        to.parent.mkdir(parents=True, exist_ok=True)
        self.server.download(f"{self.url}/{name}{'?big' if self.case.big_spec else ''}", to)


def shell(script: str) -> list[str]:
    return ["/bin/sh", "-c", script]


class Yuan(Tool):
    name = "yuan"
    role = "subject"
    tasks = (*Tool.tasks, "batch")
    reads_spec = True
    offline = {"YUAN_NO_UPDATE_NOTIFIER": "1"}

    def set_up(self) -> None:
        self.env |= {"YUAN_HOME": str(self.home / "yuan"), "YUAN_TOKEN": TOKEN}
        self.env["YUAN_NO_DAEMON"] = "1" if self.case.in_process else "0"
        (self.home / "yuan").mkdir(mode=0o700)
        (self.home / "rows.csv").write_text("name\n" + "".join(f"row-{n}\n" for n in range(ROWS)))
        if self.case.task != "version":
            spec = self.home / "openapi.json"
            self.download_spec("openapi.json", spec)
            self._call("service", "add", "bench", "--spec", str(spec), "--base-url", self.url)
            self._call("job", "list")  # starts the daemon, and waits for it
            self._call("bench", "items", "get", "7")  # opens its connection
            self.after_run()

    def request(self) -> list[str]:
        if self.case.task == "get":
            return [self.exe, "bench", "items", "get", "7"]
        if self.case.task == "batch":
            flags = ["--batch", str(self.home / "rows.csv"), "--repeat", "--yes", "--jq", ".data.succeeded"]
            return [self.exe, "bench", "items", "create", *flags]
        noun = "items" if self.case.task == "pages" else "events"
        return [self.exe, "bench", noun, *"list --page-all --page-size 100 --page-limit 0 --jq .data[].id".split()]

    def item(self, output: Any) -> Any:
        return output["data"] if (output["ok"], output["status"]) == (True, "success") else None

    def after_run(self) -> None:
        if self.case.cold:
            # A daemon that starts in the background must be up before it can be stopped.
            deadline = time.monotonic() + 0.5
            while not self._daemon_pid() and time.monotonic() < deadline:
                time.sleep(0.01)
            self._stop_daemon()

    def tear_down(self) -> None:
        self._stop_daemon()

    def _call(self, *args: str) -> str:
        try:
            return execute([self.exe, *args], self.env)[1]
        except Failed as error:
            raise Failed(f"yuan {' '.join(args[:3])}: {error}") from error

    def _daemon_pid(self) -> int | None:
        with suppress(Failed, ValueError, LookupError, TypeError):
            return int(json.loads(self._call("daemon", "status"))["data"]["pid"])
        return None

    def _stop_daemon(self) -> None:
        """Note the daemon's peak RSS, stop it, and wait until its process is gone."""
        pid = self._daemon_pid()
        self.daemon_rss_kib = max(self.daemon_rss_kib or 0, peak_rss_kib(pid)) or None
        with suppress(Failed):  # an error when no daemon runs is harmless; the pid decides below
            self._call("daemon", "stop")
        deadline = time.monotonic() + 5
        while peak_rss_kib(pid):
            if time.monotonic() > deadline:
                raise Failed(f"the daemon (pid {pid}) still runs 5 s after `yuan daemon stop`")
            time.sleep(0.005)


def peak_rss_kib(pid: int | None) -> int:
    """A live process's peak RSS, or 0 when there is no such process."""
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1])
    return 0


class Gh(Tool):
    name = "gh"
    tasks = (*Tool.tasks, "batch")
    offline = {"GH_TELEMETRY": "0", "DO_NOT_TRACK": "1", "GH_NO_UPDATE_NOTIFIER": "1"}

    def set_up(self) -> None:
        self.env |= {"GH_HOST": self.url.removeprefix("https://"), "GH_ENTERPRISE_TOKEN": TOKEN}

    def request(self) -> list[str]:
        if self.case.task == "get":
            return [self.exe, "api", f"{self.url}/items/7"]
        if self.case.task == "batch":
            post = f"{shlex.quote(self.exe)} api {self.url}/items -f name=row-$n --jq .id"
            return shell(f"for n in $(seq {ROWS}); do {post}; done | wc -l")
        path = "items?page_size=100" if self.case.task == "pages" else "events?limit=100"
        return [self.exe, "api", f"{self.url}/{path}", "--paginate", "--jq", ".items[].id"]


class Gws(Tool):
    name = "gws"
    reads_spec = True
    offline = {"GOOGLE_WORKSPACE_CLI_KEYRING_BACKEND": "file"}

    def set_up(self) -> None:
        self.env |= {"GOOGLE_WORKSPACE_CLI_TOKEN": TOKEN, "GOOGLE_WORKSPACE_CLI_CONFIG_DIR": str(self.home / "gws")}
        # Without a cached discovery document under a day old, gws asks Google for one.
        self.download_spec("discovery.json", self.home / "gws/cache/drive_v3.json")

    def request(self) -> list[str]:
        if self.case.task == "get":
            return [self.exe, "drive", "items", "get", "--params", '{"id":7}']
        noun = "items" if self.case.task == "pages" else "events"
        options = f"--page-all --page-limit {PAGES} --page-delay 0"  # its default is a 100 ms pause per page
        return shell(f"{shlex.quote(self.exe)} drive {noun} list {options} | jq '.items[].id'")


class Linkai(Tool):
    name = "linkai"
    tasks = ("version", "get", "pages")  # it has no command that takes a cursor
    offline = {"LINKAI_NO_UPDATE_NOTIFIER": "1"}

    def set_up(self) -> None:
        self.env |= {"LINKAI_API_BASE": self.url}
        token = {"access_token": TOKEN, "scope": "app:read", "expires_at": int(time.time() + 86400) * 1000}
        (self.home / ".linkai").mkdir()
        (self.home / ".linkai/token.json").write_text(json.dumps(token))

    def request(self) -> list[str]:
        if self.case.task == "get":
            return [self.exe, "app", "detail", "7", "--json"]
        page = f"{shlex.quote(self.exe)} app list --page $n --page-size 100 --json"
        return shell(f"for n in $(seq {PAGES}); do {page}; done | jq -r '.list[].code'")


class Curl(Tool):
    name = "curl"
    role = "reference"
    tasks: tuple[Task, ...] = ("version", "get", "pages")

    def curl(self, *args: str) -> list[str]:
        trust = ["--cacert", str(self.server.ca)]  # curl ignores SSL_CERT_FILE when SSL_CERT_DIR is set
        return [self.exe, "--no-progress-meter", "--fail", *trust, "--oauth2-bearer", TOKEN, *args]

    def all_pages(self, *args: str) -> str:
        return shlex.join(self.curl(*args, f"{self.url}/items?page=[001-{PAGES}]&page_size=100"))

    def request(self) -> list[str]:
        if self.case.task == "get":
            return self.curl(f"{self.url}/items/7")
        return shell(f"{self.all_pages()} | jq '.items[].id'")


class ParallelCurl(Curl):
    name = "curl-Z"
    tasks = ("pages",)

    def request(self) -> list[str]:
        # Parallel bodies would interleave on stdout, so each goes to a file.
        return shell(f"cd && {self.all_pages('-Z', '--output', 'page-#1')} && jq '.items[].id' page-*")

    def after_run(self) -> None:
        for page in self.home.glob("page-*"):
            page.unlink()


PEERS: list[type[Tool]] = [Gh, Gws, Linkai]  # fastest first on a list over a slow link
