"""Matrices from files, and Matrix Market files for the benchmark of reading."""

from __future__ import annotations

import gzip
import re
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sp

from .applications import program_kkt
from .matrices import DEFINITE, GENERAL, SYMMETRIC, Problem, Random, Sparse

# The banner, and the format of an entry's value.
TEXTS = {
    "real": ("real general", " %.17g"),
    "symmetric": ("real symmetric", " %.7g"),
    "complex": ("complex general", " %.17g %.17g"),
    "integer": ("integer general", " %d"),
    "pattern": ("pattern general", ""),
}


def read_boeing(path: Path) -> Sparse:
    """A real Harwell-Boeing file: column starts, rows and values, in fields of fixed widths."""
    lines = path.read_text().splitlines()
    _, *lengths = map(int, lines[1].split())
    kind, rows, columns, *_ = lines[2].split()
    at, arrays = 4 + any(lengths[3:]), []
    for length, width in zip(lengths[:3], re.findall(r"[IEDF](\d+)[.)]", lines[3].upper())):
        text = "\n".join(line.rstrip() for line in lines[at : at + length]).replace("D", "E")
        arrays.append(np.array([float(field) for field in re.findall(f".{{1,{width}}}", text)]))
        at += length
    starts, indices = (array.astype(int) - 1 for array in arrays[:2])
    a = sp.csc_matrix((arrays[2], indices, starts), shape=(int(rows), int(columns)))
    return a + sp.tril(a, -1).T if kind.upper() == "RSA" else a


def read_matrix(path: Path) -> Sparse:
    is_boeing = path.suffix in (".rsa", ".rua")
    return sp.csr_matrix(read_boeing(path) if is_boeing else scipy.io.mmread(str(path)))


def read_problem(path: Path, random: Random) -> Problem:
    """A symmetric matrix with a positive diagonal is taken to be definite."""
    if path.suffix == ".mat":
        return program_kkt(path, random)
    a = read_matrix(path)
    if np.iscomplexobj(a) or a.shape[0] != a.shape[1]:
        raise ValueError("the matrix must be real and square")
    if abs(a - a.T).max() > 0:
        return Problem(GENERAL, [a])
    return Problem(DEFINITE if a.diagonal().min() > 0 else SYMMETRIC, [a])


def write_text(path: Path, kind: str, side: int, random: Random) -> None:
    """Seven bands with random values, column by column as collections store them."""
    banner, style = TEXTS[kind]
    offsets = np.array([-side * side, -side, -1, 0, 1, side, side * side])
    a = sp.diags([1.0] * 7, offsets, (side**3,) * 2)
    a = (sp.tril(a) if kind == "symmetric" else a).tocsc().tocoo()
    shape = a.nnz, style.count("%")
    values = random.uniform(-0.5, 0.5, shape) * 10 ** random.uniform(-6, 6, shape)
    table = np.c_[a.row + 1, a.col + 1, random.integers(-9, 10, shape) if "d" in style else values]
    header = f"%%MatrixMarket matrix coordinate {banner}\n{side**3} {side**3} {a.nnz}"
    np.savetxt(path, table, "%d %d" + style, header=header, comments="")


def describe_text(path: Path) -> list[str]:
    """The arguments of bench/io/starsolve.c."""
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    norm = float(np.linalg.norm(read_matrix(path).data))
    return [str(path), f"--norm={norm!r}", f"--bytes={len(text)}"]
