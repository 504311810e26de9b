#!/usr/bin/env python3
"""Times StarSolve beside its peers, and checks every answer.

Each solver gets the same input in a process of its own. subjects.py has each subject's problems
and solvers, and problems/ the generators, which need NumPy and SciPy. bench/get-peers.sh installs
peers. The exit status is 1 if StarSolve failed or was wrong.

  bench/run.py definite multigrid --device=cuda
  bench/run.py definite -p lap3d:50 -p matrix.mtx.gz -s starsolve -s cholmod --with=--columns=64
  bench/run.py krylov --against=OTHER/build/.libs --passes=5 -s starsolve

Words of the benchmark, for a problem, a solver or --with:
  --repeats=9 --seconds=0.5  a median has so many samples, or fewer if they take so long
  --accuracy=1e-13           the largest componentwise backward error of a right direct solve;
                             1e-12 in the subjects sequences, fill and structures
  --ranks=N|all              start with mpirun, or with what MPIEXEC says
  --permute=SEED             renumber a matrix at random
  --columns=N                also solve for so many right-hand sides
The head of each measure.c and driver has its others.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path

import drivers
import problems
from report import AGAINST, Result, Run, plot, summarize, tables
from subjects import SUBJECTS, Subject


def parse_arguments() -> argparse.Namespace:
    style = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=style)
    add = parser.add_argument
    add("subjects", nargs="*", metavar="SUBJECT", help=", ".join(SUBJECTS))
    add("--device", choices=["cpu", "cuda"], default="cpu", help="(default: cpu)")
    add("-p", "--problem", action="append", metavar="'NAME WORD...'", help="replaces the subject's")
    add("-s", "--solver", action="append", metavar="'NAME WORD...'", help="replaces the subject's")
    add("--with", dest="words", default="", metavar="'WORD...'", help="for every driver")
    add("--against", type=Path, metavar="DIR", help="also time the libstarsolve.so in this folder")
    add("--passes", type=int, default=1, metavar="N", help="processes for a figure, taking turns")
    add("--timeout", type=float, metavar="SECONDS", help="for one process")
    add("--json", type=Path, metavar="FILE", help="write the results, again after every process")
    add("--load", type=Path, nargs="+", metavar="FILE", help="show such results, and run nothing")
    add("--plot", type=Path, metavar="FILE", help="draw the last subject, with Matplotlib")
    add("--build", type=Path, default=drivers.ROOT / "build", metavar="DIR", help="StarSolve's")
    add("--drivers", type=Path, metavar="DIR", help="take all drivers from here, and build none")
    add("--folder", type=Path, metavar="DIR", help="keeps problems (default: BUILD/bench/cache)")
    data = os.environ.get("STARSOLVE_TEST_DATA")
    add("--data", type=Path, default=data, metavar="DIR", help="public matrices, by name")
    add("--prepare", choices=["problems", "drivers"], help="make these, and time nothing")
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.subjects if name not in SUBJECTS]:
        parser.error(f"unknown subject {unknown[0]!r}; choose from {', '.join(SUBJECTS)}")
    if not arguments.subjects and not arguments.load:
        parser.error(f"name a subject: {', '.join(SUBJECTS)}")
    if arguments.passes < 1:
        parser.error(f"--passes={arguments.passes} must be at least 1")
    if not all(text.strip() for text in (arguments.problem or []) + (arguments.solver or [])):
        parser.error("a problem or a solver needs a name")
    if arguments.against and not any(arguments.against.glob("libstarsolve.so*")):
        parser.error(f"{arguments.against} has no libstarsolve.so; a build keeps it in .libs")
    return arguments


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def prepare_problems(
    subjects: list[Subject], arguments: argparse.Namespace
) -> dict[tuple[str, str], list[str]]:
    """On all cores, before anything is timed. Gives the driver's arguments by form and problem."""
    folder = (arguments.folder or arguments.build / "bench/cache").resolve()
    folder.mkdir(parents=True, exist_ok=True)
    wanted = {}
    for form, problem in ((s.form, problem) for s in subjects for problem in s.problems):
        name, *words = shlex.split(f"{problem} {arguments.words}")
        seed = dict(word.partition("=")[::2] for word in words).get("--permute", "0")
        if not seed.isdigit():
            raise ValueError(f"--permute={seed} is not a whole number")
        wanted[form, problem] = name, form, int(seed)
    ready = {}
    with ProcessPoolExecutor(drivers.CORES) as pool:
        jobs = {
            what: pool.submit(problems.prepare, *what, folder, arguments.data)
            for what in dict.fromkeys(wanted.values())
        }
        for key, what in wanted.items():
            try:
                ready[key] = jobs[what].result()
            except ValueError as error:
                if arguments.problem:
                    raise ValueError(f"cannot make {what[0]}: {error}") from error
                say(f"{what[0]} is left out: {error}")
    return ready


