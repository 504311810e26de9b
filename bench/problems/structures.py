"""Matrices whose structure or small diagonal defeats an ordering of A + A' with fixed pivots. The
triangular ones have n rows, and the others are on a square grid of side k."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from .matrices import GENERAL, SYMMETRIC, Problem, Random, Sparse


def line(k: float, below: float, diagonal: float, above: float) -> Sparse:
    return sp.diags([below, diagonal, above], [-1, 0, 1], (int(k), int(k)))


def without_zeros(kind: int, a: Sparse) -> Problem:
    a = sp.csr_matrix(a)
    a.eliminate_zeros()
    return Problem(kind, [a])


def below_blocks(count: float, block: Sparse, random: Random) -> Problem:
    """Copies of a block on the diagonal, and in each row three random entries to their left."""
    size = block.shape[0]
    n = int(count) * size
    i = np.repeat(np.arange(size, n), 3)
    j = (i // size * size * random.random(len(i))).astype(int)
    left = sp.coo_matrix((random.uniform(-0.3, 0.3, len(i)), (i, j)), (n, n))
    return without_zeros(GENERAL, sp.kron(sp.eye(int(count)), block) + left)


def triangular(n: float, random: Random) -> Problem:
    return below_blocks(n, sp.eye(1), random)


def block_triangular(n: float, random: Random) -> Problem:
    """With tridiagonal blocks of order 10."""
    return below_blocks(np.ceil(n / 10), line(10, -1.0, 4.0, -2.0), random)


def weak(k: float, _: Random) -> Problem:
    """The 5-point stencil with a diagonal of 2e-8, for LU."""
    return without_zeros(GENERAL, sp.kronsum(*[line(k, -1.0, 1e-8, -1.0)] * 2))


def central(k: float, _: Random) -> Problem:
    """Central differences for convection, with a diffusion of 1e-6."""
    along = 1e-6 * line(k, -1.0, 2.0, -1.0) + line(k, -1.0, 0.0, 1.0)
    return without_zeros(GENERAL, sp.kronsum(along, along))


def hopping(k: float, _: Random) -> Problem:
    """The adjacency matrix of a k by k + 1 grid. Its diagonal is zero, but it is not singular."""
    return without_zeros(SYMMETRIC, sp.kronsum(line(k, 1.0, 0.0, 1.0), line(k + 1, 1.0, 0.0, 1.0)))
