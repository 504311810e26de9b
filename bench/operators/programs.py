"""Finds the bake-off's drivers, builds libCEED's, and talks to them."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from curves import Result

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
LIBCEED = Path(os.environ.get("LIBCEED_ROOT", ROOT / ".deps/libceed/libceed")).resolve()


def build_libceed(folder: Path) -> Path | None:
    if not (LIBCEED / "include/ceed.h").exists():
        print("no libCEED; set LIBCEED_ROOT, or try bench/get-peers.sh libceed", file=sys.stderr)
        return None
    program = folder / "operators-libceed"
    sources = [HERE / f"{name}.c" for name in ("box", "harness", "driver_libceed")]
    sources += [HERE.parent / f"{name}.c" for name in ("memory", "problem")]
    command = [
        *shlex.split(os.environ.get("CC", "cc")),
        *("-std=c11", "-D_GNU_SOURCE", "-O3", "-fopenmp-simd", "-ffp-contract=fast", "-pthread"),
        *shlex.split(os.environ.get("CFLAGS", "-march=native")),
        *(f"-I{ROOT}", f"-isystem{LIBCEED}/include", *map(str, sources), "-o", str(program)),
        *(f"-L{LIBCEED}/lib", f"-Wl,-rpath,{LIBCEED}/lib", "-Wl,--allow-shlib-undefined"),
        *("-lceed", "-lz", "-ldl", "-lm"),
    ]
    folder.mkdir(parents=True, exist_ok=True)
    return program if subprocess.run(command, check=False).returncode == 0 else None


def find_driver(library: str, build: Path, prebuilt: Path | None) -> Path | None:
    name = f"operators-{library.lower()}"
    if prebuilt and (prebuilt / name).exists():
        return prebuilt.resolve() / name
    folder = build.resolve() / "bench/operators"
    if library == "libCEED":
        return build_libceed(folder)
    if (folder / name).exists():
        return folder / name
    print(f"no StarSolve driver in {folder}; run ./quickstart.sh run first", file=sys.stderr)
    return None


class Process:
    """A driver that takes one step at a time: the set-up of a case, and then its measurement."""

    def __init__(self, command: list[str], results: list[Result], cores: int) -> None:
        environment = dict(os.environ)
        environment.setdefault("LIBCEED_INCLUDE", f"{LIBCEED}/include:{HERE}")
        if cores:
            environment["STARPU_NCPU"] = str(cores)
        if cores == 1:  # or all that are set up at once would share the first core
            environment["STARPU_WORKERS_NOBIND"] = "1"
        if "--device=cpu" in command:
            environment.setdefault("STARPU_NCUDA", "0")
        self.results = results
        self.messages = tempfile.TemporaryFile("w+", errors="replace")
        self.process = subprocess.Popen(
            [*command, "--paced", *(result.case() for result in results)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.messages,
            env=environment,
            bufsize=0,
        )

    def begin_step(self) -> None:
        assert self.process.stdin
        try:
            self.process.stdin.write(b"\n")
        except BrokenPipeError:
            pass  # end_step() reports it

    def end_step(self, index: int) -> None:
        assert self.process.stdout
        result = self.results[index]
        for line in self.process.stdout:
            if line.startswith(b'{"') and line.endswith(b"}\n"):
                figures = json.loads(line)
                result.version = figures.pop("version", result.version)
                result.figures.update(figures)
                return
        status = self.process.wait()
        self.messages.seek(0)
        result.error = f"{self.messages.read().strip()[-300:]} (exit status {status})"

    def close(self) -> None:
        self.process.communicate()
        self.messages.close()
