#!/bin/sh
# The starsolve program with the iterative methods, alone and under mpirun.
# shellcheck source=tests/cli.sh
. "$(dirname "$0")/../cli.sh"
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"

# is_ones FILE ROWS
is_ones() {
  awk -v rows="$2" 'NR > 2 { gap = $1 - 1; right += gap * gap < 1e-12 } END { exit right != rows }' "$1"
}

run solve lap3d:10 --method=cg --json --out="$scratch/x.mtx"
check_json "CG reports its residual, its reason and its set-up" 'r["status"] == "success"
  and (r["method"], r["precond"], r["reason"]) == ("cg", "jacobi", "converged")
  and 0 < r["residual"] <= 1e-8 and r["backward_error"] < 1e-8 and 20 < r["iterations"] < 30
  and r["seconds"]["setup"] > 0 and "factor_nnz" not in r'
check "and writes x" is_ones "$scratch/x.mtx" 1000
run solve lap2d:128 --method=cg --precond=amg --rtol=1e-12 --out="$scratch/even.mtx"
check "a power of two of rows, whose work vectors are padded" is_ones "$scratch/even.mtx" 16384
run solve lap3d:10 --precond=ic
check "a preconditioner makes auto iterative" says 0 out '^method +cg on .*ic' '^result +residual'
run solve lap3d:10 --method=bicgstab --max_iterations=2 --json --out="$scratch/y.mtx"
check "the iteration limit is a numerical failure" says 1 err 'iteration limit'
check_json "with its reason" 'r["reason"] == "iteration limit" and r["iterations"] == 2 and r["residual"] > 1e-3'
check "and writes nothing" test ! -e "$scratch/y.mtx"
run solve lap2d:4 --method=gmres --monitor
check "--monitor shows each iteration" says 0 err '^ +0 +1\.0+e\+00' '^ +2 '

run solve saddle3d:12 --precond=field_split --method=minres --json
check_json "a field split finds the pressure" 'r["residual"] <= 1e-8 and r["iterations"] < 40'
awk 'BEGIN { for (i = 0; i < 256; i++) print (i % 4 == 3) }' >"$scratch/fields.txt"
run solve saddle3d:4 --precond=field_split --fields="$scratch/fields.txt" --rtol=1e-10 --out="$scratch/flow.mtx"
check "or reads the fields" is_ones "$scratch/flow.mtx" 256
run solve saddle3d:5 --precond=field_split --fields="$scratch/fields.txt"
check "which must fit" says 2 err 'has 256 rows, but the matrix has 500'
run_program env STARSOLVE_OPTIONS=fill_level=12 "$starsolve" solve lap2d:12 --precond=ic --json
check_json "IC with all its fill is exact" 'r["iterations"] == 1'
printf '%%%%MatrixMarket matrix coordinate real symmetric\n3 3 5\n1 1 1\n2 1 -1\n2 2 2\n3 2 -1\n3 3 1\n' >"$scratch/free.mtx"
printf '1\n1\n1\n' >"$scratch/ones.txt"
printf '1\n0\n-1\n' >"$scratch/flux.txt"
run solve "$scratch/free.mtx" --rhs="$scratch/flux.txt" --precond=amg --json
check_json "multigrid takes a singular matrix" 'r["residual"] <= 1e-8'
run solve "$scratch/free.mtx" --rhs="$scratch/ones.txt" --method=cg --null-vectors="$scratch/ones.txt"
check "null vectors show that b is inconsistent" says 1 err 'inconsistent: a share of 1 '

if has_mpi; then
  run_program launch 3 "$starsolve" solve saddle3d:4 --precond=field_split --fields="$scratch/fields.txt" \
    --rtol=1e-10 --out="$scratch/flow3.mtx"
  check "fields follow the matrix's rows" is_ones "$scratch/flow3.mtx" 256
  run_program launch 2 "$starsolve" solve lap2d:128 --method=cg --precond=amg --rtol=1e-12 \
    --out="$scratch/even2.mtx"
  check "padded work vectors on two ranks" is_ones "$scratch/even2.mtx" 16384
  run_program launch 3 "$starsolve" solve lap3d:10 --method=cg --json --out="$scratch/x3.mtx"
  check_json "three ranks report the whole problem once" '(r["ranks"], r["n"], r["nnz"]) == (3, 1000, 6400)
    and r["residual"] <= 1e-8 and 20 < r["iterations"] < 30'
  check "and write all of x" is_ones "$scratch/x3.mtx" 1000
  printf '%%%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 2\n1 2 1\n2 2 4\n' >"$scratch/a.mtx"
  printf '3\n4\n' >"$scratch/b.txt"
  run_program launch 3 "$starsolve" solve - --rhs="$scratch/b.txt" --method=gmres --precond=ilu --out="$scratch/x2.mtx" <"$scratch/a.mtx"
  check "three ranks solve two rows from standard input" is_ones "$scratch/x2.mtx" 2
  yes 57 | head -n 24 >"$scratch/sums.txt"
  run_program launch 3 "$starsolve" solve block3d:2 --rhs="$scratch/sums.txt" --precond=point_block --point_size=3 --out="$scratch/x4.mtx"
  check "a right-hand side follows the matrix's rows" is_ones "$scratch/x4.mtx" 24
  run_program launch 2 "$starsolve" solve lap2d:3 --rhs="$scratch/b.txt" --method=cg
  check "a short right-hand side ends every rank" says 2 err 'is 2 x 1, but the matrix has 9 rows'
  run_program launch 2 "$build/examples/spread_solve"
  check "the example on two ranks" says 0 out '^rank 0: u\(0.4975\) = 0.249994, exactly 0.249994$' '^rank 1: .* = 0.004950,'
else
  skip "under mpirun" "built without MPI"
fi
finish
