"""The results as tables, with the ratios between solvers, and as a plot."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import geometric_mean, median

AGAINST, BEST = " (against)", "the best peer"
TIMES = (
    *("start", "cold", "load", "mesh", "build", "order", "analyse", "factor", "setup", "first"),
    *("setup_solve", "refactor", "factor_alone", "solve", "step", "solve_many", "apply"),
    *("iteration", "broadcast", "reduce", "queued_broadcast", "queued_reduce", "read"),
)
# A figure's heading, unit and format.
COLUMNS = {
    "n": ("n", 1.0, ".0f"),
    **{name: (name.replace("_", " "), 1e-3, ".4g") for name in TIMES},
    "worst_step": ("worst/median", 1.0, ".2f"),
    "error": ("backward error", 1.0, ".0e"),
    **{name: (name, 1.0, ".0e") for name in ("residual", "difference")},
    **{f"{name}_rate": (f"{name} GDoF/s", 1e9, ".3g") for name in ("apply", "iteration")},
    "solve_rate": ("solve MDoF/s", 1e6, ".3g"),
    **{f"{name}_rate": (f"{name} GB/s", 1e9, ".4g") for name in ("cg", "copy", "text")},
    **{f"{name}_bytes": (f"{name} MB", 1e6, ".0f") for name in ("host", "added", "device")},
    "factor_nnz": ("factor nnz", 1.0, ".2e"),
    "flops": ("flops", 1.0, ".2e"),
    "share": ("rank's share", 1.0, ".2f"),
    **{
        name: (name, 1.0, ".0f")
        for name in ("iterations", "refinements", "factorizations", "delayed", "perturbed")
    },
}
ERRORS = ("error", "residual", "difference")
WORST_OF_PASSES = ("wrong", "factorizations", *ERRORS)
FINGERPRINTS = {"product": 1e-11, "iterate": 1e-8}


@dataclass
class Result:
    """One process, or the medians of several."""

    problem: str
    solver: str
    version: str = ""
    failure: str = ""
    figures: dict[str, float] = field(default_factory=dict)
    spread: float = 0  # of the first compared figure: its range over its median

    def is_ours(self) -> bool:
        return self.solver.startswith("starsolve")

    def is_right(self) -> bool:
        return not self.failure and not self.figures.get("wrong")


@dataclass
class Run:
    """All that a subject's tables need."""

    title: str
    family: str
    compared: list[str]
    stencils: list[str]
    results: list[Result]


def compare_fingerprints(results: list[Result]) -> None:
    """Holds each operator's vectors against a peer's, or else against the first solver's."""
    references: dict[str, Result] = {}
    for result in sorted((r for r in results if not r.failure), key=Result.is_ours):
        own, other = result.figures, references.setdefault(result.problem, result).figures
        gaps = {
            kind: max(abs(own[key] - other[key]) for key in (f"{kind}_norm", f"{kind}_dot"))
            / other[f"{kind}_norm"]
            for kind in FINGERPRINTS
            if f"{kind}_norm" in own and f"{kind}_norm" in other and own is not other
        }
        if gaps:
            own["difference"] = gaps["product"]
            own["wrong"] = any(not gap <= FINGERPRINTS[kind] for kind, gap in gaps.items())


def with_rates(figures: dict[str, float], run: Run) -> dict[str, float]:
    rates = {}
    if "iteration" in run.compared and figures.get("iterations") and "solve" in figures:
        # CG with Jacobi moves the compressed rows and twelve vectors.
        rates["iteration"] = figures["solve"] / figures["iterations"]
        rates["cg_rate"] = (12 * figures["entries"] + 100 * figures["n"]) / rates["iteration"]
    for name in {"operators": ["apply", "iteration"], "pde": ["solve"]}.get(run.family, []):
        if name in figures:
            rates[f"{name}_rate"] = figures["n"] / figures[name]
    return figures | rates


def merge_passes(passes: list[Result], run: Run) -> Result:
    if failed := [result for result in passes if result.failure]:
        return failed[0]
    every = [with_rates(result.figures, run) for result in passes]
    values = {name: [each[name] for each in every if name in each] for name in every[-1]}
    figures = {name: max(v) if name in WORST_OF_PASSES else median(v) for name, v in values.items()}
    key = values.get(run.compared[0], [0.0])
    return replace(passes[0], figures=figures, spread=(max(key) - min(key)) / (median(key) or 1))


def summarize(run: Run) -> dict[tuple[str, str], Result]:
    """By problem and solver. All settings of a peer count as one solver, which has their best."""
    if run.family == "operators":
        compare_fingerprints(run.results)
    passes: dict[tuple[str, str], list[Result]] = {}
    for result in run.results:
        passes.setdefault((result.problem, result.solver), []).append(result)
    settings: dict[tuple[str, str], list[Result]] = {}
    for (problem, solver), results in passes.items():
        name = solver if results[0].is_ours() else solver.split()[0]
        settings.setdefault((problem, name), []).append(merge_passes(results, run))

    def merit(result: Result) -> tuple[bool, bool, float]:
        time = result.figures.get(run.compared[0], math.inf)
        return bool(result.failure), not result.is_right(), time

    return {key: min(results, key=merit) for key, results in settings.items()}


