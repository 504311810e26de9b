"""The benchmark's figures as tables and as a plot."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from html import escape
from statistics import geometric_mean

from drivers import NAMES

TIMES = {
    "analyse": "analyse",
    "first_factor": "1st factor",
    "refactor": "refactor",
    "solve": "solve",
    "solve_many": "solve many",
    "first_solution": "1st solution",
}
MEMORY = {"host_bytes": "host GB", "device_bytes": "GPU GB"}
COUNTS = {
    "factorizations": "factorings",
    "delayed_pivots": "delayed",
    "perturbed_pivots": "perturbed",
    "refinement_steps": "refinements",
    "factor_share": "rank's share",
}
COMPARED = {**TIMES, "host_bytes": "host memory", "device_bytes": "GPU memory"}
WORST_BACKWARD_ERROR = 1e-13


@dataclass
class Result:
    matrix: str
    solver: str
    version: str = ""
    error: str = ""
    figures: dict[str, float] = field(default_factory=dict)

    def accurate(self) -> bool:
        return self.figures.get("backward_error", math.inf) <= WORST_BACKWARD_ERROR


# By peer, matrix and figure: StarSolve's over the peer's.
Ratios = dict[str, dict[str, dict[str, float]]]
MEAN = "geometric mean"


def compare(results: list[Result]) -> Ratios:
    """A solver whose answer was wrong, or was never checked, gives no ratio."""
    good = [result for result in results if result.accurate()]
    ours = {result.matrix: result.figures for result in good if result.solver == "starsolve"}
    ratios: Ratios = {}
    for peer in good:
        if peer.solver != "starsolve" and peer.matrix in ours:
            ratios.setdefault(peer.solver, {})[peer.matrix] = {
                key: ours[peer.matrix][key] / peer.figures[key]
                for key in COMPARED
                if ours[peer.matrix].get(key, 0) > 0 and peer.figures.get(key, 0) > 0
            }
    for rows in ratios.values():
        rows[MEAN] = {
            key: geometric_mean(row[key] for row in rows.values())
            for key in COMPARED
            if all(key in row for row in rows.values())
        }
    return ratios


def align(rows: list[list[str]], labels: int) -> str:
    """Pads the cells, the first `labels` to the left, and drops the columns without figures."""
    kept = [k for k in range(len(rows[0])) if any(row[k] != "-" for row in rows[1:])]
    width = {k: max(len(row[k]) for row in rows) for k in kept}
    return "\n".join(
        "  ".join(row[k].ljust(width[k]) if k < labels else row[k].rjust(width[k]) for k in kept)
        for row in rows
    )


def cell(value: float | None, style: str = ".3g", unit: float = 1) -> str:
    return format(value / unit, style) if value else "-"


def tables(results: list[Result], ratios: Ratios, columns: int) -> str:
    titles = {**COMPARED, "solve_many": f"solve {columns}"}
    rows = [["matrix", "solver", *(titles[key] for key in TIMES), "nnz(L)", "flops"]]
    rows[0] += [*MEMORY.values(), "error", "cold start", *COUNTS.values()]
    for result in results:
        get = result.figures.get
        row = [result.matrix, NAMES[result.solver], *(cell(get(key)) for key in TIMES)]
        row += [cell(get("factor_nnz"), ".2e"), cell(get("flops"), ".2e")]
        row += [cell(get(key), unit=1e9) for key in MEMORY]
        row += [cell(get("backward_error"), ".1e"), cell(get("cold_start"))]
        rows.append([*row, *(cell(get(key)) for key in COUNTS)])
    versions = dict.fromkeys(result.version for result in results if result.version)
    parts = ["\n".join(versions), "Median seconds\n" + align(rows, 2)]
    for peer, by_matrix in ratios.items():
        rows = [["matrix", *titles.values()]]
        for matrix, ratio in by_matrix.items():
            rows.append([matrix, *(cell(ratio.get(key), ".2f") for key in COMPARED)])
        parts.append(f"StarSolve / {NAMES[peer]}: below 1, StarSolve is better\n" + align(rows, 1))
    parts += [f"FAILED {r.matrix}, {NAMES[r.solver]}: {r.error}" for r in results if r.error]
    return "\n\n".join(parts)


def plot(ratios: Ratios) -> str:
    """An SVG with a panel per phase. Bars start at 1, on a logarithmic axis from 1/16 to 16."""
    phases = ["analyse", "refactor", "solve", "first_solution"]
    margin, panel, pitch, top = 230, 220, 20, 70
    rows = [
        (f"{matrix} / {NAMES[peer]}", ratio)
        for peer, by_matrix in ratios.items()
        for matrix, ratio in by_matrix.items()
    ]
    width, bottom = margin + panel * len(phases), top + pitch * len(rows)

    def text(x: float, y: float, anchor: str, content: str) -> str:
        return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(content)}</text>'

    def offset(ratio: float) -> float:
        return max(-4.0, min(4.0, math.log2(ratio))) * panel / 9

    shapes = [text(width / 2, 20, "middle", "StarSolve's time over the peer's: left is faster")]
    for k, (name, _) in enumerate(rows):
        shapes.append(text(margin - 10, top + pitch * k + 14, "end", name))
    for p, phase in enumerate(phases):
        centre = margin + panel * (p + 0.5)
        shapes.append(text(centre, top - 14, "middle", TIMES[phase]))
        for tick, label in ((1 / 16, "1/16"), (1 / 4, "1/4"), (1, "1"), (4, "4"), (16, "16")):
            x, colour = centre + offset(tick), "#444" if tick == 1 else "#ddd"
            shapes.append(f'<path d="M{x:.1f} {top}V{bottom}" stroke="{colour}"/>')
            shapes.append(text(x, bottom + 16, "middle", label))
        for k, (_, ratio) in enumerate(rows):
            if phase in ratio:
                length, y = offset(ratio[phase]), top + pitch * k
                colour = "#2166ac" if length <= 0 else "#d6604d"
                bar = f"M{centre:.1f} {y + 10}h{length:.1f}"
                shapes.append(f'<path d="{bar}" stroke="{colour}" stroke-width="12"/>')
                x, anchor = (centre + 5, "start") if length <= 0 else (centre - 5, "end")
                shapes.append(text(x, y + 14, anchor, f"{ratio[phase]:.2f}"))
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 30}" '
        'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])
