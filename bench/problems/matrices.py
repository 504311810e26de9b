"""A problem's matrices, and the file in which bench/system/system.c finds them."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

Array = NDArray[Any]
Sparse = Any  # SciPy has no annotations
Random = np.random.Generator
DEFINITE, SYMMETRIC, GENERAL = range(3)
UPPER, WHOLE, DENSE = range(3)


@dataclass
class Problem:
    kind: int
    sets: list[Sparse]  # with one pattern; or dense arrays
    blocks: int = 1


def vary(a: Sparse, random: Random) -> Array:
    """The values of D (A + E) D, for a random diagonal D near I and an E that raises the diagonal
    by up to 1%. That changes every entry, and keeps symmetry and definiteness."""
    rows = np.repeat(np.arange(a.shape[0]), np.diff(a.indptr))
    scale, boost = random.uniform(0.9, 1.1, a.shape[0]), random.uniform(1, 1.01, a.shape[0])
    raised = np.where(rows == a.indices, boost[rows], 1)
    return np.asarray(a.data * raised * scale[rows] * scale[a.indices])


def stored(a: Sparse, kind: int, storage: int, order: Array | None) -> Sparse:
    """Sorted rows. Those of a symmetric matrix have their diagonal entry even if it is zero."""
    a = sp.csr_matrix(a, dtype=float)
    if order is not None:
        a = a[order][:, order]
    if storage == UPPER:
        a = sp.triu(a, format="csr")
    if kind == SYMMETRIC:
        a, every = a.tocoo(), np.arange(a.shape[0])
        a = sp.csr_matrix((np.r_[a.data, 0.0 * every], (np.r_[a.row, every], np.r_[a.col, every])))
    a.sum_duplicates()
    return a


def save(path: Path, problem: Problem, factored: bool, seed: int, random: Random) -> None:
    """Writes int32 kind, storage, n, entries, blocks and sets; the row starts and columns; and the
    sets of values. A sparse matrix to be factored gets four sets if it has one. A seed other than 0
    applies a random symmetric permutation."""
    n, blocks = problem.sets[0].shape[0], 1 if seed else problem.blocks
    if sp.issparse(problem.sets[0]):
        storage = UPPER if factored and problem.kind != GENERAL else WHOLE
        order = np.random.default_rng(seed).permutation(n) if seed else None
        sets = [stored(a, problem.kind, storage, order) for a in problem.sets]
        assert all(np.array_equal(a.indices, sets[0].indices) for a in sets)
        pattern, values = [sets[0].indptr, sets[0].indices], [a.data for a in sets]
        if factored and len(sets) == 1:
            values += [vary(sets[0], random) for _ in range(3)]
    else:
        storage, pattern, values = DENSE, [np.arange(n + 1) * n], problem.sets
    if values[0].size >= 2**31:
        raise ValueError(f"its {values[0].size} entries are too many for 32-bit indices")
    with path.open("wb") as file:
        for indices in ([problem.kind, storage, n, values[0].size, blocks, len(values)], *pattern):
            np.asarray(indices, np.int32).tofile(file)
        for array in values:
            array.tofile(file)
