#!/bin/sh
# The starsolve program with precond=amg.
# shellcheck source=tests/cli.sh
. "$(dirname "$0")/../cli.sh"
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"

run_program env STARPU_NCPU=1 "$starsolve" solve lap3d:30 --precond=amg --device=cpu --json --out="$scratch/x1.mtx"
check_json "it reports its hierarchy" '(r["method"], r["precond"]) == ("cg", "amg") and r["residual"] <= 1e-8
  and r["iterations"] <= 12 and r["levels"] >= 3 and 1 < r["operator_complexity"] < 2'
run solve lap3d:30 --precond=amg --device=cpu --out="$scratch/x.mtx"
check "x does not depend on the number of cores" cmp -s "$scratch/x1.mtx" "$scratch/x.mtx"

matrices=${STARSOLVE_TEST_DATA:-}/matrices
if [ -d "$matrices" ]; then
  for case in 1138_bus.mtx:40 bcsstk01.rsa:1 bcsstk13.mtx.gz:400 bcsstk14.mtx.gz:110 bcsstk16.mtx.gz:55 \
    bcsstk18.mtx.gz:400 mhd1280b.mtx.gz:25; do
    run solve "$matrices/${case%:*}" --precond=amg --max_iterations="${case#*:}"
    check "${case%:*} takes at most ${case#*:} iterations" says 0 out 'precond=amg'
  done
  run solve "$matrices/add20.mtx.gz" --precond=amg
  check "add20 gets GMRES" says 0 out 'gmres'
  run solve "$matrices/add20.mtx.gz" --precond=amg --method=cg
  check "add20 is not symmetric" grep -q 'needs a symmetric matrix, but A(1,640)' "$scratch/err"
  run solve "$matrices/hangGlider_2.mtx.gz" --precond=amg
  check "hangGlider_2 is not definite" says 1 err 'needs a positive definite matrix'
else
  skip "the collection's matrices" "STARSOLVE_TEST_DATA is not set"
fi

if has_mpi; then
  run_program launch 3 "$starsolve" solve block3d:12 --precond=amg --point_size=3 --json
  check_json "three ranks share a hierarchy" 'r["ranks"] == 3 and r["residual"] <= 1e-8 and r["iterations"] <= 12 and r["levels"] >= 2'
else
  skip "under mpirun" "built without MPI"
fi
finish
