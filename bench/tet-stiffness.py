#!/usr/bin/env python3
"""Writes the P1 stiffness matrix of the Laplacian on a Gmsh tetrahedral mesh of the unit cube.

The boundary is fixed, so the matrix is positive definite. It needs the program gmsh.
"""

from __future__ import annotations

import argparse
import gzip
import shutil
import subprocess
import tempfile
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

Point = tuple[float, float, float]
TRIANGLE, TETRAHEDRON = "2", "4"
NODE_DENSITY = 0.78  # interior nodes that Gmsh puts in a cube whose side is the mesh size


@dataclass
class Mesh:
    points: dict[int, Point] = field(default_factory=dict)
    boundary: set[int] = field(default_factory=set)
    corners: array[int] = field(default_factory=lambda: array("i"))  # four a tetrahedron


def make_mesh(unknowns: int) -> Mesh:
    size = 1 / ((unknowns / NODE_DENSITY) ** (1 / 3) + 1.5)
    mesh = Mesh()
    with tempfile.TemporaryDirectory() as folder:
        geometry, output = Path(folder, "cube.geo"), Path(folder, "cube.msh")
        geometry.write_text('SetFactory("OpenCASCADE");\nBox(1) = {0, 0, 0, 1, 1, 1};\n')
        sizes = ["-clmin", str(size), "-clmax", str(size)]
        command = ["gmsh", "-3", "-v", "1", "-format", "msh22", *sizes, "-o", str(output)]
        subprocess.run([*command, str(geometry)], check=True)
        with output.open() as lines:
            section = ""
            for words in map(str.split, lines):
                if words[0].startswith("$"):
                    section = words[0]
                elif section == "$Nodes" and len(words) == 4:
                    mesh.points[int(words[0])] = (float(words[1]), float(words[2]), float(words[3]))
                elif section == "$Elements" and words[1:2] == [TRIANGLE]:
                    mesh.boundary.update(map(int, words[-3:]))
                elif section == "$Elements" and words[1:2] == [TETRAHEDRON]:
                    mesh.corners.extend(map(int, words[-4:]))
    return mesh


def cross(u: Point, v: Point) -> Point:
    return (u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0])


def dot(u: Point, v: Point) -> float:
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]


def assemble(mesh: Mesh, nodes: list[int]) -> list[dict[int, float]]:
    """The upper triangle by rows. With edges e1, e2, e3 from corner 0 and D = e1 . (e2 x e3), hat
    function 1 has the gradient (e2 x e3) / D, and so on in turn; the volume is |D| / 6."""
    number = {node: k for k, node in enumerate(nodes)}
    rows: list[dict[int, float]] = [{} for _ in nodes]
    for at in range(0, len(mesh.corners), 4):
        corners = mesh.corners[at : at + 4]
        origin, *others = (mesh.points[node] for node in corners)
        e1, e2, e3 = ((p[0] - origin[0], p[1] - origin[1], p[2] - origin[2]) for p in others)
        g1, g2, g3 = cross(e2, e3), cross(e3, e1), cross(e1, e2)
        g0 = (-g1[0] - g2[0] - g3[0], -g1[1] - g2[1] - g3[1], -g1[2] - g2[2] - g3[2])
        weight = 1 / (6 * abs(dot(e1, g1)))
        free = [(number[node], g) for node, g in zip(corners, (g0, g1, g2, g3)) if node in number]
        for i, u in free:
            for j, v in free:
                if i <= j:
                    rows[i][j] = rows[i].get(j, 0.0) + weight * dot(u, v)
    return rows


def market_lines(rows: list[dict[int, float]]) -> Iterator[str]:
    yield "%%MatrixMarket matrix coordinate real symmetric\n"
    yield f"{len(rows)} {len(rows)} {sum(map(len, rows))}\n"
    for i, row in enumerate(rows):
        yield "".join(f"{j + 1} {i + 1} {row[j]!r}\n" for j in sorted(row))


def graph_lines(rows: list[dict[int, float]]) -> Iterator[str]:
    """The pattern alone, as problem.c reads it."""
    yield f"%%Graph\n{len(rows)} {sum(map(len, rows)) - len(rows)}\n"
    for row in rows:
        columns = sorted(row)
        gaps = [later - earlier for earlier, later in pairwise(columns)]
        yield " ".join(map(str, [len(gaps), *gaps])) + "\n"


def morton_key(point: Point) -> int:
    """Interleaves ten bits of each coordinate: binary digits read in base 8 lie three apart."""
    return sum(int(f"{int(x * 1023):b}", 8) << axis for axis, x in enumerate(point))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("unknowns", type=int, metavar="N", help="about how many unknowns")
    parser.add_argument("output", type=Path, metavar="FILE", help="compressed if it ends in .gz")
    parser.add_argument(
        "--graph",
        action="store_true",
        help="write only the pattern, for cholesky.py, numbered so that it compresses well",
    )
    arguments = parser.parse_args()
    if arguments.unknowns < 1:
        parser.error("N must be positive")
    if not shutil.which("gmsh"):
        parser.error("gmsh is not on the PATH (Debian, Ubuntu: apt install gmsh)")
    compress = arguments.output.suffix == ".gz"
    with gzip.open(arguments.output, "wt") if compress else open(arguments.output, "wt") as file:
        mesh = make_mesh(arguments.unknowns)
        nodes = sorted(set(mesh.corners) - mesh.boundary)
        if arguments.graph:
            nodes.sort(key=lambda node: morton_key(mesh.points[node]))
        rows = assemble(mesh, nodes)
        file.writelines(graph_lines(rows) if arguments.graph else market_lines(rows))
    print(f"{arguments.output}: {len(rows)} unknowns, {len(mesh.corners) // 4} tetrahedra")


if __name__ == "__main__":
    main()
