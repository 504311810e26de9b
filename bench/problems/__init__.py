"""Makes the benchmarks' problems, without any of the solvers, and keeps them in a folder.

A name is a generator with its size, such as grid_kkt:70000; a Matrix Market or Harwell-Boeing
file, or a quadratic program's .mat file; or the name of one in the folder of public data, such as
bcsstk18.
"""

from __future__ import annotations

import fcntl
import glob
import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from . import applications, elements, files, models, structures
from .matrices import Array, Problem, Random, save

GENERATORS: dict[str, Callable[[float, Random], Problem]] = {
    make.__name__: make
    for make in (
        *(models.lap2d, models.lap3d, models.layered, models.block3d, models.shifted3d),
        *(models.saddle3d, models.convection3d, models.dense, models.dense_definite),
        *(elements.surface, elements.batch, applications.circuit),
        *(applications.grid_kkt, applications.control_kkt, applications.flow_kkt),
        *(structures.triangular, structures.block_triangular),
        *(structures.weak, structures.central, structures.hopping),
    )
}
# Each is on the shape that starts its name, and its size is that of the cells.
ON_MESHES: dict[str, Callable[[Array, Array], Problem]] = {
    make.__name__: make
    for make in (
        *(elements.part_heat, elements.part_contrast, elements.part_elastic, elements.part_flow),
        elements.tet_heat,
    )
}


def size_of(name: str) -> float:
    size = name.partition(":")[2]
    if not size.replace(".", "", 1).isdigit() or float(size) == 0:
        raise ValueError("it needs a positive size after a colon, as in lap3d:50")
    return float(size)


def find_file(name: str, data: Path | None) -> Path | None:
    public = sorted(data.rglob(f"{glob.escape(Path(name).name)}.*")) if data else []
    return next((path.resolve() for path in [Path(name), *public] if path.is_file()), None)


def make(name: str, file: Path | None, form: str, seed: int, path: Path) -> list[str]:
    kind, random = name.partition(":")[0], np.random.default_rng(11)
    if form == "text" and (file or kind in files.TEXTS):
        if not file:
            files.write_text(path, kind, int(size_of(name)), random)
        return files.describe_text(file or path)
    if file:
        problem = files.read_problem(file, random)
    elif form != "text" and kind in GENERATORS:
        problem = GENERATORS[kind](size_of(name), random)
    elif form != "text" and kind in ON_MESHES:
        mesh = elements.mesh_file(kind.partition("_")[0], size_of(name), path.parent)
        problem = ON_MESHES[kind](*elements.read_mesh(mesh))
    else:
        known = ", ".join(files.TEXTS if form == "text" else [*GENERATORS, *ON_MESHES])
        raise ValueError(
            "it is neither a file, nor in the folder that --data or STARSOLVE_TEST_DATA names, "
            f"nor one of {known}"
        )
    save(path, problem, form == "factored", seed, random)
    return [str(path)]


def prepare(name: str, form: str, seed: int, folder: Path, data: Path | None) -> list[str]:
    """The arguments that give a driver the problem. `form` is "factored" or "iterated" for a linear
    system, "text" for a file to read, or "named" for what the driver makes itself."""
    if form == "named":
        is_part = name.startswith("part:")
        return [str(elements.mesh_file("part", size_of(name), folder)) if is_part else name]
    file = find_file(name, data)
    sources = [*sorted(Path(__file__).parent.glob("*.py")), *([file] if file else [])]
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    path = folder / f"{Path(name).name}-{form}-{seed}-{digest[:8]}"
    with path.with_name(f"{path.name}.json").open("a+") as note:
        fcntl.flock(note, fcntl.LOCK_EX)  # another command may want the same problem
        if not path.exists() or note.seek(0, os.SEEK_END) == 0:
            note.truncate(0)
            json.dump(make(name, file, form, seed, path), note)
        note.seek(0)
        return list(json.load(note))
