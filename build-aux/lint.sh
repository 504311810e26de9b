#!/usr/bin/env bash
# Runs the linters over the checkout, with the flags of a configured build folder.
set -euo pipefail

build=$(realpath "${1:-build}")
cd "$(dirname "$0")/.."
list() { git ls-files --cached --others --exclude-standard "$@"; }

make -s -C "$build" check-distributed
list '*.c' '*.h' '*.cu' '*.cuh' | xargs clang-format --dry-run --Werror
list '*.sh' .ci/run | xargs shellcheck --external-sources
list '*.py' | xargs "${RUFF:-ruff}" check --quiet --no-cache
list '*.py' | xargs mypy --strict --ignore-missing-imports --cache-dir="$build/mypy" --no-error-summary

# The peers' drivers need headers that only the benchmark installs.
# clang-tidy cannot parse current CUDA headers, so nvcc's own warnings stand in for the kernels.
absent='petsc[a-z]*\.h|HYPRE\.h|ceed\.h|cudss\.h|mkl[a-z_]*\.h'
[ -e /usr/include/superlu/slu_ddefs.h ] || absent+='|slu_ddefs\.h'
[ -e /usr/include/dmumps_c.h ] || absent+='|dmumps_c\.h'
grep -q '^#define STARSOLVE_HAVE_CUDA' "$build/config.h" ||
  absent+='|cuda[a-z_]*\.h|nvrtc\.h|cusolver[A-Za-z]*\.h|device_worker\.h'
grep -q '^#define STARSOLVE_HAVE_MPI' "$build/config.h" || absent+='|mpi\.h|communicator\.h'
# The static analyser's own limit, 225000 nodes a function, takes four times as long.
read -r -a flags <<<"$(make -s -C "$build" print-cppflags)"
# starpu.h brings in cuSPARSE's header, which we do not use and which takes a third of the time.
flags+=(-D__STARPU_CUSPARSE_H__)
list '*.c' | xargs grep -H -c -E "^#include .*[<\"/]($absent)" | sed -n 's/:0$//p' |
  xargs -P "$(getconf _NPROCESSORS_ONLN)" -I '{}' \
    clang-tidy --quiet '{}' -- -std=c11 -fopenmp-simd -I. -Iinclude -I"$build" "${flags[@]}" \
    -Xclang -analyzer-config -Xclang max-nodes="${ANALYZER_NODES:-10000}" 2>&1 |
  { grep -v ' generated\.$' || true; }
