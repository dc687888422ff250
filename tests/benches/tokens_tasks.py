"""The ten tasks of tokens.py: what is asked, the path of each agent, and what makes the outcome right."""

import csv
import http.client
import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from rig import Failed
from tokens_agents import CurlAgent, YuanAgent

REPO = "/repos/yuan/demo"
ISSUES = "/repos/{owner}/{repo}/issues"
LABELS = "/repos/{owner}/{repo}/labels"
LABEL_OF_ISSUE = {number: 1 + number % 7 % 3 for number in range(5, 251, 5)}
CLOSED_ISSUES = range(25, 251, 25)


@dataclass(frozen=True)
class Api:
    """A service as the checks see it, through neither agent."""

    url: str
    authorization: str
    spec: Path

    def send(self, method: str, path: str, body: object = None) -> Any:
        base = urlsplit(self.url)
        headers = {"Authorization": self.authorization, "Content-Type": "application/json"}
        with closing(http.client.HTTPConnection(base.netloc, timeout=30)) as connection:
            connection.request(method, base.path + path, json.dumps(body) if body else None, headers)
            reply = connection.getresponse()
            if reply.status >= 300:
                raise Failed(f"{method} {path}: HTTP {reply.status}")
            return json.load(reply)

    def get(self, path: str, **query: object) -> Any:
        return self.send("GET", f"{path}?{urlencode(query)}")


def label_and_close_issues(gitea: Api) -> None:
    for number, label in LABEL_OF_ISSUE.items():
        gitea.send("POST", f"{REPO}/issues/{number}/labels", {"labels": [f"label-{label:02}"]})
    for number in CLOSED_ISSUES:
        gitea.send("PATCH", f"{REPO}/issues/{number}", {"state": "closed"})