def best_peers(best: dict[tuple[str, str], Result]) -> dict[tuple[str, str], Result]:
    """For each problem, a solver with the least of each figure among the peers that are right."""
    least: dict[tuple[str, str], Result] = {}
    for result in (r for r in best.values() if not r.is_ours() and r.is_right()):
        figures = least.setdefault((result.problem, BEST), Result(result.problem, BEST)).figures
        for name, value in result.figures.items():
            figures[name] = min(value, figures.get(name, math.inf))
    return least


def align(rows: list[list[str]], labels: int) -> str:
    """Pads the cells, the first `labels` to the left, and drops the columns without figures."""
    kept = [k for k in range(len(rows[0])) if any(row[k] for row in rows[1:])]
    width = {k: max(len(row[k]) for row in rows) for k in kept}
    return "\n".join(
        "  ".join(f"{row[k]:{'<' if k < labels else '>'}{width[k]}}" for k in kept).rstrip()
        for row in rows
    )


def verdict(result: Result) -> str:
    return "FAILED" if result.failure else "" if result.is_right() else "WRONG"


def figure_table(results: list[Result]) -> str:
    rows = [["problem", "solver", "", *(column[0] for column in COLUMNS.values()), "spread"]]
    for result in results:
        row = [result.problem, result.solver, verdict(result)]
        for name, (_, unit, style) in COLUMNS.items():
            shown = result.figures.get(name) or (name in ERRORS and name in result.figures)
            row.append(format(result.figures[name] / unit, style) if shown else "")
        rows.append([*row, f"{result.spread:.1%}" if result.spread else ""])
    return align(rows, 3)


def digits(ratio: float) -> str:
    return f"{ratio:#.3g}".rstrip(".")


def ratio_table(run: Run, best: dict[tuple[str, str], Result], own: str, other: str) -> str:
    """A rival that is wrong gives no ratio. Our own wrong answers stay in the mean, marked, since
    leaving them out would flatter us."""
    names = [*run.compared, "host_bytes", "device_bytes"]
    rows = [["problem", *(name.replace("_", " ") for name in names), "note"]]
    counted: list[dict[str, float]] = []
    wrong = 0
    for problem in dict.fromkeys(problem for problem, _ in best):
        a, b = best.get((problem, own)), best.get((problem, other))
        if not a or not b:
            continue
        notes = [f"{name} {verdict(r)}" for name, r in ((own, a), (other, b)) if verdict(r)]
        ratios = {}
        if not a.failure and not b.failure and (b.is_right() or b.is_ours()):
            known = [name for name in names if min(r.figures.get(name, 0) for r in (a, b)) > 0]
            ratios = {name: b.figures[name] / a.figures[name] for name in known}
        if problem in run.stencils:
            notes.append("a stencil, not in the mean")
        elif ratios:
            counted.append(ratios)
            wrong += not a.is_right()
        cells = [digits(ratios[name]) if name in ratios else "" for name in names]
        rows.append([problem, *cells, ", ".join(notes)])
    if len(counted) > 1:
        shared = [name for name in names if all(name in ratios for ratios in counted)]
        means = {name: digits(geometric_mean(each[name] for each in counted)) for name in shared}
        note = f"{own} WRONG on {wrong}" if wrong else ""
        rows.append([f"geometric mean of {len(counted)}", *(means.get(n, "") for n in names), note])
    return f"{other} over {own}: above 1, {own} is better\n{align(rows, 1)}"


def tables(run: Run) -> str:
    """Each of our settings is compared with each peer, with the best of several, and with the other
    build. Where there is none of these, the first is compared with the rest."""
    best = summarize(run)
    solvers = list(dict.fromkeys(solver for _, solver in best))
    ours = [s for s in solvers if s.startswith("starsolve") and not s.endswith(AGAINST)]
    peers = [s for s in solvers if not s.startswith("starsolve")]
    pairs = [(own, other) for own in ours for other in [*peers, own + AGAINST] if other in solvers]
    pairs += [(own, BEST) for own in ours if len(peers) > 1]
    rivals = best | best_peers(best)
    parts = [
        "\n".join([f"== {run.title}", *dict.fromkeys(r.version for r in run.results if r.version)]),
        f"Times are medians in milliseconds.\n{figure_table(list(best.values()))}",
        *(ratio_table(run, rivals, *pair) for pair in pairs or [(ours[0], s) for s in ours[1:]]),
        *(f"FAILED {r.problem}, {r.solver}: {r.failure}" for r in run.results if r.failure),
    ]
    return "\n\n".join(parts) + "\n"


def plot(run: Run, path: Path) -> None:
    """A panel for each compared figure, or its rate, with a mark for each right answer."""
    from matplotlib.figure import Figure

    best = {key: result for key, result in summarize(run).items() if result.is_right()}
    figure = Figure(figsize=(9, 3 * len(run.compared)), layout="constrained")
    panels = figure.subplots(len(run.compared), sharex=True, squeeze=False)[:, 0]
    for name, panel in zip(run.compared, panels):
        name += "_rate" if run.family == "operators" else ""
        heading, unit, _ = COLUMNS[name]
        for solver in dict.fromkeys(solver for _, solver in best):
            own = {p: r.figures.get(name, math.nan) for (p, s), r in best.items() if s == solver}
            panel.semilogy(list(own), [value / unit for value in own.values()], "o", label=solver)
        panel.set_ylabel(f"{heading}, ms" if name in TIMES else heading)
        panel.grid(which="both", alpha=0.3)
        panel.tick_params("x", labelrotation=90)
    panels[0].set_title(run.title)
    panels[0].legend()
    figure.savefig(path)
