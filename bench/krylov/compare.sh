#!/usr/bin/env bash
# Krylov methods beside their peers, whose drivers it first builds into BUILD/bench/krylov.
#   compare.sh BUILD cuda MATRIX [SEED]   Jacobi-CG beside a plain cuSPARSE and cuBLAS one
#   compare.sh BUILD cpu MATRIX [SEED]    beside PETSc's with one rank a core
#   compare.sh BUILD iterations METHOD PRECOND FILE...
# A SEED other than 0 permutes the matrix at random.
set -euo pipefail
[ $# -ge 3 ] || {
  sed -n '2,6s/^# //p' "$0" >&2
  exit 2
}
root=$(realpath "$(dirname "$0")/../..")
build=$(realpath "$1")
mode=$2
shift 2
out=$build/bench/krylov
cuda=${CUDA_HOME:-/usr/local/cuda}

# compile PROGRAM SOURCE FLAG...
compile() {
  mpicc -O2 -D_GNU_SOURCE -I"$root" -I"$root/include" -o "$out/$1" "$root/bench/problem.c" \
    "$root/bench/krylov/$2" "${@:3}" -lz -lm
}

[ "$mode" = cuda ] || read -r -a petsc <<<"$(pkg-config --cflags --libs petsc)"
case $mode in
cuda)
  compile cg-cusparse driver_cusparse.c "$root"/bench/krylov/{harness,rows}.c -isystem "$cuda/include" \
    -L"$cuda/lib64" -Wl,-rpath,"$cuda/lib64" -lcusparse -lcublas -lcudart
  "$out/cg-cusparse" "$1" "${2:-0}"
  "$out/cg-starsolve" "$1" "${2:-0}" 5 device=cuda
  ;;
cpu)
  compile cg-petsc driver_petsc.c "$root"/bench/krylov/{harness,rows}.c "${petsc[@]}"
  OPENBLAS_NUM_THREADS=1 mpirun --bind-to core "$out/cg-petsc" "$1" "${2:-0}"
  "$out/cg-starsolve" "$1" "${2:-0}" 5 device=cpu
  mpirun --bind-to core "$out/cg-starsolve" "$1" "${2:-0}" 5 device=cpu
  ;;
iterations)
  compile iterations-petsc iterations_petsc.c "${petsc[@]}" \
    -L"$build/.libs" -Wl,-rpath,"$build/.libs" -lstarsolve
  "$out/iterations-petsc" "$@"
  ;;
*)
  echo "compare.sh: '$mode' is not cuda, cpu or iterations" >&2
  exit 2
  ;;
esac
