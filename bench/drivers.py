"""Builds the drivers of the peers that are installed, and runs a driver on a problem."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from report import Result

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
CORES = len(os.sched_getaffinity(0))
CUDA = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve().parent.parent
SOURCES = {
    "system-cholmod": "direct/cholmod.c",
    "system-cudss": "direct/cudss.c",
    "system-klu": "direct/klu.c direct/sequential.c",
    "system-mumps": "direct/mumps.c",
    "system-pardiso": "direct/pardiso.c",
    "system-superlu": "direct/superlu.c direct/sequential.c",
    "system-umfpack": "direct/umfpack.c direct/sequential.c",
    "system-cusolver": "dense/cusolver.c",
    "system-cusparse": "krylov/cusparse.c",
    "system-petsc": "krylov/petsc.c",
    "system-hypre": "multigrid/hypre.c",
    "operators-libceed": "operators/libceed.c",
    "scatter-petsc": "scatter/petsc.c",
}


def root_of(peer: str, below: str = "") -> Path:
    """The peer's variable, such as CUDSS_ROOT, or else where get-peers.sh installs."""
    return Path(os.environ.get(f"{peer.upper()}_ROOT", ROOT / ".deps" / peer / below)).resolve()


def installed(prefix: Path, include: str = "include", lib: str = "lib") -> list[str]:
    return [f"-isystem{prefix / include}", f"-L{prefix / lib}", f"-Wl,-rpath,{prefix / lib}"]


def with_cuda(*libraries: str) -> list[str]:
    """They are loaded even if only the peer or the harness's look-up needs them."""
    toolkit = installed(Path(os.environ.get("CUDA_HOME", CUDA)), lib="lib64")
    return [*toolkit, "-Wl,--no-as-needed", *(f"-l{name}" for name in ("cudart", *libraries))]


def with_mpi(*packages: str) -> list[str]:
    query = ["pkg-config", "--cflags", "--libs", *packages, "mpi-c"]
    found = subprocess.run(query, capture_output=True, text=True, check=False)
    return ["-DBENCH_MPI=MPI_THREAD_FUNNELED", *shlex.split(found.stdout)]


def flags_of(peer: str, on_gpu: bool) -> list[str]:
    """The system's folders come after the peer's own, so a distribution's package serves too."""
    if peer in ("cholmod", "klu", "umfpack"):  # all of SuiteSparse comes with CHOLMOD
        own = installed(root_of("cholmod"), "include/suitesparse")
        return [*own, "-isystem/usr/include/suitesparse", f"-l{peer}"]
    if peer == "superlu":
        return [*installed(root_of(peer)), "-lsuperlu"]
    if peer == "pardiso":  # linked statically, to run where MKL and OpenMP are not installed
        parts = [f"-l:libmkl_{part}.a" for part in ("intel_lp64", "gnu_thread", "core")]
        group = ["-Wl,--start-group", *parts, "-Wl,--end-group", "-l:libgomp.a"]
        return [*installed(root_of(peer)), "-no-pie", "-s", *group]
    if peer == "mumps":  # with PT-Scotch if that is there
        found = [*root_of(peer, "usr").glob("lib/*/libdmumps_ptscotch.so")]
        found += Path("/usr").glob("lib/*/libdmumps_ptscotch.so")
        own = [*installed(found[0].parent, lib=""), "-Wl,--disable-new-dtags"] if found else []
        return [*own, "-ldmumps_ptscotch" if found else "-ldmumps", "-lmetis", *with_mpi()]
    if peer == "cudss":
        own = installed(root_of(peer, "nvidia/cu13"))
        return [*own, "-l:libcudss.so.1", *with_cuda("cublas", "nvrtc")]
    if peer == "hypre":
        own = [*installed(root_of(peer)), "-isystem/usr/include/hypre", "-lHYPRE"]
        return own + (with_cuda("cusparse", "curand", "cublas", "stdc++") if on_gpu else with_mpi())
    if peer == "libceed":
        own = [*installed(root_of(peer, peer)), "-lceed", "-Wl,--allow-shlib-undefined"]
        return [*own, "-O3", "-fopenmp-simd", "-ffp-contract=fast"]
    return with_mpi("petsc") if peer == "petsc" else with_cuda(peer, "cublas")


def build_peer(family: str, peer: str, on_gpu: bool, program: Path) -> str:
    """Compiles the driver. Returns why that failed, or nothing."""
    if program.name not in SOURCES:
        return f"no such solver for this subject; there are {', '.join(SOURCES)}"
    sources = [BENCH / "harness" / name for name in ("device.c", "harness.c", "ranks.c")]
    sources += [BENCH / family / name for name in ("measure.c", "system.c", "box.c")]
    sources += [BENCH / name for name in SOURCES[program.name].split()]
    command = [
        *shlex.split(os.environ.get("CC", "cc")),
        *("-std=c11", "-D_GNU_SOURCE", "-O2", "-Wall", "-Wextra", "-pthread", f"-I{ROOT}"),
        *shlex.split(os.environ.get("CFLAGS", "-march=native")),
        *(str(source) for source in sources if source.exists()),
        *("-o", str(program), *flags_of(peer, on_gpu), "-ldl", "-lm"),
    ]
    built = subprocess.run(command, capture_output=True, text=True, check=False)
    if built.returncode == 0:
        return ""
    causes = re.findall(r".*(?:error|undefined|cannot find).*", built.stderr)
    cause = causes[0] if causes else built.stderr
    return f"its driver did not build, so see bench/get-peers.sh: {cause}"


def command_for(program: Path, words: list[str], library: Path | None) -> list[str]:
    """`words` start with the problem. Peers get a core and a thread of BLAS for each rank."""
    variables = [word for word in words[1:] if word.partition("=")[0].isupper()]
    command = [str(program), *(word for word in words if word not in variables)]
    is_ours = program.name.endswith("starsolve")
    if library:
        paths = filter(None, [str(library), os.environ.get("LD_LIBRARY_PATH")])
        variables.append(f"LD_LIBRARY_PATH={':'.join(paths)}")
    if program.name.endswith("libceed"):
        variables.append(
            f"LIBCEED_INCLUDE={root_of('libceed', 'libceed')}/include:{BENCH}/operators"
        )
    ranks = [word.removeprefix("--ranks=") for word in words if word.startswith("--ranks=")]
    if not ranks:
        return ["env", *variables, *command]
    binding = "none" if is_ours else "core:overload-allowed"
    launcher = shlex.split(os.environ.get("MPIEXEC", f"mpirun --oversubscribe --bind-to {binding}"))
    variables += [] if is_ours else ["OPENBLAS_NUM_THREADS=1"]
    return [*launcher, "-n", ranks[-1].replace("all", str(CORES)), "env", *variables, *command]


def run(result: Result, command: list[str], library: Path | None, timeout: float | None) -> None:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, errors="replace") as process:
        try:
            output, messages = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            process.terminate()  # which mpirun passes on to its ranks
            output, messages = process.communicate()[0], f"stopped after {timeout:g} s"
    records = dict(line.split(" ", 2)[1:] for line in output.splitlines() if line.startswith("@ "))
    result.version, loaded = records.pop("version", ""), records.pop("library", "")
    result.figures = {name: float(value) for name, value in records.items()}
    if process.returncode != 0:
        result.failure = f"{' '.join(messages.split())[:400]} (exit status {process.returncode})"
    elif library and Path(loaded).parent.resolve() != library:
        result.failure = f"the driver loaded {loaded}, and not the library in {library}"
