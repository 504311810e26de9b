"""Finds the benchmark's drivers, and builds those of the peers that are installed."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
NAMES = {
    "starsolve": "StarSolve",
    "cholmod": "CHOLMOD",
    "pardiso": "PARDISO",
    "cudss": "cuDSS",
    "mumps": "MUMPS",
}
PEERS = {"cpu": ["cholmod", "pardiso"], "cuda": ["cudss"]}


def prefix_of(peer: str, below_deps: str) -> Path:
    """The peer's variable, such as CUDSS_ROOT, or else where get-peers.sh installs."""
    return Path(os.environ.get(f"{peer.upper()}_ROOT", ROOT / ".deps" / below_deps)).resolve()


def library_folder(folder: Path) -> list[str]:
    return [f"-L{folder}", f"-Wl,-rpath,{folder}"]


def cholmod_flags() -> list[str] | None:
    prefix = prefix_of("cholmod", "cholmod")
    if (prefix / "include/suitesparse/cholmod.h").exists():
        return [
            f"-isystem{prefix}/include/suitesparse",
            *library_folder(prefix / "lib"),
            "-lcholmod",
        ]
    if Path("/usr/include/suitesparse/cholmod.h").exists():
        return ["-isystem/usr/include/suitesparse", "-lcholmod"]
    return None


def pardiso_flags() -> list[str] | None:
    """MKL and OpenMP are linked statically, so that the driver runs where neither is installed."""
    prefix = prefix_of("pardiso", "pardiso")
    archives = [prefix / f"lib/libmkl_{part}.a" for part in ("intel_lp64", "gnu_thread", "core")]
    if not all(archive.exists() for archive in archives):
        return None
    group = ["-Wl,--start-group", *map(str, archives), "-Wl,--end-group"]
    return [f"-isystem{prefix}/include", "-no-pie", "-s", *group, "-l:libgomp.a"]


def cudss_flags() -> list[str] | None:
    prefix = prefix_of("cudss", "cudss/nvidia/cu13")
    nvcc = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve()
    cuda = Path(os.environ.get("CUDA_HOME", nvcc.parent.parent))
    libraries = sorted(prefix.glob("lib/libcudss.so*"))
    if not libraries or not (cuda / "include/cuda_runtime.h").exists():
        return None
    # cuDSS's own search path misses the toolkit, so the driver loads cuBLAS and NVRTC for it.
    return [
        f"-isystem{prefix}/include",
        f"-isystem{cuda}/include",
        *library_folder(prefix / "lib"),
        *library_folder(cuda / "lib64"),
        f"-l:{libraries[0].name}",
        "-Wl,--no-as-needed",
        "-lcudart",
        "-lcublas",
        "-lnvrtc",
    ]


def mumps_flags() -> list[str] | None:
    """Debian's build with PT-Scotch, installed or unpacked, or else its plain one."""
    if not any(Path("/usr/lib").glob("*/libdmumps.so")) or not shutil.which("pkg-config"):
        return None
    query = ["pkg-config", "--cflags", "--libs", "mpi-c"]
    mpi = subprocess.run(query, capture_output=True, text=True, check=False)
    if mpi.returncode != 0:
        return None
    common = ["-DBENCH_MPI=MPI_THREAD_FUNNELED", *shlex.split(mpi.stdout), "-lmetis"]
    for prefix in (prefix_of("mumps", "mumps/usr"), Path("/usr")):
        for library in prefix.glob("lib/*/libdmumps_ptscotch.so"):
            folder = library_folder(library.parent)
            return [*folder, "-Wl,--disable-new-dtags", "-ldmumps_ptscotch", *common]
    return ["-ldmumps", *common]


def build_peer(peer: str, folder: Path) -> Path | None:
    """Compiles the driver, unless it is newer than its sources and had the same command."""
    flags = {
        "cholmod": cholmod_flags,
        "pardiso": pardiso_flags,
        "cudss": cudss_flags,
        "mumps": mumps_flags,
    }[peer]()
    if flags is None:
        print(f"{NAMES[peer]} is not installed; try bench/get-peers.sh {peer}", file=sys.stderr)
        return None
    program = folder / f"cholesky-{peer}"
    stamp = folder / f"cholesky-{peer}.command"
    names = ("harness", "memory", "problem", "ranks", f"driver_{peer}")
    sources = [BENCH / f"{name}.c" for name in names]
    command = [
        *shlex.split(os.environ.get("CC", "cc")),
        *("-std=c11", "-D_GNU_SOURCE", "-O2", "-Wall", "-Wextra", "-pthread", f"-I{ROOT}"),
        *map(str, sources),
        *("-o", str(program), "-Wl,-rpath,$ORIGIN", *flags, "-lz", "-ldl", "-lm"),
    ]
    newest = max(path.stat().st_mtime for path in [*sources, *BENCH.glob("*.h")])
    same_command = stamp.exists() and stamp.read_text() == shlex.join(command)
    if same_command and program.exists() and program.stat().st_mtime > newest:
        return program
    folder.mkdir(parents=True, exist_ok=True)
    if subprocess.run(command, check=False).returncode != 0:
        print(f"the {NAMES[peer]} driver did not build", file=sys.stderr)
        return None
    stamp.write_text(shlex.join(command))
    return program


def find_driver(solver: str, build: Path, prebuilt: Path | None) -> Path | None:
    if prebuilt and (prebuilt / f"cholesky-{solver}").exists():
        return prebuilt.resolve() / f"cholesky-{solver}"
    if solver != "starsolve":
        return build_peer(solver, build / "bench")
    if (build / "bench/cholesky-starsolve").exists():
        return build / "bench/cholesky-starsolve"
    print(f"no StarSolve driver in {build}/bench; run ./quickstart.sh run first", file=sys.stderr)
    return None
