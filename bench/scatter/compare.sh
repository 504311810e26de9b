#!/bin/sh
# Times StarSolve's forest and PetscSF on this machine's cores: compare.sh BUILD RANKS [SIZE...]
# It needs PETSc where pkg-config finds it. harness.c describes the columns.
set -eu
build=${1:?the build folder} ranks=${2:?the number of ranks}
shift 2
[ $# -gt 0 ] || set -- 1 100000 1000000
top=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck disable=SC2046
mpicc -O2 -I"$top" "$top/bench/scatter/harness.c" "$top/bench/scatter/driver_petsc.c" \
  $(pkg-config --cflags --libs petsc) -o "$build/bench/scatter/forest-petsc"
for library in starsolve petsc; do
  echo "$library"
  STARSOLVE_OPTIONS=device=cpu mpirun --oversubscribe -n "$ranks" \
    "$build/bench/scatter/forest-$library" "$@"
done
