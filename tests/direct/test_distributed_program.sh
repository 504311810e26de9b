#!/bin/sh
# The starsolve program's direct methods under mpirun. With STARSOLVE_TEST_SWEEP set, also every
# matrix that $STARSOLVE_TEST_DATA/SOURCES.tsv lists, on 2, 3 and 4 ranks.
# shellcheck source=tests/cli.sh
. "$(dirname "$0")/../cli.sh"
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"

if ! has_mpi; then
  echo "1..0 # SKIP built without MPI"
  exit
fi

# solves RANKS METHOD EXPRESSION ARGUMENT...
solves() {
  ranks=$1 method=$2 expression=$3
  shift 3
  run_program launch "$ranks" "$starsolve" solve "$@" --json </dev/null
  check_json "$ranks ranks solve $(basename "$1") by $method" "r['status'] == 'success'
    and r['ranks'] == $ranks and r['backward_error'] <= 1e-13 and '$method' in (r['method'], 'auto')
    and $expression"
}

solves 4 cholesky "r['factor_share'] <= 0.4 and r['inertia']['positive'] == 32768" lap3d:32
solves 3 ldlt "r['inertia']['negative'] == 512" saddle3d:8 --method=ldlt
solves 2 lu "r['n'] == 1000" convection3d:10 --method=lu --out="$scratch/x.mtx"
check "and write all of x" test "$(grep -Ec '^(1|0\.9999999999)' "$scratch/x.mtx")" = 1001
run_program launch 2 "$starsolve" solve shifted3d:10 --method=cholesky
check "a pivot that is not positive ends both ranks" says 1 err 'not positive definite'

list=${STARSOLVE_TEST_DATA:-}/SOURCES.tsv
if [ -z "${STARSOLVE_TEST_SWEEP:-}" ] || [ ! -r "$list" ]; then
  skip "the collected matrices" "it needs STARSOLVE_TEST_SWEEP and STARSOLVE_TEST_DATA"
  finish
  exit
fi
awk -F '\t' '$1 ~ /^matrices/ { print $1, ($10 ~ /[0-9]/ ? $10 : "-"), ($11 ~ /[0-9]/ ? $11 : "-") }' \
  "$list" >"$scratch/list"
while read -r file logarithm negative; do
  for processes in 2 3 4; do
    if [ "$logarithm" = - ]; then
      run_program launch "$processes" "$starsolve" solve "$STARSOLVE_TEST_DATA/$file" </dev/null
      check "$processes ranks find $file singular" says 1 err singular
      continue
    fi
    facts="abs(r['log_abs_det'] / $logarithm - 1) < 1e-6"
    [ "$negative" = - ] || facts="$facts and r['inertia']['negative'] == $negative"
    solves "$processes" auto "$facts" "$STARSOLVE_TEST_DATA/$file"
  done
done <"$scratch/list"
finish
