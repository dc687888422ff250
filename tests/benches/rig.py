"""What a measurement needs: network isolation, the server, and running one process."""

import fcntl
import json
import os
import select
import shutil
import signal
import socket
import ssl
import struct
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
TIMEOUT_S = 400


class Failed(Exception):
    """A tool failed or gave a wrong answer."""


def isolate_network() -> None:
    """Restart this program in a network namespace that has only loopback, or exit."""
    namespace = os.readlink("/proc/self/ns/net")
    if os.environ.get("YUAN_BENCH_OUTER_NETNS", namespace) == namespace:
        unshare = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
        if subprocess.run([*unshare, "true"]).returncode:
            sys.exit("run: cannot create a network namespace; it takes root or unprivileged user namespaces")
        os.environ["YUAN_BENCH_OUTER_NETNS"] = namespace
        os.execvp("unshare", [*unshare, sys.executable, *sys.argv])
    siocsifflags, iff_up = 0x8914, 1
    with socket.socket() as handle:
        fcntl.ioctl(handle, siocsifflags, struct.pack("16sH22x", b"lo", iff_up))


@dataclass(frozen=True)
class Traffic:
    requests: int
    connections: int
    served: int  # distinct items and pages given, or records created


class Server:
    """server.mjs, under a throw-away CA kept in `folder`."""

    def __init__(self, folder: Path, rtts_ms: Iterable[int]) -> None:
        self.ca = folder / "ca.pem"
        new_cert = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
        for options in (
            "-subj /CN=bench-ca -keyout ca.key -out ca.pem -addext keyUsage=critical,keyCertSign",
            "-subj /CN=bench -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key"
            " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
            " -addext extendedKeyUsage=serverAuth",
        ):
            subprocess.run((new_cert + options).split(), cwd=folder, check=True, capture_output=True)
        argv = ["node", str(HERE / "server.mjs"), "key.pem", "cert.pem", *map(str, rtts_ms)]
        self._node = subprocess.Popen(
            argv, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, start_new_session=True
        )
        self._ports = self._read()

    def _read(self) -> dict[str, int]:
        assert self._node.stdout
        return dict(json.loads(self._node.stdout.readline() or sys.exit("run: the server exited")))

    def url(self, rtt_ms: int) -> str:
        return f"https://127.0.0.1:{self._ports[str(rtt_ms)]}"

    def download(self, url: str, to: Path) -> None:
        https = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=self.ca))
        with urllib.request.build_opener(urllib.request.ProxyHandler({}), https).open(url) as reply:
            to.write_bytes(reply.read())

    def take_traffic(self) -> Traffic:
        """What reached the server since the previous call."""
        assert self._node.stdin
        self._node.stdin.write(b"\n")
        return Traffic(**self._read())

    def close(self) -> None:
        self._node.communicate()


def execute(argv: Sequence[str], env: Mapping[str, str]) -> tuple[float, str]:
    """Run a command to its end and return (milliseconds, stdout); raise Failed unless it exits with 0."""
    # Output goes to memory files: no reader competes for a core, and no daemon can hold a pipe open.
    with open(os.memfd_create("out"), "rb") as out, open(os.memfd_create("err"), "rb") as err:
        stdio = [
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_DUP2, out.fileno(), 1),
            (os.POSIX_SPAWN_DUP2, err.fileno(), 2),
        ]
        start = time.perf_counter()
        try:
            pid = os.posix_spawn(argv[0], list(argv), env, file_actions=stdio, setpgroup=0, setsigdef=[signal.SIGPIPE])
        except OSError as error:
            raise Failed(str(error)) from error
        pidfd, exited = os.pidfd_open(pid), False
        try:
            exited = bool(select.select([pidfd], [], [], TIMEOUT_S)[0])
            elapsed_ms = (time.perf_counter() - start) * 1000
        finally:
            if not exited:
                os.killpg(pid, signal.SIGKILL)
            code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            os.close(pidfd)
        out.seek(0)
        err.seek(0)
        stdout, stderr = out.read().decode(errors="replace"), err.read().decode(errors="replace")
    if not exited:
        raise Failed(f"no answer within {TIMEOUT_S} s")
    if code:
        raise Failed(f"exit code {code}: {(stderr or stdout).strip()[:300]!r}")
    return elapsed_ms, stdout


def with_peak_rss(argv: Sequence[str], report: Path) -> list[str]:
    """`argv` under GNU time, which writes the peak RSS in KiB to `report`.

    wait4 here would not do: a child's figure is never below that of the process that spawned it.
    """
    return [str(shutil.which("time")), "--format=%M", f"--output={report}", *argv]
