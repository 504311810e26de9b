#!/bin/sh
# Real recordings. StarPU's own list of tasks, tasks.rec, is the reference for what is read from Paje.
# shellcheck source=tests/cli.sh
. "$(dirname "$0")/../cli.sh"
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
# shellcheck source=tests/trace/paje.sh
. "$(dirname "$0")/paje.sh"
starsolve=$(realpath "$starsolve")
build=$(realpath "$build")
program=$build/tests/trace/program
export STARPU_NCPU=2 STARPU_WORKERS_NOBIND=1
cd "$scratch" || exit 1

run info
cp out info
device=cpu
grep -q '^GPU *none' info || device=cuda

if grep -q '^features.*nvtx' info; then
  run_program env PRINT_RANGES=1 STARSOLVE_OPTIONS=device=$device "$program" solve
  check "phases are NVTX ranges" says 0 out '^StarSolve/read$' '^StarSolve/setup$' \
    '^StarSolve/analyse$' '^StarSolve/factor$' '^StarSolve/solve$'
  if [ $device = cuda ]; then
    check "and so are CUDA codelets" says 0 out '^StarSolve/multiply$' '^StarSolve/forest$'
  else
    skip "and so are CUDA codelets" "no GPU"
  fi
else
  skip "NVTX ranges" "built without NVTX"
fi

if ! grep -q '^features.*fxt' info; then
  run trace solve lap2d:3
  check "without FxT, trace says so" says 2 err 'built without FxT'
  finish
  exit
fi

# listed FOLDER NAME: the calls and the seconds of those tasks, as a Python pair.
listed() {
  awk -v name="$2" '$1 == "Name:" { is = $2 == name } is && $1 == "StartTime:" { n++; sum -= $2 }
    is && $1 == "EndTime:" { sum += $2 } END { printf "(%d, %.9f)", n, sum / 1000 }' "$1/tasks.rec"
}

run trace solve lap3d:14 --json --device=$device --method=cholesky --trace-dir="a folder"
check_trace "a factorization's flops and phases" 'r["n"] == 2744 and r["status"] == "success"
  and 0.9 < sum(c[k]["flops"] for k in ("forest", "panel", "update") if k in c) / r["factor_flops"] < 3
  and {"read", "analyse", "factor", "solve"} <= {p["name"] for p in t["phases"]}
  and (t["bytes"]["moved"] > 8 * r["nnz"]) == (r["device"] == "cuda")'
check_trace "its tasks are those that StarPU lists" "(lambda calls, seconds: calls > 0 and
  c['forest']['calls'] == calls and abs(c['forest']['seconds'] - seconds) < 1e-6
  )(*$(listed "a folder" forest))"
check "its first solve is step 0 of refinement" grep -q '^Iteration: 0$' "a folder/tasks.rec"
check_chart "its chart" "a folder/gantt.svg" '{"CPU0", "CPU1", "forest"} <= set(texts)'

run trace solve lap3d:24 --json --device=$device --method=cg --precond=none --trace-dir=cg \
  --trace-window=solve
check_trace "fused steps count as their codelets" 'r["iterations"] <= c["multiply"]["calls"]
  < 2 * r["iterations"] and 0.99 < c["multiply"]["flops"] / c["multiply"]["calls"] / (2 * r["nnz"]) < 1.3
  and "team" not in c and all(0 <= w["idle"] <= 1 for w in t["workers"])'
# shellcheck disable=SC2016
check "tasks carry rising iterations, and those outside the loop none" awk '
  $1 == "Name:" { last = "" } $1 == "Iteration:" { bad += $2 < top; last = top = $2; n++ }
  END { exit bad || n < 3 || top < 20 || last != "" }' cg/tasks.rec

run trace pde box:2 --degree=1 --precond=jacobi --device=$device --out=u.vtu
check "pde prints its report and the summary" says 0 out '^result' '^phases .*build.*write' \
  '^operator ' '^idle .*CPU0' '^trace +starsolve-trace/paje.trace'
run trace solve lap3d:8 --method=cg --rtol=1e-30 --json --trace-dir=failed
check_trace "a numerical failure keeps its trace" "r['status'] != 'success' and 'multiply' in c and $code == 1"
run trace solve lap2d:3 --trace-dir=both --out=both/x.mtx
check "the solution may go into the trace's folder" grep -q MatrixMarket both/x.mtx
rm both/x.mtx
refuses_each() {
  for file in both/*; do
    run trace solve lap2d:3 --trace-dir=clash --out="./clash/${file##*/}"
    says 2 err "${file##*/} is one of the trace's own files" && [ ! -e clash ] || return 1
  done
}
check "but under no name that the trace uses" refuses_each
ln -s clash/tasks.rec link.mtx
run trace solve lap2d:3 --trace-dir=clash --out=link.mtx
check "nor through a link" says 2 err "link.mtx is one of the trace's own files"
run_program sh -c 'ulimit -f 128 && exec "$@"' sh "$starsolve" trace solve lap3d:24 --method=cg \
  --fuse=no --trace-dir=cramped
check "a limit on file sizes is reported" says 2 err 'cut off'
run trace solve absent.mtx --trace-dir=void
check "bad input is reported" says 2 err absent.mtx
check "and leaves no folder" test ! -e void
run_program env STARSOLVE_FXT_TOOL=absent "$starsolve" trace solve lap2d:3
check "a missing converter is found before the run" says 2 err 'absent is not a program'

# shellcheck disable=SC2016
own='own $(run)'
run_program env STARPU_FXT_TRACE=1 STARPU_FXT_PREFIX="$own" STARPU_FXT_SUFFIX=first "$program" tasks
echo precious >"$own/paje.trace"
run trace "$own" --json
check_trace "any program's folder" '{k: v["calls"] for k, v in c.items()} ==
  {"B": 1, "a <b> & \"c\"": 2, "plain": 3} and c["plain"]["flops"] == 9e6
  and c["plain"]["seconds"] >= 0.006'
check "which stays as it was" test "$(cat "$own/paje.trace")" = precious
head -c "$(($(wc -c <"$own/first_0") - 1500))" "$own/first_0" >cut_0
run trace cut_0
check "a recording that is cut off" says 2 err 'cut off before the workers stop'
head -c 100 "$own/first_0" >"$own/second_0"
run trace "$own/second_0"
check "one that the converter refuses" says 2 err 'starpu_fxt_tool failed on .*second_0'
run trace "$own"
check "a folder with two runs" says 2 err 'several runs, such as first_0 and second_0'

if ! has_mpi; then
  skip "several ranks" "built without MPI"
  finish
  exit
fi
export STARPU_NCPU=1 STARPU_NCUDA=0
run_program launch 2 "$starsolve" trace solve lap2d:20 --method=cg --json --trace-dir="two ranks"
check_trace "under mpirun each rank sends a grid line for each product" 'r["ranks"] == 2
  and [w["rank"] for w in t["workers"]] == [0, 1]
  and all(1 < rank["sent"] / (160 * r["iterations"]) < 5 for rank in t["ranks"])'
export STARPU_NCPU=3 STARPU_FXT_TRACE=1 STARPU_FXT_PREFIX=forest
run_program launch 2 "$program" forest
run trace forest/prof_file_* --json
check_trace "bytes handed over in shared memory count once" 'c["handover"]["calls"] == 10
  and 2000000 <= t["ranks"][0]["sent"] < 2002000'
finish
