"""The bake-off's results: checks, tables and throughput curves."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from statistics import geometric_mean

KINDS = {"apply": "application", "cg": "CG iteration"}
TOLERANCES = {"apply": 1e-11, "cg": 1e-8}
COLOURS = ["#2166ac", "#d6604d", "#1b7837", "#762a83", "#e08214", "#555555"]


@dataclass
class Result:
    library: str
    geometry: str
    cores: int  # 0 for all, or on a GPU
    problem: int
    degree: int
    size: float
    version: str = ""
    error: str = ""
    figures: dict[str, float] = field(default_factory=dict)

    def case(self) -> str:
        return f"bp{self.problem}:{self.degree}:{self.size:g}:{self.geometry}"

    def series(self) -> str:
        cores = f", {self.cores} core{'s' * (self.cores > 1)}" if self.cores else ""
        return f"{self.library}, {self.geometry}{cores}"

    def rate(self, kind: str) -> float | None:
        """In 1e9 rows a second. A wrong result has none."""
        known = kind in self.figures and not self.error
        return self.figures["rows"] / self.figures[kind] / 1e9 if known else None


def check(results: list[Result]) -> int:
    """Marks those that differ from libCEED's, or else the first, and counts the comparisons."""
    references: dict[tuple[int, int, float], Result] = {}
    count = 0
    for result in sorted(results, key=lambda result: result.library != "libCEED"):
        if "apply_norm" not in result.figures:
            continue
        other = references.setdefault((result.problem, result.degree, result.size), result)
        count += other is not result
        for kind, tolerance in TOLERANCES.items():
            keys = [f"{kind}_norm", f"{kind}_product"]
            if keys[0] in result.figures and keys[0] in other.figures:
                gap = max(abs(result.figures[key] - other.figures[key]) for key in keys)
                gap /= other.figures[keys[0]]
                if not gap <= tolerance:
                    result.error = f"the {KINDS[kind]} is {gap:.1e} away from {other.series()}"
    return count


def table(title: str, results: list[Result], figure: Callable[[Result], float | None]) -> str:
    """A row for each series. The last column compares it with the first row, from degree 2 on."""
    degrees = sorted({result.degree for result in results})
    rows: dict[str, dict[int, float]] = {}
    for result in results:
        if value := figure(result):
            rows.setdefault(result.series(), {})[result.degree] = value
    lines = [f"{title:44}" + "".join(f"{degree:9}" for degree in degrees) + "   ratio   least"]
    for name, row in rows.items():
        first = next(iter(rows.values()))
        ratios = [row[degree] / first[degree] for degree in row if degree > 1 and degree in first]
        line = f"  {name:42}" + "".join(f"{row[d]:9.3g}" if d in row else " " * 9 for d in degrees)
        lines.append(line + (f"{geometric_mean(ratios):8.2f}{min(ratios):8.2f}" if ratios else ""))
    return "\n".join(lines) if rows else ""


def tables(results: list[Result], brief: bool) -> str:
    figures: dict[str, Callable[[Result], float | None]] = {
        "GDoF/s": lambda result: result.rate("apply"),
        "GDoF/s in CG": lambda result: result.rate("cg"),
    }
    if not brief:
        figures["set-up, seconds"] = lambda result: result.figures.get("setup")
        figures["peak host GB"] = lambda result: result.figures.get("host_bytes", 0) / 1e9
        figures["GPU GB"] = lambda result: result.figures.get("device_bytes", 0) / 1e9
    parts = list(dict.fromkeys(result.version for result in results))
    for problem, size in sorted({(result.problem, result.size) for result in results}):
        chosen = [result for result in results if (result.problem, result.size) == (problem, size)]
        parts += [table(f"BP{problem}, {size:g}: {t}", chosen, f) for t, f in figures.items()]
    parts += [f"FAILED {r.case()}, {r.series()}: {r.error}" for r in results if r.error]
    return "\n".join(part for part in parts if part)


Curves = dict[str, list[tuple[float, float]]]
WIDTH, HEIGHT, COLUMNS = 290, 220, 3


def text(x: float, y: float, content: str, anchor: str = "middle", colour: str = "black") -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{colour}">{escape(content)}</text>'


def panel(title: str, curves: Curves, by_size: bool, colours: dict[str, str]) -> list[str]:
    """Throughput from 0, over the degree or over the logarithm of the size."""
    xs, ys = zip(*(point for curve in curves.values() for point in curve))
    low, high = math.floor(min(xs) + 0.1), math.ceil(max(xs) - 0.1)
    unit = 10.0 ** math.floor(math.log10(max(ys) / 5))
    step = next(k * unit for k in (1, 2, 5, 10, 20) if 5 * k * unit >= max(ys))
    steps = math.ceil(max(ys) / step)

    def place(x: float, y: float) -> tuple[float, float]:
        across, up = (x - low) / max(high - low, 1), y / step / steps
        return 50 + across * (WIDTH - 65), HEIGHT - 40 - up * (HEIGHT - 70)

    shapes = [text(WIDTH / 2 + 17, 18, title)]
    shapes.append(text(WIDTH / 2 + 17, HEIGHT - 8, "DoFs" if by_size else "degree"))
    for k in range(steps + 1):
        left, y = place(low, k * step)
        shapes.append(f'<path d="M{left:.0f} {y:.0f}H{WIDTH - 15}" stroke="#ddd"/>')
        shapes.append(text(left - 6, y + 4, f"{k * step:.3g}", "end"))
    for k in range(low, high + 1):
        shapes.append(text(place(k, 0)[0], HEIGHT - 24, f"1e{k}" if by_size else str(k)))
    for name, curve in curves.items():
        points = [place(*point) for point in sorted(curve)]
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        dots = "".join(f"M{x:.1f} {y:.1f}h0" for x, y in points)
        style = f'fill="none" stroke="{colours[name]}" stroke-linecap="round"'
        shapes.append(f'<polyline points="{path}" {style} stroke-width="1.5"/>')
        shapes.append(f'<path d="{dots}" {style} stroke-width="5"/>')
    return shapes


def plot(results: list[Result], by_size: bool) -> str:
    """An SVG with a panel for each problem, kind and size, or else for each degree."""
    panels: dict[str, Curves] = {}
    for kind, words in KINDS.items():
        for result in sorted(results, key=lambda result: (result.problem, result.degree)):
            if rate := result.rate(kind):
                fixed = f"degree {result.degree}" if by_size else f"{result.size:.0e} DoFs"
                title = f"BP{result.problem} {words}, {fixed}".replace("e+0", "e")
                x = math.log10(result.figures["rows"]) if by_size else result.degree
                panels.setdefault(title, {}).setdefault(result.series(), []).append((x, rate))
    names = list(dict.fromkeys(result.series() for result in results))
    colours = {name: COLOURS[k % len(COLOURS)] for k, name in enumerate(names)}
    top = 36 + 18 * math.ceil(len(names) / 4)
    shapes = [text(20, 18, "Throughput in GDoF/s: higher is better", "start")]
    for k, name in enumerate(names):
        x, y = 20 + 210 * (k % 4), 38 + 18 * (k // 4)
        shapes.append(text(x, y, f"\u25cf {name}", "start", colours[name]))
    for k, (title, curves) in enumerate(panels.items()):
        shift = f"translate({WIDTH * (k % COLUMNS)} {top + HEIGHT * (k // COLUMNS)})"
        shapes += [f'<g transform="{shift}">', *panel(title, curves, by_size, colours), "</g>"]
    height = top + HEIGHT * math.ceil(len(panels) / COLUMNS)
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH * COLUMNS}" height="{height}" '
        'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])
