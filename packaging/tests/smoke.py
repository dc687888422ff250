"""Runs a binary as a user would, daemon and all, on any platform: smoke.py COMMAND..."""

import json
import os
import subprocess
import sys
import tempfile
from typing import Any


def yuan(*words: str) -> Any:
    # Reading to the end also shows that the daemon inherited no pipe.
    ran = subprocess.run([*sys.argv[1:], *words], capture_output=True, stdin=subprocess.DEVNULL, timeout=300)
    return json.loads(ran.stdout or ran.stderr.splitlines()[-1])


def expect(found: object, wanted: object) -> None:
    assert found == wanted, f"{found!a} is not {wanted!a}"


with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
    os.environ.update(YUAN_HOME=home, YUAN_NO_UPDATE_NOTIFIER="1")
    try:
        expect(yuan("demo", "org", "users", "get", "name:张三")["data"]["name"], "张三")
        expect(yuan("demo", "assets", "delete", "1")["error"]["subtype"], "confirmation_required")
        job = yuan("demo", "org", "users", "--page-size", "3", "--async")["data"]["job_id"]
        expect(yuan("job", "status", job, "--wait", "120")["data"]["status"], "succeeded")
        expect(yuan("job", "result", job, "--jq", "def count: length; {rows: .data | count}"), {"rows": 3})
        expect(yuan("daemon", "status")["data"]["running"], True)
        with open(f"{home}/token", "w") as file:
            file.write("a-token")
        with open(f"{home}/shop.json", "w") as file:
            json.dump({"openapi": "3.0.3", "info": {"title": "Shop", "version": "1"}, "paths": {"/items": {"get": {}}}}, file)
        expect(yuan("service", "add", "shop", "--spec", f"{home}/shop.json", "--base-url", "http://127.0.0.1:9")["ok"], True)
        expect(yuan("auth", "login", "--with-token", "--secret-file", f"{home}/token")["data"]["state"], "authorized")
        expect(yuan("auth", "logout")["ok"], True)
        expect(yuan("skills", "install", "--dir", f"{home}/技能")["data"][0]["state"], "installed")
    finally:
        stopped = yuan("daemon", "stop")
    expect(stopped["data"]["stopped"], True)
print("smoke: ok")
