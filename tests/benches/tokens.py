#!/usr/bin/env python3
"""Count the tokens and calls of ten tasks, done with yuan and with curl and jq. See docs/tokens.md.

Needs the tokenizers package: python3 -m venv VENV && VENV/bin/pip install 'tokenizers>=1,<2'
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, closing, contextmanager
from pathlib import Path

from features import Yuan, asset_service
from rig import HERE, Failed, execute
from tokenizers import Tokenizer  # type: ignore[import-not-found, unused-ignore]
from tokens_agents import CURL_FUNCTIONS, SKILL, Agent, Call, CurlAgent, YuanAgent
from tokens_tasks import TASKS, Api, label_and_close_issues

SKILL_LIMIT = 1500
SCOPES = "org:read assets:read assets:write consumables:read consumables:write reports:read"
WAYS = ["yuan", *CURL_FUNCTIONS]
Count = Callable[[str], int]


@contextmanager
def gitea(yuan: Yuan) -> Iterator[Api]:
    script = HERE.parent / "servers/gitea.sh"
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="yuan-gitea-") as folder:
        server = json.loads(subprocess.check_output([script, "start", folder, str(port)]))
        try:
            yuan.env["YUAN_GITEA_TOKEN"] = server["token"]
            yuan.data(f"service add gitea --spec {server['spec_file']} --base-url {server['api']} --token-prefix token")
            api = Api(server["api"], f"token {server['token']}", Path(server["spec_file"]))
            label_and_close_issues(api)
            yield api
        finally:
            subprocess.run([script, "stop", folder], check=True)


@contextmanager
def fresh_services(exe: str) -> Iterator[tuple[Yuan, dict[str, Api]]]:
    """Both services with their first data, and a yuan on PATH that is logged in to them."""
    with tempfile.TemporaryDirectory(prefix="yuan-tokens-") as folder, chdir(folder):
        Path("yuan").symlink_to(exe)
        yuan = Yuan(exe, Path(folder, "home"), YUAN_KEYRING="file", PATH=f"{folder}:{os.environ['PATH']}")
        with closing(yuan), gitea(yuan) as forge, asset_service(yuan, 2000, "assets", SCOPES) as (url, token):
            assets = Api(url, f"Bearer {token}", Path("assets.json"))
            assets.spec.write_text(json.dumps(assets.get("/openapi.json")))
            yield yuan, {"gitea": forge, "assets": assets}


def perform(way: str, yuan: Yuan, apis: dict[str, Api]) -> Iterator[list[Call]]:
    """The calls of each task. No task profits from what an earlier one found out."""
    for task in TASKS:
        api = apis[task.service]
        agent: Agent
        if way == "yuan":
            agent = YuanAgent(yuan.env, task.service)
            answer = task.with_yuan(agent)
        else:
            given = {"API": api.url, "AUTH": f"Authorization: {api.authorization}", "SPEC": str(api.spec)}
            agent = CurlAgent({"PATH": os.environ["PATH"], **given}, functions=CURL_FUNCTIONS[way])
            answer = task.with_curl(agent)
        if not task.is_right(api, answer):
            raise Failed(f"{task.name}, with {way}: wrong outcome, after {answer!r}")
        yield agent.calls


def print_table(heading: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (heading, ["---", *["--:"] * (len(heading) - 1)], *rows):
        print("|", " | ".join(f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row), "|")
    print()


def report(done: dict[str, list[list[Call]]], count: Count) -> None:
    def read(calls: Sequence[Call]) -> int:
        return sum(count(call.read) for call in calls)

    def typed(calls: Sequence[Call]) -> int:
        return sum(count(call.typed) for call in calls)

    def compared(name: str, own: int, *others: int) -> list[object]:
        return [name, own, *others, *(f"{own / other:.2f}" for other in others)]

    measures: dict[str, Callable[[Sequence[Call]], int]] = {"read": read, "typed": typed, "calls": len}
    every = {way: [call for calls in done[way] for call in calls] for way in WAYS}
    lines = [(task.name, [done[way][number] for way in WAYS]) for number, task in enumerate(TASKS)]
    lines.append(("All ten", list(every.values())))
    print_table(
        ["Task", *(f"{name.capitalize()}: {' / '.join(WAYS)}" for name in measures)],
        [[name, *(" / ".join(f"{of(calls):,}" for calls in ways) for of in measures.values())] for name, ways in lines],
    )

    own, *others = (read(calls) for calls in every.values())
    functions = (count(CURL_FUNCTIONS.get(way, "")) for way in WAYS)
    typing = [typed(calls) + once for calls, once in zip(every.values(), functions, strict=True)]
    both = [sum(pair) for pair in zip([own + count(SKILL), *others], typing, strict=True)]
    print_table(
        ["Ten tasks", *WAYS, *(f"yuan ÷ {way}" for way in CURL_FUNCTIONS)],
        [
            compared("Read, without the skill", own, *others),
            compared("Read, with the skill once", own + count(SKILL), *others),
            compared("Read, with the skill for each task", own + count(SKILL) * len(TASKS), *others),
            compared("Typed, with curl's shell functions once", *typing),
            compared("Read and typed, skill and functions once", *both),
        ],
    )
    print_table(
        ["Read, in calls that", *WAYS],
        [
            [purpose, *(read([call for call in calls if call.purpose == purpose]) for calls in every.values())]
            for purpose in ("find", "learn", "look up", "preview", "do")
        ],
    )


def output_forms(yuan: Yuan, count: Count) -> list[list[object]]:
    """Every form has the same columns: left to itself, a table picks a few."""
    first_page = "assets assets list --page-size 100"
    fields = ",".join(name for name in yuan.data(first_page)[0] if name != "custom")
    return [
        [form, count(execute(yuan.argv(f"{first_page} --fields {fields} --output {form}"), yuan.env)[1])]
        for form in ("json", "toon", "csv", "table")
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--yuan", required=True, metavar="PATH", type=os.path.abspath)
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a model on Hugging Face")
    parser.add_argument("--transcript", action="store_true", help="also print every call and its output")
    args = parser.parse_args()
    tokenizer = Tokenizer.from_pretrained(args.tokenizer).compile()

    def count(text: str) -> int:
        return len(tokenizer.encode(text, add_special_tokens=False).ids)

    done = {}
    for way in WAYS:
        with fresh_services(args.yuan) as (yuan, apis):
            if way == "yuan":
                forms = output_forms(yuan, count)
            done[way] = list(perform(way, yuan, apis))
    for way in WAYS if args.transcript else []:
        for task, calls in zip(TASKS, done[way], strict=True):
            print(f"## {way}: {task.__doc__}")
            print(*(f"$ {call.typed}\n{call.read}[{count(call.read)} tokens]\n" for call in calls), sep="\n")
    report(done, count)
    print_table(["100 assets as", "Tokens"], forms)
    print(f"SKILL.md: {count(SKILL):,} tokens of {args.tokenizer}")
    if count(SKILL) >= SKILL_LIMIT:
        sys.exit(f"tokens: the skill must stay under {SKILL_LIMIT:,} tokens")


if __name__ == "__main__":
    main()
