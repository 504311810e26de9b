#!/bin/sh
# Matrices from the wild. $STARSOLVE_TEST_DATA/SOURCES.tsv has a row for each, with the columns
# file, n, kind, log_abs_det and negative_eigenvalues.
if [ ! -r "${STARSOLVE_TEST_DATA:-/nonexistent}/SOURCES.tsv" ]; then
  echo "1..0 # SKIP STARSOLVE_TEST_DATA does not name a folder with a SOURCES.tsv"
  exit 0
fi
# shellcheck source=tests/cli.sh
. "$(dirname "$0")/cli.sh"

field() {
  sed -n "s/.*\"$1\": \([-+.0-9e]*\).*/\1/p" "$scratch/out"
}

# solved N LOG_ABS_DET DEVICE METHOD NEGATIVE
solved() {
  says 0 out "\"n\": $1," "\"tasks\": [{][^}]*\"$3\": [1-9]" "\"method\": \"$4\"" &&
    [ "$(field negative)" = "$5" ] &&
    awk -v error="$(field backward_error)" -v got="$(field log_abs_det)" -v wanted="$2" \
      'BEGIN { exit !(error != "" && error + 0 <= 1e-14 && (got / wanted - 1) ^ 2 <= 1e-16) }'
}

run info --json
check "info" says 0 out '"workers"'
devices=cpu
if says 0 out '"workers": [{][^}]*"cuda": [1-9]'; then
  devices="cpu cuda"
else
  skip "solves on the GPU" "no GPU"
fi

awk -F '\t' 'NR == 1 { for (k = 1; k <= NF; k++) at[$k] = k; next }
  { print $at["file"] "|" $at["n"] "|" $at["log_abs_det"] "|" $at["kind"] "|" \
    $at["negative_eigenvalues"] }' \
  "$STARSOLVE_TEST_DATA/SOURCES.tsv" >"$scratch/rows"

while IFS='|' read -r name n log_abs_det kind negative <&3; do
  set -- solve "$STARSOLVE_TEST_DATA/$name" --json
  case $kind in
  SPD | HPD) method=cholesky ;;
  unsymmetric) method=lu ;;
  *) method=ldlt ;;
  esac
  for device in $devices; do
    case $name:$kind in
    matrices/*singular*)
      run "$@" --device="$device"
      check "$name is singular on $device" says 1 out '"status": "singular' '"rank": [1-9]'
      ;;
    matrices/*)
      run "$@" --device="$device"
      check "$name solves on $device by $method" \
        solved "$n" "$log_abs_det" "$device" "$method" "$negative"
      ;;
    esac
  done
  case $name:$kind in
  matrices/*:symmetric*)
    run "$@" --device=cpu --method=cholesky
    check "$name is not positive definite" says 1 out "\"n\": $n," '"failed_column": [1-9]'
    ;;
  matrices/*.?ua:*)
    run "$@" --device=cpu --method=cholesky
    check "$name is not Hermitian" says 2 out "\"n\": $n," '"status": "not symmetric"'
    ;;
  odd/*mislabelled*)
    run "$@" --device=cpu
    check "$name holds both triangles" says 2 err "$name:[0-9]+: .*both triangles"
    ;;
  odd/*nobanner*)
    run "$@" --device=cpu
    check "$name has no banner" says 2 err "$name:1: no Matrix Market banner"
    ;;
  esac
done 3<"$scratch/rows"

# The KKT matrices of an interior-point method on QSHIP12L. The last two lose their regularization in
# the elimination.
for python in python3 /usr/bin/python3 ""; do
  [ -n "$python" ] && PYTHONPATH=$(dirname "$0")/../bench "$python" -B -c '
import pathlib, sys, numpy, scipy.io
from problems.applications import program_kkt
for step, a in enumerate(program_kkt(pathlib.Path(sys.argv[1]), numpy.random.default_rng(11)).sets):
    scipy.io.mmwrite(f"{sys.argv[2]}/kkt{step}.mtx", a, precision=17)' \
    "$STARSOLVE_TEST_DATA/applications/QSHIP12L.mat" "$scratch" 2>/dev/null && break
done
[ -n "$python" ] || skip "quasi-definite matrices" "no SciPy, or no QSHIP12L.mat"
for step in ${python:+0 1 2 3 4 5 6 7 8}; do
  run solve "$scratch/kkt$step.mtx" --json
  check_json "step $step on QSHIP12L is quasi-definite" \
    'r["status"] == "success" and r["inertia"] == {"positive": 5533, "negative": 1151, "zero": 0}'
done

# Elimination in rational numbers gives this inertia. 2605 of the unknowns are unused.
run solve "$STARSOLVE_TEST_DATA/matrices/zenios.mtx.gz" --singular=solve --json
check_json "zenios is solved on request" \
  'r["status"] == "success" and r["inertia"] == {"positive": 95, "negative": 171, "zero": 2607}'

# The solve's rounding errors do not fall as fast as this b, which refinement cannot mend.
awk 'BEGIN { for (i = 0; i < 13436; i++) print exp(-0.6 * ((i - 4478) / 269) ^ 2) }' >"$scratch/bell"
run solve "$STARSOLVE_TEST_DATA/matrices/bayer10.mtx.gz" --rhs="$scratch/bell" --json
check_json "a load with long tails is solved" 'r["status"] == "success" and r["componentwise_error"] <= 1e-12'
finish
