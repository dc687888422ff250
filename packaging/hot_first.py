#!/usr/bin/env python3
"""Stands in for the linker, and puts the code that everyday commands run at the start of the binary.

A short command spends most of its time on page faults, since the megabyte and a half that it runs lies scattered
through twenty. So this links once, watches some commands under valgrind, and links again in the order it saw.
"""

import json
import re
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from programs import run

# The most frequent first. The last runs the engine in the client, as a first call does.
COMMANDS = [
    "--version",
    "items get 7",
    "items list --page-all --jq .data[].id",
    "items list --fields id",
    "items list --jq .data|map({id})",
    "items create --name a --yes",
    "items create --name b --dry-run",
    "search list the items",
    "items list --help",
    "job list",
    "YUAN_NO_DAEMON=1 items get 7",
]
PATHS = {
    "/items": {
        "get": {"parameters": [{"name": "page", "in": "query", "schema": {"type": "integer"}}]},
        "post": {"parameters": [{"name": "name", "in": "query", "schema": {"type": "string"}}]},
    },
    "/items/{id}": {"get": {"parameters": [{"name": "id", "in": "path", "schema": {"type": "integer"}}]}},
}


class Service(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        item = {"id": 7, "name": "名称"}
        replies = {"/openapi.json": {"openapi": "3.1.0", "paths": PATHS}, "/items": {"total": 1, "items": [item]}}
        body = json.dumps(replies.get(self.path.partition("?")[0], item)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_: object) -> None:
        pass


def functions_run(binary: Path, folder: Path, url: str) -> list[str]:
    yuan = ["env", "-i", f"YUAN_HOME={folder}", "YUAN_KEYRING=file", "YUAN_TOKEN=a-token", "YUAN_NO_UPDATE_NOTIFIER=1"]
    trace = ["valgrind", "-q", "--tool=callgrind", "--demangle=no", f"--callgrind-out-file={folder}/trace"]
    names: list[str] = []
    run(*yuan, binary, "service", "add", "shop", "--base-url", url)
    try:
        run(*yuan, binary, "job", "list")
        for words in map(str.split, COMMANDS):
            variables = [word for word in words if "=" in word]
            run(*yuan, *variables, *trace, binary, *words[len(variables) :])
            names += re.findall(r"^c?fn=\(\d+\) ([^'\n]+)", (folder / "trace").read_text(), re.MULTILINE)
    finally:
        run(*yuan, binary, "daemon", "stop")
    return list(dict.fromkeys(names))


def main() -> None:
    arguments = sys.argv[1:]
    binary = Path(arguments[arguments.index("-o") + 1])
    subprocess.run(["cc", *(word for word in arguments if word != "-Wl,--strip-all")], check=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as service, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=service.serve_forever, daemon=True).start()
        order = Path(folder, "order")
        order.write_text("\n".join(functions_run(binary, Path(folder), f"http://127.0.0.1:{service.server_port}")))
        subprocess.run(["cc", *arguments, f"-Wl,--symbol-ordering-file={order},--no-warn-symbol-ordering"], check=True)


if __name__ == "__main__":
    main()
