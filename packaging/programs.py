"""Running other programs."""

import shutil
import subprocess
from pathlib import Path


def run(*words: object, allowed: tuple[int, ...] = (0,), cwd: Path | None = None, env: dict[str, str] | None = None) -> str:
    """Returns what the program printed. Its failure, or its absence, ends this one."""
    program = shutil.which(str(words[0]))
    if not program:
        raise SystemExit(f"{words[0]} is not installed")
    ran = subprocess.run([program, *map(str, words[1:])], stdout=subprocess.PIPE, encoding="utf-8", cwd=cwd, env=env)
    if ran.returncode not in allowed:
        raise SystemExit(f"{' '.join(map(str, words))} ended with status {ran.returncode}")
    return ran.stdout
