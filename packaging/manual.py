"""Man pages, made from the binary's own help: one for yuan, and one for each built-in command with its verbs."""

import os
import re
import tempfile
from pathlib import Path

import archive
from programs import run

ARCHIVE = "yuan-man.tar.gz"


def literal(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-")


def commands_in(page: str) -> list[str]:
    listed = re.search(r"^Commands:\n((?:  .*\n)+)", page, re.MULTILINE)
    return re.findall(r"^  (\S+)", listed[1], re.MULTILINE) if listed else []


def roff(page: str, heading: str) -> list[str]:
    """A help page's `Title:` lines become headings, and its rows of two columns tagged paragraphs."""
    lines = []
    for line in filter(None, page.splitlines()):
        if titled := re.fullmatch(r"([A-Z][a-z ]+):( yuan .*)?", line):
            title = "Synopsis" if titled[2] else titled[1]
            lines += [f"{heading} {title.upper()}", *([literal(titled[2].strip())] if titled[2] else [])]
        elif row := re.fullmatch(r" +(\S.*?)  +(\S.*)", line):
            lines += [".TP", f"\\fB{literal(row[1])}\\fR", literal(row[2])]
        else:
            lines += [".PP", literal(line.strip())]
    return lines


def write(binary: Path, version: str, path: Path) -> None:
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "YUAN_HOME": home, "YUAN_LANG": "en", "YUAN_NO_DAEMON": "1"}

        def help_of(words: list[str]) -> str:
            return run(binary, *words, "--help", env=environment)

        def verbs(words: list[str], page: str) -> list[str]:
            lines = []
            for verb in commands_in(page):
                verb_page = help_of([*words, verb])
                lines += [f".SH {' '.join([*words, verb]).upper()}", *roff(verb_page, ".SS"), *verbs([*words, verb], verb_page)]
            return lines

        def man_page(words: list[str], related: list[str]) -> tuple[str, bytes]:
            name, page = "-".join(["yuan", *words]), help_of(words)
            about, rest = page.split("\n", 1)
            lines = [f'.TH {name.upper()} 1 "" "yuan {version}"', ".SH NAME", literal(f"{name} - {about}")]
            lines += roff(rest, ".SH") + (verbs(words, page) if words else [])
            lines += [".SH SEE ALSO", literal(", ".join(f"{other}(1)" for other in related)), ""]
            return f"man1/{name}.1", "\n".join(lines).encode()

        commands = commands_in(help_of([]))
        pages = [man_page([], [f"yuan-{name}" for name in commands]), *(man_page([name], ["yuan"]) for name in commands)]
    archive.write(path, dict(pages))
