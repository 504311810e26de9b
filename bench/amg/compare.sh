#!/usr/bin/env bash
# AMG-CG beside PETSc's GAMG and hypre's BoomerAMG, which get one rank a core and several settings.
#   compare.sh BUILD MATRIX [SEED]
# A SEED other than 0 permutes the matrix at random.
set -euo pipefail
[ $# -ge 2 ] || {
  sed -n '2,4s/^# //p' "$0" >&2
  exit 2
}
root=$(realpath "$(dirname "$0")/../..")
out=$(realpath "$1")/bench/amg
problem=("$2" "${3:-0}")

gamg="-pc_type gamg -pc_gamg_esteig_ksp_type cg -mg_levels_pc_type jacobi"
boomer="-pc_type hypre -pc_hypre_boomeramg_"
lean="${boomer}coarsen_type HMIS -pc_hypre_boomeramg_interp_type ext+i -pc_hypre_boomeramg_P_max 4"
settings=(
  "$gamg"
  "$gamg -mg_levels_ksp_max_it 1"
  "$gamg -pc_gamg_aggressive_coarsening 0"
  "$gamg -pc_gamg_threshold 0.01"
  "$lean"
  "$lean -pc_hypre_boomeramg_agg_nl 1"
)

read -r -a petsc <<<"$(pkg-config --cflags --libs petsc)"
mpicc -O2 -D_GNU_SOURCE -I"$root" -o "$out/amg-petsc" "$root"/bench/{problem,amg/harness}.c \
  "$root"/bench/krylov/{driver_petsc,rows}.c "${petsc[@]}" -lz -lm
OPENBLAS_NUM_THREADS=1 mpirun --bind-to core "$out/amg-petsc" "${problem[@]}" "${settings[@]}"
"$out/amg-starsolve" "${problem[@]}" "precond=amg device=cpu" "precond=amg device=auto"
mpirun --bind-to core "$out/amg-starsolve" "${problem[@]}" "precond=amg device=cpu"
