"""Stencils on a grid of side k, as the manual's page on the program defines them, and random dense
matrices of order k."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from .matrices import DEFINITE, GENERAL, SYMMETRIC, Problem, Random, Sparse


def steps(k: int, dimension: int = 3) -> list[Sparse]:
    """For each axis, the matrix with a 1 from each node to the next along it."""
    nodes = np.arange(k**dimension)
    strides = [k**axis for axis in range(dimension)]
    inner = [nodes[nodes // stride % k < k - 1] for stride in strides]
    return [
        sp.csr_matrix((np.ones(len(i)), (i, i + stride)), shape=(len(nodes),) * 2)
        for i, stride in zip(inner, strides)
    ]


def laplacian(k: int, weights: tuple[float, ...] = (1, 1, 1)) -> Sparse:
    forward = sum(weight * step for weight, step in zip(weights, steps(k, len(weights))))
    return 2 * sum(weights) * sp.eye(k ** len(weights)) - forward - sp.csr_matrix(forward).T


def lap2d(k: float, _: Random) -> Problem:
    return Problem(DEFINITE, [laplacian(int(k), (1, 1))])


def lap3d(k: float, _: Random) -> Problem:
    return Problem(DEFINITE, [laplacian(int(k))])


def layered(k: float, _: Random) -> Problem:
    """Coupled a thousand times more strongly along one axis."""
    return Problem(DEFINITE, [laplacian(int(k), (1, 1e-3, 1e-3))])


def block3d(k: float, _: Random) -> Problem:
    line = sp.diags([1.0, 1.0, 1.0], [-1, 0, 1], (int(k), int(k)))
    near = sp.kron(sp.kron(sp.kron(line, line, "csr"), line, "csr"), np.ones((3, 3)), "csr")
    return Problem(DEFINITE, [81 * sp.eye(near.shape[0]) - near])


def shifted3d(k: float, _: Random) -> Problem:
    return Problem(SYMMETRIC, [laplacian(int(k)) - 1.3 * sp.eye(int(k) ** 3)])


def saddle3d(k: float, _: Random) -> Problem:
    a = sp.kron(laplacian(int(k)), sp.diags([1.0, 1.0, 1.0, 0.0], format="csr"), "csr")
    for axis, step in enumerate(steps(int(k))):
        to_pressure = sp.csr_matrix(([1.0], ([axis], [3])), shape=(4, 4))
        gradient = sp.kron(sp.eye(step.shape[0]) - step, to_pressure, "csr")
        a = a + gradient + gradient.T
    return Problem(SYMMETRIC, [a])


def convection3d(k: float, _: Random) -> Problem:
    a, at = laplacian(int(k)), np.indices((int(k),) * 3).reshape(3, -1)[::-1]
    for axis, step in enumerate(steps(int(k))):
        flow = 4 * (at[(axis + 1) % 3] - at[(axis + 2) % 3]) / (2 * int(k) + 1)
        a = a + sp.diags(flow) @ (step - step.T)
    return Problem(GENERAL, [a])


def dense(k: float, random: Random) -> Problem:
    return Problem(GENERAL, [random.uniform(-1, 1, (int(k), int(k))) for _ in range(2)])


def dense_definite(k: float, random: Random) -> Problem:
    """The shift exceeds the spectral radius of the rest, which is about 1.6 sqrt(k)."""
    sets = [a + a.T for a in dense(k, random).sets]
    for a in sets:
        a[np.diag_indices_from(a)] += 2 * k**0.5 + 4
    return Problem(DEFINITE, sets)
