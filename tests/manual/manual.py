"""Checks the manual and the headers. `manual.py CHECK` prints each fault, and fails if any."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "doc").rglob("*.md"))]
HEADERS = sorted((ROOT / "include").rglob("*.h"))
DECLARATION = re.compile(r"^STARSOLVE_API [^;(]*?(\w+)\(", re.MULTILINE)
SHORT_NAME = re.compile(
    r"`((?:context|vector|matrix|solver|forest|restriction|basis|function|operator)_\w+)`"
)
CODE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def links_of(page: Path) -> list[str]:
    return re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub("`[^`]*`", "", CODE.sub("", read(page))))


def comments() -> Iterator[str]:
    declared = set()
    for header in HEADERS:
        text = read(header)
        for found in DECLARATION.finditer(text):
            declared.add(found[1])
            before = text[: found.start()]
            if not (before.endswith("*/\n") and before.rpartition("/*")[2].startswith("*")):
                yield f"{header.name}: {found[1]} has no /** comment */ of its own"
    for name in sorted(declared ^ set(read(ROOT / "tests/symbols.txt").split())):
        yield f"{name} is in only one of the headers and tests/symbols.txt"


def names() -> Iterator[str]:
    known = set(re.findall(r"\w+", "".join(map(read, HEADERS))))
    for page in PAGES:
        named = set(re.findall(r"\bstarsolve_[a-z0-9_]*[a-z0-9]\b", read(page)))
        if page.name == "peers.md":
            named |= {f"starsolve_{short}" for short in SHORT_NAME.findall(read(page))}
        for name in sorted(named - known):
            yield f"{page.name} names {name}, which no header has"


def anchors(page: Path) -> set[str]:
    titles = re.findall(r"^#+ (.*)", CODE.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links() -> Iterator[str]:
    for page in PAGES:
        for link in links_of(page):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{page.name}: {link} leads nowhere"


def index() -> Iterator[str]:
    page = ROOT / "doc/index.md"
    listed = {(page.parent / link.partition("#")[0]).resolve() for link in links_of(page)}
    for missing in sorted(set(PAGES[1:]) - listed - {page}):
        yield f"index.md does not list {missing.name}"


def lines_of(code: str) -> str:
    return "\n" + "".join(line.strip() + "\n" for line in code.splitlines())


def tutorials() -> Iterator[str]:
    for page in sorted((ROOT / "doc/tutorials").glob("*.md")):
        sources = [lines_of(read(page.parent / to)) for to in links_of(page) if to.endswith(".c")]
        blocks = [code for language, code in CODE.findall(read(page)) if language == "c"]
        if not blocks:
            yield f"{page.name} shows no code"
        for code in blocks:
            if not any(lines_of(code) in source for source in sources):
                yield f"{page.name}: no example that it links has the lines\n{code}"


if __name__ == "__main__":
    CHECKS = {check.__name__: check for check in (comments, names, links, index, tutorials)}
    sys.exit("\n".join(CHECKS[sys.argv[1]]()) or 0)
