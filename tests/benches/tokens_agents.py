"""The moves of the scripted agents of tokens.py. Each may type only the inputs that it has been shown."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass

from rig import HERE, Failed, execute

SKILL = (HERE.parents[1] / "skills/yuan/SKILL.md").read_text()

# Shell functions that the curl agent writes for itself. `op` shows an operation in one of two ways.
_TOOLS = r"""
api() { p=$1; shift; curl -sSf -H "$AUTH" "$API$p" "$@"; }
ops() { jq -r '.paths|to_entries[]|.key as $p|.value|to_entries[]|"\(.key) \($p) \(.value.summary)"' $SPEC | grep -iE "$1"; }
doc() { jq -rc --arg m $1 --arg p $2 '. as $d|def r: walk(if type=="object" and ."$ref" then ."$ref" as $r
|$d|getpath($r/"/"|.[1:]) else . end); .paths[$p][$m]|'"$3" $SPEC; }
params() { doc get $1 '[.parameters|r[]|select(.in=="query").name]|join(" ")'; }
"""
_WHOLE_OPERATION = r"""op() { doc $1 $2 '{parameters,requestBody,reply:((select($m=="get").responses."200"|r)//null)}|r
|walk(if type=="object" then with_entries(select(.value!=null and (.key|startswith("x-")|not))) else . end)'; }
"""
_INPUTS_ONLY = r"""op() { doc $1 $2 'r|(.parameters[]?|select(.in=="query")|.+.schema),
((.parameters[]?|select(.in=="body")),.requestBody.content[]?|.schema|.required as $q|.properties|to_entries[]
|.key as $k|.value+{name:$k,required:any($q[]?;.==$k)})
|[.name,.format//.type,(select(.required)|"required"),.enum,.description]|flatten|map(values)|join(" ")'; }
"""
CURL_FUNCTIONS = {"curl": _TOOLS + _WHOLE_OPERATION, "lean curl": _TOOLS + _INPUTS_ONLY}


@dataclass(frozen=True)
class Call:
    purpose: str  # find, learn, look up, preview or do
    typed: str
    read: str


class Agent:
    """One task's shell, with stdout and stderr merged. `known` is what the agent has read before the task."""

    def __init__(self, env: Mapping[str, str], known: str = "", functions: str = "") -> None:
        self.calls: list[Call] = []
        self._env, self._known, self._functions = env, known, functions

    def run(self, purpose: str, *commands: str) -> str:
        """One call. Commands that do not need each other's output share it."""
        typed = "; ".join(commands)
        script = f"exec 2>&1; set -eo pipefail\n{self._functions}\n{typed}"
        read = execute([str(shutil.which("bash")), "-c", script], self._env)[1]
        self.calls.append(Call(purpose, typed, read))
        return read

    def expect(self, *texts: str) -> None:
        seen = self._known + "".join(call.read for call in self.calls)
        if unseen := [text for text in texts if text not in seen]:
            raise Failed(f"the agent has not been shown {unseen}")


class YuanAgent(Agent):
    """Does as the skill says. It searches with the flags of the skill's example."""

    def __init__(self, env: Mapping[str, str], service: str) -> None:
        super().__init__(env, known=SKILL)
        self._service = service

    def search(self, *queries: str) -> None:
        flags = re.findall(r"^yuan search .*--service demo(.*)$", SKILL, re.MULTILINE)[0]
        self.run("find", *(f"yuan search {words} --service {self._service}{flags}" for words in queries))

    def help_for(self, command: str, *flags: str) -> list[str]:
        """The command that shows a help page, or none if the search row of `command` names all of `flags`."""
        rows = [row for row in self.calls[0].read.splitlines() if re.search(rf"{command}\b(?! [a-z])", row)]
        if not rows:
            raise Failed(f"search did not find {command}")
        return [] if all(flag in rows[0] for flag in flags) else [f"{command} --help"]

    def learn(self, needs: Mapping[str, str]) -> None:
        """Reads the help of each command whose flags the search did not show."""
        if pages := [page for command, flags in needs.items() for page in self.help_for(command, *flags.split())]:
            self.run("learn", *pages)

    def do(self, *commands: str) -> str:
        self.expect(*re.findall(r"--[a-z-]+", " ".join(commands)))
        return self.run("do", *commands)

    def write(self, *commands: tuple[str, str]) -> str:
        """Previews each (command, field), then sends it and reads that field of the reply."""
        self.run("preview", *(f"{command} --dry-run --output toon" for command, _ in commands))
        return self.do(*(f"{command} --yes --jq .data.{field}" for command, field in commands))


class CurlAgent(Agent):
    """Is given the base address, the Authorization header and the description as a file."""

    def find(self, pattern: str, *wanted: str) -> None:
        self.run("find", f"ops '{pattern}'")
        self.expect(*(f"{operation} " for operation in wanted))

    def learn(self, *commands: str, inputs: str) -> None:
        self.run("learn", *commands)
        self.expect(*inputs.split())

    def do(self, *commands: str) -> str:
        return self.run("do", *commands)
