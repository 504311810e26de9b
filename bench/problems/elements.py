"""Linear finite elements on triangles and on Gmsh's tetrahedra."""

from __future__ import annotations

import fcntl
import shutil
import subprocess
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from scipy.spatial import Delaunay

from .matrices import DEFINITE, GENERAL, Array, Problem, Random, Sparse


def mesh_file(shape: str, size: float, folder: Path) -> Path:
    """Has Gmsh mesh SHAPE.geo with cells of that size, unless the folder holds the result."""
    path, geometry = folder / f"{shape}-{size:g}.msh", Path(__file__).with_name(f"{shape}.geo")
    with geometry.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # several problems share a mesh
        if not path.exists():
            if not shutil.which("gmsh"):
                raise ValueError("it needs gmsh on the PATH (Debian, Ubuntu: apt install gmsh)")
            draft = path.with_suffix(".draft")
            flags = f"-3 -v 1 -bin -format msh41 -clmax {size} -o".split()
            subprocess.run(["gmsh", geometry, *flags, draft], check=True)
            draft.rename(path)
    return path


def read_mesh(path: Path) -> tuple[Array, Array]:
    """The points and tetrahedra of a binary MSH 4.1 file that has no other cells but triangles."""
    data = path.read_bytes()
    at = data.index(b"$Nodes\n") + 7

    def take(dtype: str, count: int) -> Array:
        nonlocal at
        array = np.frombuffer(data, dtype, count, at)
        at += array.nbytes
        return array

    tags, points, cells = [], [], []
    for _ in range(take("i8", 4)[0]):
        take("i4", 3)
        count = take("i8", 1)[0]
        tags.append(take("i8", count))
        points.append(take("f8", 3 * count).reshape(-1, 3))
    at = data.index(b"$Elements\n", at) + 10
    for _ in range(take("i8", 4)[0]):
        dimension, count = take("i4", 3)[0], take("i8", 1)[0]
        block = take("i8", count * (dimension + 2)).reshape(count, dimension + 2)
        cells += [block[:, 1:]] if dimension == 3 else []
    every = np.concatenate(tags)
    number = np.zeros(every.max() + 1, np.int32)
    number[every] = np.arange(len(every))
    return np.concatenate(points), number[np.concatenate(cells)]


def triangles(n: float, random: Random) -> tuple[Array, Array]:
    """The Delaunay triangulation of about n points of a jittered grid, without slivers outside."""
    side = int(n**0.5)
    points = np.indices((side, side)).reshape(2, -1).T + random.uniform(-0.45, 0.45, (side**2, 2))
    cells = Delaunay(points).simplices
    return points / side, cells[np.ptp(points[cells], axis=1).max(1) < 3]


def gradients(points: Array, cells: Array) -> tuple[Array, Array]:
    """Of the hat functions, by cell, corner and axis; and each cell's Jacobian determinant."""
    edges = points[cells[:, 1:]] - points[cells[:, :1]]
    g = np.linalg.inv(edges).transpose(0, 2, 1)
    return np.concatenate([-g.sum(1, keepdims=True), g], 1), abs(np.linalg.det(edges))


def assemble(cells: Array, blocks: Array) -> Sparse:
    k = cells.shape[1]
    places = np.repeat(cells, k, 1).ravel(), np.tile(cells, k).ravel()
    return sp.csr_matrix((blocks.ravel(), places))


def diffusion(points: Array, cells: Array, coefficient: Array | float = 1.0) -> Sparse:
    g, size = gradients(points, cells)
    return assemble(cells, np.einsum("c,cid,cjd->cij", size * coefficient, g, g))


def fix(a: Sparse, held: Array) -> Sparse:
    free = np.flatnonzero(~held)
    return a[free][:, free]


def tet_heat(points: Array, cells: Array) -> Problem:
    boundary = (abs(points - 0.5) > 0.5 - 1e-9).any(1)
    return Problem(DEFINITE, [fix(diffusion(points, cells), boundary)])


def part_heat(points: Array, cells: Array) -> Problem:
    return Problem(DEFINITE, [fix(diffusion(points, cells), points[:, 0] < 1e-6)])


def part_contrast(points: Array, cells: Array) -> Problem:
    """With inclusions that conduct a million times better."""
    coefficient = np.where(np.sin(9 * points[cells].mean(1)).prod(1) > 0.1, 1e6, 1)
    return Problem(DEFINITE, [fix(diffusion(points, cells, coefficient), points[:, 0] < 1e-6)])


def part_elastic(points: Array, cells: Array) -> Problem:
    """With G_ab the integrals of d_a u d_b v, two nodes' block is 1.5 G + G^T + trace(G) I."""
    g, size = gradients(points, cells)
    parts = [
        assemble(cells, (size[:, None] * g[:, :, a])[:, :, None] * g[:, None, :, b])
        for a, b in np.ndindex(3, 3)
    ]
    moments = np.stack([part.data for part in parts], 1).reshape(-1, 3, 3)
    trace = np.einsum("kaa->k", moments)[:, None, None]
    blocks = 1.5 * moments + moments.transpose(0, 2, 1) + trace * np.eye(3)
    stiffness = sp.bsr_matrix((blocks, parts[0].indices, parts[0].indptr)).tocsr()
    return Problem(DEFINITE, [fix(stiffness, np.repeat(points[:, 0] < 1e-6, 3))])


def part_flow(points: Array, cells: Array) -> Problem:
    """Convection with streamline upwinding, and a little diffusion."""
    g, size = gradients(points, cells)
    wind = np.cos(3 * points[cells].mean(1)[:, [1, 2, 0]]) + [1, 0, 0]
    along = np.einsum("cd,cjd->cj", wind, g)
    tests = size[:, None] * (0.25 + 0.3 * size[:, None] ** (1 / 3) * along)
    a = assemble(cells, tests[:, :, None] * along[:, None, :]) + 1e-3 * diffusion(points, cells)
    return Problem(GENERAL, [fix(a, points[:, 0] < 1e-6)])


def surface(n: float, random: Random) -> Problem:
    points, cells = triangles(n, random)
    return Problem(DEFINITE, [fix(diffusion(points, cells), points[:, 0] < 0.002)])


def batch(count: float, random: Random) -> Problem:
    """Systems of 400 unknowns with one pattern and different values, along the diagonal."""
    points, cells = triangles(400, random)
    coefficients = random.uniform(1, 9, (int(count), len(cells)))
    systems = [diffusion(points, cells, each) + sp.eye(400) for each in coefficients]
    return Problem(DEFINITE, [sp.block_diag(systems)], int(count))
