#!/bin/sh
# bench/run.py on tiny problems: every measurement runs, and wrong answers are caught.
here=$(dirname "$0")
# shellcheck source=tests/cli.sh
. "$here/../cli.sh"
# shellcheck source=tests/ranks.sh
. "$here/../ranks.sh"

python=
for candidate in python3 /usr/bin/python3; do
  "$candidate" -c 'import scipy' 2>/dev/null && python=$candidate && break
done
if [ -z "$python" ]; then
  echo "1..0 # SKIP no Python with SciPy"
  exit
fi

bench() {
  run_program "$python" -B "$here/../../bench/run.py" --build "$build" --folder "$scratch/problems" \
    --with=--repeats=2 --timeout 200 --json "$scratch/json" -s starsolve "$@"
}

# holds NAME STATUS EXPRESSION: the run ended so, and that is true of each process's figures f.
holds() {
  check "$1" "$python" -c '
import json, sys
results = [r for run in json.load(open(sys.argv[1])) for r in run["results"]]
assert sys.argv[2] == sys.argv[3] and results
for result in results:
    f = result["figures"]
    assert not result["failure"] and eval(sys.argv[4])' "$scratch/json" "$code" "$2" "$3"
}

direct='0 < f["error"] < 1e-13 and min(f[k] for k in ("cold", "first", "refactor", "step")) > 0'
bench definite -p surface:200 -p 'saddle3d:3 --permute=1' -p 'convection3d:4 --columns=5' \
  -p batch:2 -p dense:20 -p dense_definite:20
holds "each kind of matrix is refactored and solved" 0 "$direct"
bench definite -p 'lap2d:8 --accuracy=1e-30'
check "an answer short of the accuracy is marked" says 1 out 'starsolve +WRONG'

bench sequences -p triangular:50 -p block_triangular:50 -p central:6 -p hopping:5 -p grid_kkt:30
holds "a sequence has its worst step and its most factorizations" 0 \
  'f["error"] <= 1e-12 and f["worst_step"] >= 1 and f["factorizations"] >= 1'
if [ -e /usr/include/suitesparse/klu.h ]; then
  bench structures -p triangular:50 -p hopping:5 -s klu -s umfpack
  holds "peers solve with a matrix by columns, and with one that was a triangle" 0 \
    'f["error"] <= 1e-12 and f["factor_nnz"] >= f["entries"] and "step" not in f'
else
  skip "peers solve with a matrix by columns" "no KLU"
fi

bench multigrid krylov -p layered:9
holds "iterative methods reach their residual" 0 '0 < f["residual"] < 1e-8 and f["iterations"] > 1'
bench krylov -p 'lap2d:8 max_iterations=0'
holds "both errors of x = 0 are 1" 1 'f["error"] == f["residual"] == f["wrong"] == 1'

bench operators -p bp3:2:300 -s 'starsolve geometry=stored'
check "two operators are compared" says 0 out 'difference'
bench pde -p box:2
holds "a finite-element problem is solved" 0 'f["n"] == 125 and f["residual"] < 1e-8'
bench reading -p symmetric:4
holds "a file is read to the right norm" 0 'f["difference"] < 1e-14'

if [ -e "$build/.libs/libstarsolve.so" ]; then
  mkdir "$scratch/other" && cp "$build"/.libs/libstarsolve.so* "$scratch/other"
  bench definite -p lap2d:8 --against "$scratch/other"
  check "the same driver times another library" says 0 out '^starsolve \(against\) over starsolve'
else
  skip "the same driver times another library" "no shared library"
fi

if has_mpi; then
  bench definite -p 'lap3d:5 --ranks=2'
  holds "a system is solved on two ranks" 0 "$direct"
  bench scatter -p random:50
  holds "a star forest moves the right values" 0 'f["wrong"] == 0 and f["reduce"] > 0'
else
  skip "on two ranks" "built without MPI"
fi

if "$starsolve" info --device=cuda >/dev/null 2>&1; then
  bench definite --device=cuda -p surface:200 -p dense:20
  holds "values and vectors may be on the GPU" 0 "$direct"
else
  skip "values and vectors may be on the GPU" "no GPU"
fi

# The peer's fastest setting on "a" is wrong, and so is its only one on "c".
"$python" -c '
import json
rows = [("a", "starsolve", 1, 0), ("a", "peer x", 1, 1), ("a", "peer y", 2, 0), ("a", "peer z", 3, 0),
        ("b", "starsolve", 1, 0), ("b", "peer x", 8, 0), ("c", "starsolve", 1, 0), ("c", "peer x", 99, 1)]
results = [dict(problem=p, solver=s, figures=dict(solve=t, wrong=w)) for p, s, t, w in rows]
print(json.dumps([dict(title="", family="system", compared=["solve"], stencils=[], results=results)]))
' >"$scratch/given"
bench --load "$scratch/given"
check "a peer counts with its best setting that is right" \
  says 0 out '^a +2\.00$' '^c +peer WRONG$' '^geometric mean of 2 +4\.00$'

"$python" -c '
import json
rows = [("starsolve", 1, 2, 0), ("x", 3, 8, 0), ("y", 5, 4, 0), ("z", 1, 1, 1)]
results = [dict(problem="a", solver=s, figures=dict(solve=t, host_bytes=m, wrong=w)) for s, t, m, w in rows]
print(json.dumps([dict(title="", family="system", compared=["solve"], stencils=[], results=results)]))
' >"$scratch/given"
bench --load "$scratch/given"
check "the best peer has the least time and the least memory of those that are right" \
  says 0 out '^the best peer over starsolve' '^a +3\.00 +2\.00$'

bench definite -p lap4d:3
check "an unknown problem is named" says 2 err 'cannot make lap4d:3.*lap3d'
finish
