#!/bin/sh
# Compares forests with PetscSF, if PETSc is installed.
top=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/ranks.sh
. "$top/tests/ranks.sh"

skip() {
  echo "1..0 # SKIP $1"
  exit 0
}

has_mpi || skip "built without MPI"
{ command -v mpicc >/dev/null && pkg-config --exists petsc; } || skip "PETSc is not installed"
libraries=$(cd "$build" && pwd)/.libs
[ -f "$libraries/libstarsolve.so" ] || skip "built without the shared library"
ldd "$libraries/libstarsolve.so" | grep -q 'lib[at]san' && skip "built with a sanitizer"

# shellcheck disable=SC2046
mpicc -std=c11 -D_GNU_SOURCE -I"$top" -I"$top/include" -I"$build" "$top/tests/scatter/petsc.c" \
  "$top/tests/scatter/model.c" -L"$libraries" -Wl,-rpath,"$libraries" -lstarsolve \
  $(pkg-config --cflags --libs petsc) -lm -o "$build/tests/scatter/petsc" || exit 1
on_ranks tests/scatter/petsc 3
