"""Draws what bracket.c writes: the bent part, coloured by its von Mises stress. It needs NumPy.

python3 examples/bracket_picture.py bracket.vtu doc/bracket.png
"""

import base64
import itertools
import struct
import sys
import zlib
from typing import Any, TypeAlias
from xml.etree import ElementTree

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]

SHEAR_MODULUS = 210e9 / 2.6
MAGNIFICATION = 100
WIDTH, SAMPLES = 1440, 180  # pixels before they are halved; points along a cell's edge
COLOURS = [(38, 62, 140), (44, 150, 180), (150, 205, 120), (250, 210, 70), (205, 50, 40)]

# VTK's order of a hexahedron's nodes. For each axis, 0 or 1 is an end and * is all between.
PARTS = (
    "000 100 110 010 001 101 111 011 *00 1*0 *10 0*0 *01 1*1 *11 0*1 "
    "00* 10* 01* 11* 0** 1** *0* *1* **0 **1 ***"
).split()


def read_cells(path: str) -> tuple[Array, Array]:
    """Positions and displacements, as [cell][k][j][i][axis]."""
    arrays = {
        item.get("Name"): base64.b64decode(item.text or "")[8:]
        for item in ElementTree.parse(path).iterfind(".//Piece//DataArray")
    }
    size = round(float(np.frombuffer(arrays["offsets"], np.int64)[0]) ** (1 / 3))
    steps = {"0": range(1), "1": range(size - 1, size), "*": range(1, size - 1)}
    order = [
        (k * size + j) * size + i
        for part in PARTS
        for k, j, i in itertools.product(*(steps[letter] for letter in part[::-1]))
    ]
    nodes = np.frombuffer(arrays["connectivity"], np.int64).reshape(-1, size**3)
    nodes = nodes[:, np.argsort(order)].reshape(-1, size, size, size)
    x, u = (np.frombuffer(arrays[name]).reshape(-1, 3) for name in ("Points", "displacement"))
    return x[nodes], u[nodes]


def lagrange(size: int, points: int, slopes: bool) -> Array:
    """From `size` evenly spaced nodes to the values or the slopes at as evenly spaced points."""
    powers, t = np.arange(size), np.linspace(0, 1, points)[:, None]
    table = powers * t ** np.maximum(powers - 1, 0) if slopes else t**powers
    return np.asarray(table @ np.linalg.inv(np.linspace(0, 1, size)[:, None] ** powers))


def von_mises(x: Array, u: Array) -> Array:
    slope = lagrange(x.shape[1], x.shape[1], True)
    dx, du = (
        np.stack([np.moveaxis(np.tensordot(slope, f, (1, a)), 0, a) for a in (1, 2, 3)], -2)
        for f in (x, u)
    )
    gradient = np.linalg.solve(dx, du)
    stress = SHEAR_MODULUS * (gradient + gradient.swapaxes(-1, -2))
    stress -= np.trace(stress, axis1=-1, axis2=-2)[..., None, None] / 3 * np.eye(3)
    return np.asarray(np.sqrt(1.5 * (stress**2).sum((-1, -2))))


def draw(x: Array, stress: Array, most: float) -> Array:
    """Covers each face with points, and keeps the nearest one in each pixel."""
    right, towards = np.array([0.952, 0, -0.307]), np.array([0.3, 0.21, 0.93])
    view = x @ np.array([right, np.cross(right, towards), towards]).T
    view -= view.min((0, 1, 2, 3))
    view = 20 + view * (WIDTH - 40) / view[..., 0].max()
    image = np.full((2 * int(view[..., 1].max() / 2) + 20, WIDTH, 3), 255.0)
    depth = np.zeros(image.shape[:2])
    fine = lagrange(x.shape[1], SAMPLES, False)
    border = np.pad(np.ones((SAMPLES - 6, SAMPLES - 6)), 3, constant_values=0.75)
    for cell in np.concatenate([view, stress[..., None] / most], -1):
        for axis, end in itertools.product(range(3), (0, -1)):
            face = np.moveaxis(fine @ np.moveaxis(cell.take(end, axis), -1, 0) @ fine.T, 0, -1)
            normal = np.cross(*np.gradient(face[..., :3], axis=(0, 1)))
            light = 0.55 + 0.45 * abs(normal[..., 2]) / np.linalg.norm(normal, axis=-1)
            band = (np.floor(face[..., 3] * 20) + 0.5) / 20
            colour = [np.interp(band, np.linspace(0, 1, 5), c) for c in zip(*COLOURS)]
            row, column = face[..., 1].astype(int), face[..., 0].astype(int)
            near = face[..., 2] > depth[row, column]
            depth[row[near], column[near]] = face[..., 2][near]
            image[row[near], column[near]] = np.stack(colour * (light * border), -1)[near]
    return np.asarray(image.reshape(-1, 2, WIDTH // 2, 2, 3).mean((1, 3)), np.uint8) | 3


def write_png(image: Array, path: str) -> None:
    header = struct.pack(">IIBBBBB", image.shape[1], image.shape[0], 8, 2, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row.tobytes() for row in image), 9)
    with open(path, "wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n")
        for chunk in (b"IHDR" + header, b"IDAT" + pixels, b"IEND"):
            file.write(struct.pack(">I", len(chunk) - 4) + chunk)
            file.write(struct.pack(">I", zlib.crc32(chunk)))


def main() -> None:
    x, u = read_cells(sys.argv[1])
    stress = von_mises(x, u)
    most = float(np.percentile(stress, 99))
    write_png(draw(x + MAGNIFICATION * u, stress, most), sys.argv[2])
    print(f"blue is 0 and red is {most / 1e6:.0f} MPa or more; bent {MAGNIFICATION} times too far")


if __name__ == "__main__":
    main()
