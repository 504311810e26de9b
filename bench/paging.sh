#!/bin/sh
# Times a factorization on the GPU, whole and then with STARPU_LIMIT_CUDA_MEM at a fraction of the
# factor's size. It fails if, at a half or more, a repeated factorization takes over 4 times as long.
#
# Usage: bench/paging.sh DRIVER [MATRIX [FRACTION ...]]
#   DRIVER is the build's bench/cholesky-starsolve. The defaults are lap3d:100 and 0.5.
set -eu
[ $# -ge 1 ] || {
  echo "usage: $0 DRIVER [MATRIX [FRACTION ...]]" >&2
  exit 2
}
driver=$1 matrix=${2:-lap3d:100}
shift $(($# > 1 ? 2 : 1))
[ $# -ge 1 ] || set -- 0.5

measure() {
  "$driver" "$matrix" --device=cuda --repeats=3 --columns=0
}

figure() {
  printf '%s\n' "$1" | sed -n "s/^{\"$2\": \(.*\)}\$/\1/p" | tail -n 1
}

row() {
  awk -v limit="$1" -v first="$(figure "$2" first_factor)" -v again="$(figure "$2" refactor)" \
    -v solve="$(figure "$2" solve)" -v error="$(figure "$2" backward_error)" \
    -v first0="$(figure "$whole" first_factor)" -v again0="$(figure "$whole" refactor)" \
    -v judged="$3" 'BEGIN {
      printf "| %s | %.3f (%.1f) | %.3f (%.1f) | %.4f | %.1e |\n", limit, first, first / first0,
        again, again / again0, solve, error
      exit judged >= 0.5 && again > 4 * again0
    }'
}

whole=$(measure)
megabytes=$(awk -v entries="$(figure "$whole" factor_nnz)" 'BEGIN { print int(entries * 8 / 2^20) }')
echo "$matrix: the factor has $megabytes MiB. In brackets: over the time without a limit."
echo '| Limit, MiB | First factorization, s | Repeated, s | Solve, s | Backward error |'
echo '|---|---|---|---|---|'
row none "$whole" 0
status=0
for fraction; do
  limit=$(awk -v all="$megabytes" -v part="$fraction" 'BEGIN { print int(all * part) }')
  paged=$(
    export STARPU_LIMIT_CUDA_MEM="$limit"
    measure
  )
  row "$limit" "$paged" "$fraction" || status=1
done
exit $status