def every(assets: Api, path: str) -> list[dict[str, Any]]:
    pages = range(1, assets.get(path)["total"] // 1000 + 2)
    return [row for page in pages for row in assets.get(path, page=page, page_size=1000)["items"]]


def shows(answer: str, rows: Iterable[Sequence[object]]) -> bool:
    """Whether the answer is these rows and no others, as comma-separated lines under at most one heading."""
    wanted = sorted([str(cell) for cell in row] for row in rows)
    given = list(csv.reader(line.strip() for line in answer.splitlines()))
    return bool(wanted) and wanted in (sorted(given), sorted(given[1:]))


class Task(ABC):
    """The docstring of each task is what the person asks."""

    name: str
    service: str

    @abstractmethod
    def with_yuan(self, agent: YuanAgent) -> str: ...

    @abstractmethod
    def with_curl(self, agent: CurlAgent) -> str: ...

    @abstractmethod
    def is_right(self, api: Api, answer: str) -> bool: ...


class ReadIssue(Task):
    """What are the title, state and body of issue 42 in yuan/demo?"""

    name, service = "Read an issue", "gitea"

    def with_yuan(self, agent: YuanAgent) -> str:
        agent.search("get an issue")
        agent.learn({"yuan gitea repos issues get": ""})
        return agent.do("yuan gitea repos issues get yuan demo 42 --jq '.data|.title,.state,.body'")

    def with_curl(self, agent: CurlAgent) -> str:
        agent.find(" get an? .*issue", f"get {ISSUES}/{{index}}")
        return agent.do(f"api {REPO}/issues/42 | jq -r '.title,.state,.body'")

    def is_right(self, api: Api, answer: str) -> bool:
        return answer == "Issue 042\nopen\nBody of issue 042.\n"


class CountByLabel(Task):
    """How many open issues carry each of the labels, by name?"""

    name, service = "Count open issues by label (5 pages)", "gitea"
    count = r'.labels[].name]|group_by(.)[]|"\(.[0]),\(length)"'

    def with_yuan(self, agent: YuanAgent) -> str:
        agent.search("list issues of a repository")
        agent.learn({"yuan gitea repos issues list": "--state"})
        return agent.do(f"yuan gitea repos issues list yuan demo --state open --page-all --jq '[.data[]{self.count}'")

    def with_curl(self, agent: CurlAgent) -> str:
        agent.find(" list .*repo.*issues", f"get {ISSUES}")
        agent.learn(f"op get {ISSUES}", inputs="state open page limit")
        page = f'api "{REPO}/issues?state=open&limit=50&page=$n"'
        return agent.do(
            f'for ((n=1;;n++)); do r=$({page}); [ "$r" = [] ] && break; echo "$r"; done | jq -rs \'[.[][]{self.count}\''
        )

    def is_right(self, api: Api, answer: str) -> bool:
        labels = (f"label-{label:02}" for number, label in LABEL_OF_ISSUE.items() if number not in CLOSED_ISSUES)
        return shows(answer, Counter(labels).items())


class RecolourLabel(Task):
    """Set the color of the label named label-37 to #ff0000."""

    name, service = "Recolour a label, by name", "gitea"
    pick = """[]|select(.name=="label-37").id"""

    def with_yuan(self, agent: YuanAgent) -> str:
        agent.search("edit a label")
        update = "yuan gitea repos labels update"
        look_up = f"yuan gitea repos labels list yuan demo --page-all --jq '.data{self.pick}'"
        label = agent.run("look up", *agent.help_for(update, "--color"), look_up).split()[-1]
        return agent.write((f"{update} yuan demo {label} --color '#ff0000'", "color"))

    def with_curl(self, agent: CurlAgent) -> str:
        agent.find("repo}/label", f"get {LABELS}", f"patch {LABELS}/{{id}}")
        label = agent.run("look up", f"op patch {LABELS}/{{id}}", f"api {REPO}/labels | jq '.{self.pick}'").split()[-1]
        agent.expect("color")
        return agent.do(f"""api {REPO}/labels/{label} -X PATCH --json '{{"color":"#ff0000"}}' | jq -r .color""")

    def is_right(self, api: Api, answer: str) -> bool:
        return [label["name"] for label in api.get(f"{REPO}/labels") if label["color"] == "ff0000"] == ["label-37"]


class OpenIssue(Task):
    """Open an issue "Login fails" that says "Seen on Safari 18.", and tell me its number."""

    name, service = "Open an issue", "gitea"

    def with_yuan(self, agent: YuanAgent) -> str:
        agent.search("create an issue")
        create = "yuan gitea repos issues create"
        agent.learn({create: "--title --body"})
        return agent.write((f"{create} yuan demo --title 'Login fails' --body 'Seen on Safari 18.'", "number"))

    def with_curl(self, agent: CurlAgent) -> str:
        agent.find("create.*issue", f"post {ISSUES}")
        agent.learn(f"op post {ISSUES}", inputs="title body")
        return agent.do(f"""api {REPO}/issues --json '{{"title":"Login fails","body":"Seen on Safari 18."}}' | jq .number""")

    def is_right(self, api: Api, answer: str) -> bool:
        issue = api.get(f"{REPO}/issues/{int(answer)}")
        return (issue["title"], issue["body"]) == ("Login fails", "Seen on Safari 18.")


class CommentAndClose(Task):
    """Comment "Fixed in 1.2." on issue 17, and close it."""

    name, service = "Comment on an issue and close it", "gitea"

    def with_yuan(self, agent: YuanAgent) -> str:
        agent.search("comment on an issue", "close an issue")
        comment, update = "yuan gitea repos issues comments create", "yuan gitea repos issues update"
        agent.learn({comment: "--body", update: "--state"})
        return agent.write(
            (f"{comment} yuan demo 17 --body 'Fixed in 1.2.'", "id"), (f"{update} yuan demo 17 --state closed", "state")
        )

    def with_curl(self, agent: CurlAgent) -> str:
        comment, update = f"post {ISSUES}/{{index}}/comments", f"patch {ISSUES}/{{index}}"
        agent.find(" (add|create).*comment|(close|edit|update).* issue", comment, update)
        agent.learn(f"op {comment}", f"op {update}", inputs="body state")
        return agent.do(
            f"""api {REPO}/issues/17/comments --json '{{"body":"Fixed in 1.2."}}' | jq .id""",
            f"""api {REPO}/issues/17 -X PATCH --json '{{"state":"closed"}}' | jq -r .state""",
        )

    def is_right(self, api: Api, answer: str) -> bool:
        comments = [comment["body"] for comment in api.get(f"{REPO}/issues/17/comments")]
        return comments == ["Fixed in 1.2."] and api.get(f"{REPO}/issues/17")["state"] == "closed"


class OverdueLoans(Task):
    """Which loans are overdue?"""

    name, service = "List overdue loans", "assets"

    def with_yuan(self, agent: YuanAgent) -> str:
        agent.search("overdue loans")
        agent.learn({"yuan assets reports overdue": ""})
        return agent.do("yuan assets reports overdue --output toon")

    def with_curl(self, agent: CurlAgent) -> str:
        agent.find("overdue", "get /reports/overdue")
        return agent.do("""api /reports/overdue | jq -r '.items|(.[0]|keys_unsorted),map([.[]])[]|join(",")'""")

    def is_right(self, api: Api, answer: str) -> bool:
        return shows(answer, (list(loan.values()) for loan in every(api, "/reports/overdue")))


def id_of(path: str, query: str) -> str:
    """The curl command that prints the IDs of the records that match."""
    return f"api {path} -G --data-urlencode {query} | jq '.items[].id'"


class Holdings(Task):
    """Give the tag and name of everything that 张三 holds."""

    name, service = "What a person holds, by name", "assets"

    def with_yuan(self, agent: YuanAgent) -> str:
        agent.search("what a person holds")
        agent.learn({"yuan assets reports holdings": "--holder"})
        return agent.do("yuan assets reports holdings --holder name:张三 --fields tag,name --output toon")

    def with_curl(self, agent: CurlAgent) -> str:
        agent.find("^get.*(holds|people)", "get /reports/holdings", "get /org/users")
        agent.learn("op get /reports/holdings", "params /org/users", inputs="holder name")
        holder = id_of("/org/users", "name=张三")
        return agent.do(f"""api /reports/holdings?holder=$({holder}) | jq -r '.items[]|[.tag,.name]|join(",")'""")

    def is_right(self, api: Api, answer: str) -> bool:
        return shows(answer, ((it["tag"], it["name"]) for it in every(api, "/assets") if it["holder_name"] == "张三"))


class CommonModels(Task):
    """Which five models are the most common, leaving out assets whose status is scrapped?"""

    name, service = "The five commonest models (2 pages)", "assets"
    count = r'|select(.status!="scrapped").model]|group_by(.)|sort_by(-length)[:5][]|"\(.[0]),\(length)"'

    def with_yuan(self, agent: YuanAgent) -> str:
        agent.search("count assets by model")
        agent.learn({"yuan assets assets list": ""})
        return agent.do(f"yuan assets assets list --page-all --jq '[.data[]{self.count}'")

    def with_curl(self, agent: CurlAgent) -> str:
        agent.find(" (count|list or search) .*assets", "get /assets")
        agent.learn("op get /assets", inputs="page page_size")
        page = """api "/assets?page_size=1000&page=$n" | jq -c '.items[]'"""
        return agent.do(f'for ((n=1;;n++)); do r=$({page}); [ "$r" ] || break; echo "$r"; done | jq -rs \'[.[]{self.count}\'')

    def is_right(self, api: Api, answer: str) -> bool:
        counts = Counter(asset["model"] for asset in every(api, "/assets") if asset["status"] != "scrapped")
        return shows(answer, sorted(counts.items(), key=lambda pair: (-pair[1], pair[0] or ""))[:5])


class Lend(Task):
    """Lend the laptop with the tag LT-0001 to 李四 until 2099-01-31."""

    name, service = "Lend a laptop, by tag and name", "assets"

    def with_yuan(self, agent: YuanAgent) -> str:
        agent.search("lend a laptop")
        agent.learn({"yuan assets assets lend": "--holder --due-date"})
        return agent.write(("yuan assets assets lend tag:LT-0001 --holder name:李四 --due-date 2099-01-31", "status"))

    def with_curl(self, agent: CurlAgent) -> str:
        agent.find("lend|list or search (people|assets)", "post /assets/{id}/lend", "get /org/users", "get /assets")
        agent.learn("op post /assets/{id}/lend", "params /assets", "params /org/users", inputs="holder due_date tag name")
        asset, holder = agent.run("look up", id_of("/assets", "tag=LT-0001"), id_of("/org/users", "name=李四")).split()
        return agent.do(f"""api /assets/{asset}/lend --json '{{"holder":{holder},"due_date":"2099-01-31"}}' | jq -r .status""")

    def is_right(self, api: Api, answer: str) -> bool:
        [asset] = api.get("/assets", tag="LT-0001")["items"]
        return (asset["status"], asset["holder_name"], asset["due_date"]) == ("on_loan", "李四", "2099-01-31")


class IssueStock(Task):
    """Issue 2 of the consumable A4打印纸 to 张三, from the location 上海总部/库房."""

    name, service = "Issue stock, by three names", "assets"

    def with_yuan(self, agent: YuanAgent) -> str:
        agent.search("issue consumables to a person")
        create = "yuan assets consumables stock-outs create"
        agent.learn({create: "--consumable --quantity --recipient --location"})
        agent.expect("path:")
        inputs = "--consumable name:A4打印纸 --quantity 2 --recipient name:张三 --location path:上海总部/库房"
        return agent.write((f"{create} {inputs}", "id"))

    def with_curl(self, agent: CurlAgent) -> str:
        names = {"/consumables": "name=A4打印纸", "/org/users": "name=张三", "/org/locations": "path=上海总部/库房"}
        create = "post /consumables/stock-outs"
        agent.find("issue consum|list.*(consumables|people|locations)", create, *(f"get {path}" for path in names))
        lists = (f"params {path}" for path in names)
        agent.learn(f"op {create}", *lists, inputs="consumable quantity recipient location name path")
        what, who, where = agent.run("look up", *(id_of(*pair) for pair in names.items())).split()
        body = f'{{"consumable":{what},"quantity":2,"recipient":{who},"location":{where}}}'
        return agent.do(f"api /consumables/stock-outs --json '{body}' | jq .id")

    def is_right(self, api: Api, answer: str) -> bool:
        records = every(api, "/consumables/stock-outs")
        fields = ("consumable_name", "quantity", "recipient_name", "location_name")
        made = [[record[field] for field in fields] for record in records if record["id"] == int(answer)]
        return made == [["A4打印纸", 2, "张三", "上海总部/库房"]]


TASKS: list[Task] = [
    *(ReadIssue(), CountByLabel(), RecolourLabel(), OpenIssue(), CommentAndClose()),
    *(OverdueLoans(), Holdings(), CommonModels(), Lend(), IssueStock()),
]
