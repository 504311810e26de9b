"""Sequences of matrices with one pattern, as interior-point methods and circuit simulators make."""

from __future__ import annotations

from itertools import combinations
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sp
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.sparse.linalg import splu
from scipy.spatial import Delaunay, cKDTree

from .elements import diffusion, fix, triangles
from .matrices import GENERAL, SYMMETRIC, Array, Problem, Random, Sparse


def barrier_sequence(h: Sparse, j: Sparse, bounded: Array, random: Random) -> Problem:
    """The KKT matrices for a Hessian and a Jacobian, as the barrier falls from 1 to 1e-8."""
    active = random.random(h.shape[0]) < 0.3
    sets = []
    for mu in np.logspace(0, -8, 9):
        sigma = np.where(active, 1 / mu, mu) * np.exp(random.normal(size=h.shape[0])) * bounded
        sets.append(sp.bmat([[h + sp.diags(sigma + 1e-10), j.T], [j, -1e-10 * sp.eye(j.shape[0])]]))
    return Problem(SYMMETRIC, sets)


def network(n: int, random: Random) -> Sparse:
    """The incidence matrix of a grid of power lines: nearly planar, with 1.4 lines a bus."""
    points = random.random((n, 2))
    cells = Delaunay(points).simplices
    pairs = np.concatenate([cells[:, list(pair)] for pair in combinations(range(3), 2)])
    pairs = np.unique(np.sort(pairs, 1), axis=0)
    length = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1)
    tree = minimum_spanning_tree(sp.csr_matrix((length, pairs.T), shape=(n, n))).tocoo()
    extra = pairs[random.choice(len(pairs), 2 * n // 5, replace=False)]
    lines = np.concatenate([np.c_[tree.row, tree.col], extra])
    m = len(lines)
    places = np.repeat(np.arange(m), 2), lines.ravel()
    return sp.csr_matrix((np.tile([1.0, -1.0], m), places), shape=(m, n))


def grid_kkt(buses: float, random: Random) -> Problem:
    """Optimal power flow in the DC approximation."""
    n = int(buses)
    e = network(n, random)
    m, plants = e.shape[0], n // 5
    places = random.choice(n, plants, replace=False), np.arange(plants)
    feeds = sp.csr_matrix((np.ones(plants), places), shape=(n, plants))
    flows = sp.diags(np.exp(random.normal(3, 1.5, m))) @ e[:, 1:]
    j = sp.bmat([[flows, -sp.eye(m), None], [None, e.T, -feeds]])
    cost = sp.diags(np.r_[np.zeros(n - 1 + m), random.random(plants)])
    return barrier_sequence(cost, j, np.r_[np.zeros(n - 1), np.ones(m + plants)], random)


def control_kkt(n: float, random: Random) -> Problem:
    """Distributed control of Poisson's equation."""
    points, cells = triangles(n, random)
    k = fix(diffusion(points, cells), points[:, 0] < 0.01)
    m = k.shape[0]
    cost = sp.diags(np.r_[np.full(m, 1 / m), np.full(m, 1e-4 / m)])
    return barrier_sequence(cost, sp.hstack([k, -sp.eye(m) / m]), np.ones(2 * m) / m, random)


def program_kkt(path: Path, random: Random) -> Problem:
    """From a file of min x'Px/2 + q'x with l <= Ax <= u, whose last n rows are the bounds on x."""
    data = scipy.io.loadmat(path)
    h = sp.csr_matrix(data["P"], dtype=float)
    n = h.shape[0]
    rows, ranged = sp.csr_matrix(data["A"], dtype=float)[:-n], (data["l"] != data["u"]).ravel()[:-n]
    slacks = -sp.eye(rows.shape[0], format="csc")[:, np.flatnonzero(ranged)]
    bounded = (data["l"].ravel()[-n:] > -1e19) | (data["u"].ravel()[-n:] < 1e19)
    h = sp.block_diag([(h + h.T) / 2, sp.csr_matrix((ranged.sum(),) * 2)])
    j = sp.hstack([rows, slacks])
    return barrier_sequence(h, j, np.r_[bounded, np.ones(ranged.sum())], random)


def flow_kkt(side: float, random: Random) -> Problem:
    """Every matrix of Mehrotra's method on a minimum-cost flow in a square grid. One constraint is
    redundant."""
    k = int(side)
    step = sp.diags([-1.0, 1.0], [0, 1], (k - 1, k))
    arcs = sp.vstack([sp.kron(step, sp.eye(k)), sp.kron(sp.eye(k), step)]).T
    a = sp.hstack([arcs, -arcs]).tocsr()
    m, n = a.shape
    b, c = random.integers(-3, 4, m).astype(float), random.uniform(1, 10, n)
    b[0] -= b.sum()
    x, y, z = np.ones(n), np.zeros(m), np.full(n, 3.0)
    sets: list[Sparse] = []
    while x @ z > 1e-9 * c @ x and len(sets) < 40:
        d = z / x + 1e-9
        sets.append(sp.bmat([[sp.diags(d), a.T], [a, -1e-9 * sp.eye(m)]]))
        normal = splu((a @ sp.diags(1 / d) @ a.T + 1e-9 * sp.eye(m)).tocsc(), "MMD_AT_PLUS_A", 0)
        target = -x * z
        for _ in ("predictor", "corrector"):
            r = a.T @ y + z - c + target / x
            dy = normal.solve(b - a @ x - a @ (r / d))
            dx = (r + a.T @ dy) / d
            dz = (target - z * dx) / x
            length = 1 / max(1, (-dx / x).max(), (-dz / z).max())
            centring = ((x + length * dx) @ (z + length * dz) / (x @ z)) ** 3
            target = centring * (x @ z) / n - x * z - dx * dz
        x, y, z = x + 0.99 * length * dx, y + 0.99 * length * dy, z + 0.99 * length * dz
    return Problem(SYMMETRIC, sets)


def circuit(size: float, random: Random) -> Problem:
    """Short wires, a few supply nets, and transistors that couple one way only."""
    n = int(size)
    points, nodes = random.random((n, 2)), np.arange(n)
    near = cKDTree(points).query(points, 7)[1]
    supplied = nodes[random.random(n) < 0.1]
    i = np.r_[nodes, supplied]
    j = np.r_[near[nodes, random.integers(1, 4, n)], random.integers(0, 20, len(supplied))]
    gate = near[nodes, random.integers(3, 7, n)]
    sets = []
    for _ in range(4):
        wires = sp.csr_matrix((np.exp(random.normal(0, 3, len(i))), (i, j)), shape=(n, n))
        wires = wires + wires.T
        gains = sp.csr_matrix((np.exp(random.normal(-2, 2, n)), (nodes, gate)), shape=(n, n))
        sets.append(sp.diags(np.asarray(wires.sum(1)).ravel() + 1e-3) - wires + gains)
    return Problem(GENERAL, sets)