def find_drivers(subject: Subject, arguments: argparse.Namespace) -> dict[str, Path]:
    """By solver. A peer that is missing is left out, unless it was asked for."""
    on_gpu = arguments.device == "cuda"
    solvers = arguments.solver or (subject.on_gpu if on_gpu else subject.on_cores)
    if not solvers:
        raise ValueError(f'"{subject.title}" needs --device={"cpu" if on_gpu else "cuda"}')
    found = {}
    for name in dict.fromkeys(solver.split()[0] for solver in solvers):
        program = (arguments.drivers or arguments.build / "bench") / f"{subject.family}-{name}"
        if name == "starsolve" or arguments.drivers:
            fault = "" if program.exists() else f"there is no {program}; run make first"
        else:
            fault = drivers.build_peer(subject.family, name, on_gpu, program)
        if fault and (name == "starsolve" or arguments.solver):
            raise ValueError(f"{name}: {fault}")
        if fault:
            say(f"{name} is left out: {fault}")
        else:
            found[name] = program.resolve()
    return {solver: found[solver.split()[0]] for solver in solvers if solver.split()[0] in found}


def measure(subjects: list[Subject], arguments: argparse.Namespace) -> list[Run]:
    """The solvers take turns on each problem, in the opposite order on every other pass."""
    only = arguments.prepare
    found = [] if only == "problems" else [find_drivers(s, arguments) for s in subjects]
    ready = {} if only == "drivers" else prepare_problems(subjects, arguments)
    runs: list[Run] = []
    for subject, programs in [] if only else zip(subjects, found):
        title = f"{subject.title} ({f'device={arguments.device} {arguments.words}'.strip()})"
        runs.append(Run(title, subject.family, subject.figures.split(), [*subject.stencils], []))
        turns: list[tuple[str, Path | None]] = []
        for solver in programs:
            is_paired = arguments.against and solver.startswith("starsolve")
            turns += [
                (solver, None),
                *([(solver, arguments.against.resolve())] if is_paired else []),
            ]
        order = [turn for k in range(arguments.passes) for turn in turns[:: (-1) ** k]]
        for problem in (p for p in subject.problems if (subject.form, p) in ready):
            for solver, library in order:
                words = [*ready[subject.form, problem], f"device={arguments.device}"]
                words += shlex.split(subject.words) + shlex.split(problem)[1:]
                words += shlex.split(solver)[1:] + shlex.split(arguments.words)
                result, start = Result(problem, solver + AGAINST * bool(library)), time.monotonic()
                command = drivers.command_for(programs[solver], words, library)
                drivers.run(result, command, library, arguments.timeout)
                runs[-1].results.append(result)
                say(
                    f"{problem}, {result.solver}: {time.monotonic() - start:.1f} s {result.failure}"
                )
                if arguments.json:
                    arguments.json.write_text(json.dumps([asdict(run) for run in runs]) + "\n")
        print(tables(runs[-1]), flush=True)
    return runs


def load(paths: list[Path]) -> list[Run]:
    """Results of one subject in several files are joined."""
    runs: dict[str, Run] = {}
    for saved in (run for path in paths for run in json.loads(path.read_text())):
        run = runs.setdefault(saved["title"], Run(**(saved | {"results": []})))
        run.results += [Result(**result) for result in saved["results"]]
    print(*map(tables, runs.values()), sep="\n")
    return list(runs.values())


def parts_of(name: str, arguments: argparse.Namespace) -> list[Subject]:
    """Those that have solvers for the device, if any has. Of parts that differ only in their
    problems and solvers, the first serves for those of the command line."""
    parts = SUBJECTS[name]
    if arguments.problem or arguments.solver:
        kinds = [(part.family, part.form) for part in parts]
        return [parts[kinds.index(kind)] for kind in dict.fromkeys(kinds)]
    return [p for p in parts if (p.on_gpu if arguments.device == "cuda" else p.on_cores)] or parts


def main() -> int:
    arguments = parse_arguments()
    subjects = [subject for name in arguments.subjects for subject in parts_of(name, arguments)]
    if arguments.problem:
        subjects = [replace(subject, problems=arguments.problem) for subject in subjects]
    try:
        runs = load(arguments.load) if arguments.load else measure(subjects, arguments)
    except (ValueError, OSError) as error:
        say(f"run.py: {error}")
        return 2
    if arguments.plot and runs:
        plot(runs[-1], arguments.plot)
    results = [result for run in runs for result in summarize(run).values()]
    return int(any(result.is_ours() and not result.is_right() for result in results))


if __name__ == "__main__":
    sys.exit(main())
