#!/usr/bin/env python3
"""Runs StarSolve's direct solvers beside CHOLMOD, PARDISO, cuDSS and MUMPS, and compares them.

Each solver gets the same matrix in a process of its own, warms up on another matrix, and has its
answers checked. bench/get-peers.sh installs the peers; CHOLMOD_ROOT, PARDISO_ROOT, CUDSS_ROOT and
MUMPS_ROOT name other installations. Only cuDSS and MUMPS are run on LDLt and LU. MPIEXEC replaces
"mpirun --bind-to none".
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from drivers import NAMES, PEERS, ROOT, find_driver
from results import WORST_BACKWARD_ERROR, Result, compare, plot, tables

DEFAULT_MATRICES = {
    "cpu": "lap3d:50 lap2d:700 block3d:24",
    "cuda": "lap3d:30 lap3d:64 lap3d:100 lap3d:140 lap2d:1000 lap2d:2000 block3d:40 block3d:64",
}
SEEDS = {"no": [0], "yes": [1], "both": [0, 1]}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("matrices", nargs="*", metavar="MATRIX", help="a model, real Matrix Market or graph file")
    add("--device", choices=["cpu", "cuda"], default="cpu", help="for StarSolve (default: cpu)")
    add("--method", choices=["cholesky", "ldlt", "lu"], help="default: a model's own, or cholesky")
    add("--ranks", type=int, default=1, metavar="N", help="StarSolve's (default: 1)")
    add("--mumps-ranks", type=int, metavar="N", help="default: one for each core")
    add("--peers", metavar="LIST", help="of cholmod,pardiso,cudss,mumps, or none")
    add("--peer-options", default="", metavar="TEXT", help="see the head of the peer's driver")
    add("--permute", choices=SEEDS, default="no", help="apply a random symmetric permutation")
    add("--repeats", type=int, default=3, metavar="N", help="refactors and solves (default: 3)")
    add("--analyses", type=int, default=1, metavar="N", help="first solutions (default: 1)")
    add(
        "--columns", type=int, default=64, metavar="N", help="of the wide solve, or 0 (default: 64)"
    )
    add("--options", default="", metavar="TEXT", help="StarSolve's key=value options")
    add("--timeout", type=float, metavar="SECONDS", help="for one solver on one matrix")
    add("--json", type=Path, metavar="FILE", help="write the figures, again after every run")
    add("--plot", type=Path, metavar="FILE", help="write the ratios as an SVG")
    add(
        "--build", type=Path, default=ROOT / "build", metavar="DIR", help="StarSolve's build folder"
    )
    add("--drivers", type=Path, metavar="DIR", help="prebuilt cholesky-* drivers, used first")
    add("--build-only", action="store_true", help="build the peers' drivers and print their paths")
    arguments = parser.parse_intermixed_args()
    listed = PEERS[arguments.device] if arguments.peers is None else arguments.peers.split(",")
    arguments.required = arguments.peers is not None
    arguments.peers = [peer for peer in dict.fromkeys(listed) if peer != "none"]
    for peer in arguments.peers:
        if peer not in NAMES or peer == "starsolve":
            parser.error(f"unknown peer {peer!r}; choose from cholmod, pardiso, cudss, mumps, none")
    return arguments


def run(solver: str, driver: Path, matrix: str, seed: int, arguments: argparse.Namespace) -> Result:
    result = Result(matrix + (" permuted" if seed else ""), solver)
    own_device = "cuda" if solver in PEERS["cuda"] else "cpu"
    device = arguments.device if solver == "starsolve" else own_device
    command = [str(driver), matrix, f"--device={device}", f"--permute={seed}"]
    command += [f"--{k}={vars(arguments)[k]}" for k in ("analyses", "repeats", "columns")]
    options = arguments.options if solver == "starsolve" else arguments.peer_options
    command += [f"--options={options}", f"--method={arguments.method or ''}"]
    cores, env = len(os.sched_getaffinity(0)), dict(os.environ)
    ranks = {"starsolve": arguments.ranks, "mumps": arguments.mumps_ranks or cores}.get(solver, 1)
    if solver == "mumps":
        env["OPENBLAS_NUM_THREADS"] = str(max(cores // ranks, 1))
    if solver == "mumps" or ranks > 1:
        launcher = shlex.split(env.get("MPIEXEC", "mpirun --bind-to none"))
        command = [*launcher, "-n", str(ranks), *command, "--mpi"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, errors="replace", env=env) as process:
        try:
            output, messages = process.communicate(timeout=arguments.timeout)
        except subprocess.TimeoutExpired:
            process.terminate()  # which mpirun passes on to its ranks
            output, messages = process.communicate()[0], f"stopped after {arguments.timeout} s"
    for line in output.splitlines():
        if line.startswith('{"') and line.endswith("}"):
            figure = json.loads(line)
            result.version = figure.pop("version", result.version)
            result.figures.update(figure)
    if process.returncode != 0:
        result.error = f"{messages.strip()[-500:]} (exit status {process.returncode})"
    elif not result.accurate():
        result.error = f"the backward error is above {WORST_BACKWARD_ERROR}"
    return result


def save(results: list[Result], arguments: argparse.Namespace) -> None:
    keys = "device method ranks analyses repeats columns options peer_options"
    settings = {k: vars(arguments)[k] for k in keys.split()}
    record = {
        **settings,
        "cores": len(os.sched_getaffinity(0)),
        "results": [asdict(result) for result in results],
        "ratios": compare(results),
    }
    arguments.json.write_text(json.dumps(record, indent=1) + "\n")


def main() -> int:
    arguments = parse_arguments()
    drivers: dict[str, Path] = {}
    for solver in arguments.peers if arguments.build_only else ["starsolve", *arguments.peers]:
        driver = find_driver(solver, arguments.build.resolve(), arguments.drivers)
        if driver:
            drivers[solver] = driver
        elif solver == "starsolve" or arguments.required:
            return 2
    if arguments.build_only:
        print(*drivers.values(), sep="\n")
        return 0

    results: list[Result] = []
    for matrix in arguments.matrices or DEFAULT_MATRICES[arguments.device].split():
        for seed in SEEDS[arguments.permute]:
            for solver, driver in drivers.items():
                result = run(solver, driver, matrix, seed, arguments)
                results.append(result)
                outcome = result.error or f"solved in {result.figures['first_solution']:.3g} s"
                print(f"{result.matrix}, {NAMES[solver]}: {outcome}", file=sys.stderr, flush=True)
                if arguments.json:
                    save(results, arguments)
    ratios = compare(results)
    print(tables(results, ratios, arguments.columns))
    if arguments.plot:
        arguments.plot.write_text(plot(ratios))
    return 1 if any(result.error for result in results) else 0


if __name__ == "__main__":
    sys.exit(main())
