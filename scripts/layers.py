"""Checks that each file under src/ includes only what its folder may.

The rules are the table of folders in docs/architecture.md, so that the two cannot drift apart.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TABLE = ROOT / "docs/architecture.md"
SHARED = ["abi", "support"]


def read_rules() -> dict[str, list[str]]:
    table = TABLE.read_text().split("| `src/` |")[1].split("\n\n")[0]
    rows = re.findall(r"^\| `([\w/]+)` \|.*\|([^|]*)\|$", table, re.MULTILINE)
    return {folder: re.findall(r"`([\w/.]+)`", allowed) for folder, allowed in rows}


def is_in(path: str, place: str) -> bool:
    return path == place or path.startswith(place + "/")


def faults_of(file: Path, rules: dict[str, list[str]]) -> list[str]:
    path = file.relative_to(ROOT / "src").as_posix()
    folders = [folder for folder in rules if is_in(path, folder)]
    if not folders:
        return [f"src/{path}: error: its folder is not in docs/architecture.md; add a row there"]
    folder = max(folders, key=len)
    shared = SHARED if folder != "support" else []
    allowed = [folder, *shared, *rules[folder]]
    return [
        f"src/{path}:{number}: error: {folder} may not include {match[1]}; see docs/architecture.md"
        for number, line in enumerate(file.read_text().splitlines(), 1)
        if (match := re.match(r'#include "(.+)"', line))
        and not any(is_in(match[1], place) for place in allowed)
    ]


def main() -> int:
    rules = read_rules()
    faults = [fault for name in sys.argv[1:] for fault in faults_of(ROOT / name, rules)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
