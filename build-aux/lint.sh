#!/usr/bin/env bash
# Runs the linters over the checkout, with the flags of a configured build folder.
set -euo pipefail

build=$(realpath "${1:-build}")
cd "$(dirname "$0")/.."
list() { git ls-files --cached --others --exclude-standard "$@"; }

list '*.c' '*.h' '*.cu' '*.cuh' | xargs clang-format --dry-run --Werror
list '*.sh' .ci/run | xargs shellcheck --external-sources
list '*.py' | xargs mypy --strict --ignore-missing-imports --cache-dir="$build/mypy" --no-error-summary

# The peers' drivers need headers that only the benchmark installs.
# clang-tidy cannot parse current CUDA headers, so nvcc's own warnings stand in for the kernels.
skipped='^bench/(operators/)?driver_(cudss|pardiso|libceed)\.c$'
grep -q '^#define STARSOLVE_HAVE_CUDA' "$build/config.h" ||
  skipped+='|^src/runtime/device_(worker|memory)\.c$|^tests/test_device\.c$'
grep -q '^#define STARSOLVE_HAVE_MPI' "$build/config.h" || skipped+='|mpi\.c$'
read -r -a flags <<<"$(make -s -C "$build" print-cppflags)"
list '*.c' | grep -v -E "$skipped" |
  xargs -P "$(getconf _NPROCESSORS_ONLN)" -I '{}' \
    clang-tidy --quiet '{}' -- -std=c11 -fopenmp-simd -I. -Iinclude -I"$build" "${flags[@]}" 2>&1 |
  { grep -v ' generated\.$' || true; }
