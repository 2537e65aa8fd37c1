"""Follows the pages of the guide that are named, in turn, in one shell and a copy of the repository.

Fails if a command does, or if a page shows a line that was not printed. Figures may differ, as they do between CPUs.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", re.MULTILINE)
BETWEEN = "=== the next command ==="


def copy_repository(to: Path) -> None:
    listed = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listed, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (to / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, to / name)


def steps_of(page: str) -> list[tuple[str, str]]:
    """Pairs each command of a console listing with its output, and a Python listing with any text right after it."""
    steps: list[tuple[str, str]] = []
    listings = FENCED.findall((ROOT / "docs" / f"{page}.md").read_text())
    for (language, body), (next_language, next_body) in pairwise([*listings, ("", "")]):
        if language == "console":
            steps += COMMAND.findall(body)
        elif (language, next_language) == ("python", "text"):
            steps.append((f"python - <<'END'\n{body}END\n", next_body))
    if not steps:
        raise SystemExit(f"{page} has nothing to run")
    return steps


def shape(text: str) -> str:
    return " ".join(re.sub(r"[-+]?\d([\d,.]*\d)?", "0", text).split())


def main() -> int:
    steps = [step for page in sys.argv[1:] for step in steps_of(page)]
    with tempfile.TemporaryDirectory() as scratch:
        clone, pins = Path(scratch, "clone"), Path(scratch, "pins.txt")
        copy_repository(clone)
        (clone / ".tools").symlink_to(ROOT / ".tools")
        pins.write_text("\n".join(tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"]["check"]))
        script = f"echo '{BETWEEN}'\n".join(command for command, _ in steps)
        start = time.monotonic()
        ran = subprocess.run(
            ["bash", "-e", "-c", script],
            cwd=clone,
            env=os.environ | {"PIP_CONSTRAINT": str(pins)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
    if ran.returncode:
        print(ran.stdout)
        return ran.returncode
    wrong = 0
    for (command, shown), printed in zip(steps, ran.stdout.split(BETWEEN), strict=True):
        missing = [line for line in shown.splitlines() if line != "…" and shape(line) not in shape(printed)]
        if missing:
            wrong += 1
            print(f"{command}\nprinted:{printed}\nand not:", *missing, sep="\n")
    print(f"{len(steps)} commands ran in {time.monotonic() - start:.0f} s, and {wrong} printed something else.")
    return min(wrong, 1)


if __name__ == "__main__":
    sys.exit(main())
