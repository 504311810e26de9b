"""What each subject measures: its problems, its solvers with their settings, and its figures.

A problem or a solver is a name and then words for the driver: NAME=value sets the environment,
--name=value is a setting of the benchmark, and name=value an option in StarSolve's words.
A peer that is listed several times is reported with the fastest of the settings that are right.
"""

from __future__ import annotations

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Subject:
    title: str
    family: str  # the folder with its measurement
    form: str  # of its problems, for problems.prepare()
    figures: str  # that solvers are compared by; the first chooses among a peer's settings
    problems: list[str]
    on_cores: list[str]
    on_gpu: list[str]
    words: str = ""  # for every problem
    stencils: tuple[str, ...] = ()  # which flatter our ordering, and are left out of the means


def ours(*settings: str) -> list[str]:
    return [f"starsolve {words}".strip() for words in settings]


def bakeoff(problems: str, degrees: str, *sizes: str) -> list[str]:
    return [f"bp{p}:{degree}:{size}" for p in problems for size in sizes for degree in degrees]


HEAT, ELASTIC, SURFACE = "part_heat:0.016", "part_elastic:0.016", "surface:1000000"
SCHEDULERS = ours("", *(f"STARPU_SCHED={name}" for name in ("eager", "lws", "ws", "dmda", "dmdas")))
GAMG = [
    "",
    "-mg_levels_ksp_max_it 1",
    "-pc_gamg_aggressive_coarsening 0",
    "-pc_gamg_threshold 0.01",
]
ONE_CORE = ours("STARPU_NCPU=1")
UMFPACK, SUPERLU = (f"{name} OPENBLAS_NUM_THREADS=1" for name in ("umfpack", "superlu"))
GEOMETRIES = ours("geometry=stored", "geometry=recomputed")

DEFINITE = Subject(
    "Cholesky",
    "system",
    "factored",
    "first refactor solve solve_many",
    ["bcsstk18", "bcsstk38", "cvxbqp1", HEAT, ELASTIC, SURFACE, "lap3d:100"],
    ["starsolve", "pardiso", "cholmod"],
    ["starsolve", "cudss"],
    "--rhs=product",
    ("lap3d:100",),
)
SEQUENCES = Subject(
    "LDLt and LU of matrices whose values change",
    "system",
    "factored",
    "step first",
    [
        *("grid_kkt:70000", "flow_kkt:200", "control_kkt:100000", "circuit:500000"),
        *("BOYD2", "CONT-201", "CVXQP3_L", "LISWET1"),
        *("bayer10", "case13659pegase", "ibmpg2", "af23560", "part_flow:0.016"),
    ],
    [*ONE_CORE, "mumps --ranks=1"],
    ["starsolve", "cudss", "cudss --matching=no"],
    "--rhs=product --accuracy=1e-12",
)
CIRCUITS = replace(
    SEQUENCES,
    title="Circuits and triangular matrices whose values change",
    problems=[
        *("circuit:500000", "ibmpg2", "add20", "rajat19"),
        *("triangular:100000", "block_triangular:100000"),
    ],
    on_cores=[*ONE_CORE, "klu", "klu --refactor=no"],
    on_gpu=[],
)
FILL = Subject(
    "The fill of LU",
    "system",
    "factored",
    "factor_nnz",
    [
        *("add20", "af23560", "bayer10", "case13659pegase"),
        *("fs_183_6", "orsirr", "rajat19", "west0479"),
    ],
    [*ONE_CORE, UMFPACK],
    [],
    f"{SEQUENCES.words} --sets=1 --repeats=1",
)
STRUCTURES = replace(
    FILL,
    title="Triangular structure and small diagonals",
    figures="first added_bytes factor_nnz",
    problems=[
        *("triangular:100000", "block_triangular:100000", "weak:100", "central:100", "hopping:316"),
        *("triangular:1000000", "block_triangular:1000000", "weak:316", "central:316"),
        "hopping:1000",
    ],
    on_cores=[*ONE_CORE, "klu", UMFPACK, SUPERLU],
    words=f"{SEQUENCES.words} --sets=1",
)
KRYLOV = Subject(
    "CG with Jacobi",
    "system",
    "iterated",
    "iteration solve",
    ["lap3d:200", "lap3d:100", "lap3d:100 --permute=1", "lap3d:30", HEAT],
    ["starsolve", "petsc --ranks=all"],
    ["starsolve", "cusparse"],
    "method=cg precond=jacobi rtol=1e-8 --rhs=ones",
    ("lap3d:200", "lap3d:100", "lap3d:100 --permute=1", "lap3d:30"),
)
PDE = Subject(
    "Finite elements by CG with p-multigrid",
    "pde",
    "named",
    "solve setup cold",
    [
        "box:54 --degree=4",
        "kershaw:30:0.3 --degree=7",
        "box:37 --degree=4 --problem=elasticity",
        "part:0.016 --problem=bracket",
    ],
    ours("", "precision=mixed"),
    ours("", "precision=mixed"),
)
OPERATORS = Subject(
    "Matrix-free operators",
    "operators",
    "named",
    "apply iteration",
    bakeoff("3", "247", "1e7"),
    [*ours(*(f"geometry={g} STARPU_NCPU=1" for g in ("stored", "recomputed"))), "libceed"],
    [*GEOMETRIES, "libceed"],
)


