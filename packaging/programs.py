"""Running other programs."""

import shutil
import subprocess


def run(*words, allowed=(0,), **options) -> str:
    """Returns what the program printed. Its failure, or its absence, ends this one."""
    program = shutil.which(str(words[0]))
    if not program:
        raise SystemExit(f"{words[0]} is not installed")
    ran = subprocess.run([program, *map(str, words[1:])], stdout=subprocess.PIPE, encoding="utf-8", **options)
    if ran.returncode not in allowed:
        raise SystemExit(f"{' '.join(map(str, words))} ended with status {ran.returncode}")
    return ran.stdout
