"""Rewrites the parts of the manual that come from the program's tables of flags and options.

    generate-manual.py STARSOLVE [--check]

With --check it changes nothing, and fails if a page is out of date.
"""

import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

DOC = Path(__file__).resolve().parent.parent / "doc"
ENTRY = re.compile(r"^  --([\w-]+)(\S*)(?:  \(default: (.*)\))?\n((?:      .*\n?)+)", re.MULTILINE)


class Entry(NamedTuple):
    key: str
    values: str
    default: str
    text: str


def run(program: str, *arguments: str) -> str:
    result = subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
    return result.stdout + result.stderr


def one_line(text: str) -> str:
    return " ".join(text.split())


def entries(block: str) -> list[Entry]:
    return [Entry(k, v, d, one_line(text)) for k, v, d, text in ENTRY.findall(block)]


def bounds(program: str, option: Entry) -> str:
    """The range of a numeric option, which the program names when it refuses a value."""
    if not re.search("INTEGER|NUMBER", option.values):
        return ""
    found = re.search(r"from \S+ to \S+(?=, not)", run(program, "info", f"--{option.key}=?"))
    if not found:
        sys.exit(f"the program gave no range for the option {option.key}")
    return " " + found[0].replace("e+0", "e").replace("e+", "e")


def options_table(program: str, blocks: list[str]) -> str:
    rows = ["| Key | Values | Default | Meaning |", "|---|---|---|---|"]
    for option in entries(next(block for block in blocks if block.startswith("Options"))):
        words = {"INTEGER": "an integer", "NUMBER": "a number"}
        values = ", ".join(words.get(v, f"`{v}`") for v in option.values[1:].split("|"))
        text = option.text.replace("|", "\\|")
        values += bounds(program, option)
        rows.append(f"| `{option.key}` | {values} | `{option.default}` | {text} |")
    return "\n" + "\n".join(rows) + "\n"


def roff(text: str) -> str:
    escaped = one_line(text).replace("\\", "\\e").replace("-", "\\-")
    return "\\&" + escaped if escaped.startswith((".", "'")) else escaped


def man_sections(blocks: list[str]) -> str:
    lines = [".SH SYNOPSIS"]
    for usage in re.split(r"^(?:Usage:)? +starsolve ", blocks[0], flags=re.MULTILINE)[1:]:
        lines += [".SY starsolve", roff(usage), ".YS"]
    lines.append(".SH COMMANDS")
    for name, text in re.findall(r"^(\w+) +(.*(?:\n .*)*)", blocks[1], re.MULTILINE):
        lines += [".TP", f".B {name}", roff(text)]
    lines.append(".SH OPTIONS")
    for block in filter(entries, blocks[2:]):
        lines += [".PP", roff(block.partition("\n  --")[0])]
        for entry in entries(block):
            default = f" (default: {entry.default})" if entry.default else ""
            values = roff(entry.values).replace("|", "|\\:")
            lines += [".TP", f"\\fB\\-\\-{roff(entry.key)}\\fP{values}", roff(entry.text + default)]
    return "\n".join(lines)


def main() -> int:
    program, checks = sys.argv[1], sys.argv[2:] == ["--check"]
    blocks = run(program, "--help").split("\n\n")
    parts = {"options.md": options_table(program, blocks), "starsolve.1": man_sections(blocks)}
    stale = False
    for name, part in parts.items():
        old = (DOC / name).read_text(encoding="utf-8")
        marks = re.search(r"Begin: make update-manual.*\n((?:.*\n)*).*End: make update-manual", old)
        if not marks:
            sys.exit(f"doc/{name} has lost the marks around its generated part")
        new = old[: marks.start(1)] + part + "\n" + old[marks.end(1) :]
        if new != old and checks:
            print(f"doc/{name} is out of date: run `make update-manual`")
            stale = True
        elif new != old:
            (DOC / name).write_text(new, encoding="utf-8")
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
