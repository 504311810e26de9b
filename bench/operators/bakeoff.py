#!/usr/bin/env python3
"""Runs the bake-off problems BP1 to BP6 with StarSolve and libCEED, and compares their throughput.

Both get the same bent box of trilinear hexahedra, and must give the same vectors. LIBCEED_ROOT
names an installation of libCEED; bench/get-peers.sh installs one without CUDA.
"""

from __future__ import annotations

import argparse
import itertools
import json
import sys
import time
from dataclasses import asdict
from pathlib import Path

from curves import Result, check, plot, tables
from programs import ROOT, Process, find_driver

SIZES = {"cpu": "1e4,1e5,1e6", "cuda": "1e4,1e5,1e6,1e7,3e7"}


def integers(text: str) -> list[int]:
    """Reads a list such as 1,3-5."""
    ranges = [[int(end) for end in part.split("-")] for part in text.split(",")]
    return [number for ends in ranges for number in range(ends[0], ends[-1] + 1)]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--device", choices=["cpu", "cuda"], default="cpu")
    add("--problems", type=integers, default="1-6", metavar="LIST", help="(default: 1-6)")
    add("--degrees", type=integers, default="1-8", metavar="LIST", help="(default: 1-8)")
    add("--sizes", metavar="LIST", help=f"in DoFs (default: {SIZES})")
    add("--geometry", default="stored,recomputed", metavar="LIST", help="StarSolve's")
    add("--peer", default="stored,recomputed", metavar="LIST", help="libCEED's geometry, or none")
    add("--backend", default="", help="libCEED's (default: /cpu/self/avx/blocked, /gpu/cuda/gen)")
    add("--options", default="", metavar="TEXT", help="StarSolve's key=value options")
    add("--cores", type=integers, metavar="LIST", help="StarSolve's, or 0 for all (default: 1)")
    add("--iterations", type=int, default=40, metavar="N", help="of CG, or 0 (default: 40)")
    add("--seconds", type=float, default=0.1, help="to spend on one figure (default: 0.1)")
    add("--shuffle", action="store_true", help="put the cells in random order")
    add("--cpu-time", action="store_true", help="for one core of a busy machine")
    add("--jobs", type=int, default=1, metavar="N", help="set N up at once; no GPU memory figure")
    add("--deadline", type=float, metavar="SECONDS", help="start nothing after this long")
    add("--brief", action="store_true", help="print only the throughput")
    add("--json", type=Path, metavar="FILE", help="write the figures, again after every run")
    add("--load", type=Path, nargs="+", metavar="FILE", help="show such files, and run nothing")
    add("--plot", type=Path, metavar="FILE", help="draw the throughput as an SVG")
    add("--by", choices=["size", "degree"], default="size", help="the plot's axis (default: size)")
    add("--build", type=Path, default=ROOT / "build", metavar="DIR", help="StarSolve's")
    add("--drivers", type=Path, metavar="DIR", help="prebuilt operators-* drivers, used first")
    return parser.parse_args()


def list_runs(arguments: argparse.Namespace) -> list[list[Result]]:
    """A run is one process, with one kernel and all the sizes."""
    on_cores = arguments.device == "cpu"
    sizes = sorted(map(float, (arguments.sizes or SIZES[arguments.device]).split(",")))
    series = [("libCEED", g, int(on_cores)) for g in arguments.peer.split(",") if g != "none"]
    for cores in arguments.cores or [int(on_cores)]:
        series += [("StarSolve", geometry, cores) for geometry in arguments.geometry.split(",")]
    return [
        [Result(library, geometry, cores, problem, degree, size) for size in sizes]
        for problem, degree in itertools.product(arguments.problems, arguments.degrees)
        for library, geometry, cores in series
    ]


def run_together(
    runs: list[list[Result]], drivers: dict[str, Path], arguments: argparse.Namespace
) -> None:
    """They set up at the same time, and are then measured one by one while the others sleep."""
    flags = [f"--{key}={vars(arguments)[key]}" for key in ("device", "iterations", "seconds")]
    flags += ["--shuffle"] * arguments.shuffle + ["--clock=cpu"] * arguments.cpu_time
    options = {"StarSolve": arguments.options, "libCEED": arguments.backend}
    processes = []
    for run in runs:
        command = [str(drivers[run[0].library]), *flags, f"--options={options[run[0].library]}"]
        processes.append(Process(command, run, run[0].cores))
    for index in range(len(runs[0])):
        for process in processes:
            process.end_step(index)
        for process in processes:
            process.begin_step()
            process.end_step(index)
            if len(processes) > 1:
                process.results[index].figures.pop("device_bytes", None)
        for process in processes:
            process.begin_step()
    for process in processes:
        process.close()


def measure(arguments: argparse.Namespace) -> list[Result]:
    runs, drivers, start = list_runs(arguments), {}, time.monotonic()
    for library in {run[0].library for run in runs}:
        driver = find_driver(library, arguments.build, arguments.drivers)
        if not driver:
            sys.exit(2)
        drivers[library] = driver
    results: list[Result] = []
    for first in range(0, len(runs), arguments.jobs):
        if arguments.deadline and time.monotonic() - start > arguments.deadline:
            break
        together = runs[first : first + arguments.jobs]
        run_together(together, drivers, arguments)
        results += itertools.chain(*together)
        progress = f"{first + len(together)} of {len(runs)} runs, {time.monotonic() - start:.0f} s"
        print(progress, file=sys.stderr, flush=True)
        if arguments.json:
            arguments.json.write_text(json.dumps([asdict(result) for result in results]) + "\n")
    return results


def main() -> int:
    arguments = parse_arguments()
    if arguments.load:
        results = [Result(**r) for path in arguments.load for r in json.loads(path.read_text())]
        results = [r for r in results if r.problem in arguments.problems]
        results = [r for r in results if r.degree in arguments.degrees]
        if arguments.sizes:
            results = [r for r in results if r.size in map(float, arguments.sizes.split(","))]
    else:
        results = measure(arguments)
    comparisons = check(results)
    print(tables(results, arguments.brief))
    print(f"{comparisons} of {len(results)} results were checked against another")
    if arguments.plot:
        arguments.plot.write_text(plot(results, arguments.by == "size"), encoding="utf-8")
    return 1 if any(result.error for result in results) else 0


if __name__ == "__main__":
    sys.exit(main())