def scheduled(subject: Subject, figures: str, problem: str) -> Subject:
    return replace(
        subject, figures=figures, problems=[problem], on_cores=SCHEDULERS, on_gpu=SCHEDULERS
    )


SUBJECTS: dict[str, list[Subject]] = {
    "definite": [DEFINITE],
    "sequences": [SEQUENCES, CIRCUITS],
    "fill": [FILL],
    "structures": [STRUCTURES],
    "batches": [
        replace(
            DEFINITE,
            title="Many small systems with one pattern",
            figures="step first",
            problems=["batch:2000"],
        )
    ],
    "dense": [
        replace(
            DEFINITE,
            title="Dense Cholesky and LU",
            figures="refactor factor_alone solve",
            problems=["dense_definite:16384", "dense:16384"],
            on_cores=["starsolve"],
            on_gpu=["starsolve", "cusolver"],
        )
    ],
    "ordering": [
        replace(
            DEFINITE,
            title="Fill-reducing orderings",
            figures="order factor_nnz flops",
            problems=["lap2d:1000", "lap3d:64", "block3d:40", HEAT, SURFACE],
            on_cores=ours("ordering=dissection", "ordering=metis"),
            on_gpu=ours("ordering=dissection", "ordering=metis"),
        )
    ],
    "paging": [
        replace(
            DEFINITE,
            title="A GPU with room for all, half and a quarter of the factor",
            figures="refactor factor solve",
            problems=["lap3d:100"],
            on_cores=[],
            on_gpu=ours("", "STARPU_LIMIT_CUDA_MEM=1891", "STARPU_LIMIT_CUDA_MEM=945"),
            stencils=(),
        )
    ],
    "placement": [
        replace(
            DEFINITE,
            title="Tasks on the GPU alone, or wherever the scheduler puts them",
            figures="refactor",
            problems=[HEAT, ELASTIC, SURFACE],
            on_cores=[],
            on_gpu=ours("", "placement=free", "placement=free STARPU_SCHED=dmdas"),
        )
    ],
    "schedulers": [
        scheduled(DEFINITE, "refactor analyse", "lap3d:56"),
        scheduled(KRYLOV, "solve", "lap3d:100"),
        scheduled(PDE, "solve", "box:20 --degree=4"),
    ],
    "krylov": [KRYLOV],
    "iterations": [
        replace(
            KRYLOV,
            title="Iterations of the Krylov methods",
            figures="iterations",
            problems=[
                f"{name} method={method} precond={precond}"
                for names, pairs in (
                    ("1138_bus bcsstk01 bcsstk14 bcsstk16", "cg:jacobi cg:ic minres:none"),
                    (
                        "add20 orsirr fs_183_6",
                        "gmres:jacobi gmres:ilu bicgstab:jacobi bicgstab:ilu",
                    ),
                )
                for method, precond in (pair.split(":") for pair in pairs.split())
                for name in names.split()
            ],
            on_cores=["starsolve", "petsc --ranks=1"],
            on_gpu=["starsolve"],
        )
    ],
    "multigrid": [
        Subject(
            "CG with algebraic multigrid",
            "system",
            "iterated",
            "setup_solve setup solve first",
            [
                *("lap3d:100", "lap3d:200", "layered:100", HEAT, "part_contrast:0.016", SURFACE),
                f"{ELASTIC} point_size=3",
            ],
            [
                *("starsolve", "hypre --ranks=all", "hypre --ranks=all --aggressive=1"),
                *(f"petsc --ranks=all 'PETSC_OPTIONS={flags}'" for flags in GAMG),
            ],
            ["starsolve", "hypre"],
            "method=cg precond=amg rtol=1e-8 max_iterations=1000",
            ("lap3d:100", "lap3d:200", "layered:100"),
        )
    ],
    "pde": [PDE],
    "operators": [OPERATORS],
    "bakeoff": [replace(OPERATORS, problems=bakeoff("123456", "12345678", "1e6", "1e7"))],
    "scatter": [
        Subject(
            "Star forests",
            "scatter",
            "named",
            "broadcast reduce queued_broadcast queued_reduce",
            ["run:1", "run:100000", "random:100000", "run:1000000", "random:1000000"],
            ["starsolve", "petsc"],
            ["starsolve"],
            "--ranks=2",
        )
    ],
    "reading": [
        Subject(
            "Matrix Market files, in processor time",
            "io",
            "text",
            "read",
            [f"{kind}:70" for kind in ("real", "symmetric", "complex", "integer", "pattern")],
            ["starsolve"],
            [],
            "--clock=cpu",
        )
    ],
}
