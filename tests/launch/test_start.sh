#!/bin/sh
# Starting the program: whatever StarPU's folder holds, under limits, and under launchers.
# shellcheck source=tests/cli.sh
. "$(dirname "$0")/../cli.sh"
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
unset XDG_CACHE_HOME STARPU_PERF_MODEL_DIR STARPU_NCPU STARPU_WORKERS_NOBIND
export STARPU_HOME="$scratch/home" STARPU_HOSTNAME=here STARPU_NCUDA=0 TMPDIR="$scratch/tmp"
bus=$STARPU_HOME/.starpu/sampling/bus
mkdir "$TMPDIR"

# StarPU announces a measurement unless it is silenced.
run_aloud() {
  run_program env STARPU_SILENT=0 "$@" "$starsolve" solve lap2d:8
}

unmeasured() {
  says 0 out . && ! grep -qi 'calibrat\|bogus\|while reading' "$scratch/err" &&
    [ -z "$(find "$TMPDIR" -name 'starsolve-*')" ]
}

workers() {
  sed -n 's/^workers *\([0-9]*\) CPU.*/\1/p' "$scratch/out"
}

has_workers() {
  [ "$code" = 0 ] && [ "$(workers)" = "$1" ]
}

run_aloud
check "a first start measures nothing, and leaves no temporary file" unmeasured
mkdir -p "$bus"
for kind in config affinity latency bandwidth; do : >"$bus/here.$kind"; done
run_aloud
check "nor with StarPU's files emptied" unmeasured
check "which stay as they are" test -z "$(find "$bus" -type f -size +0)"
echo '999 # Number of CPUs' >"$bus/here.config"
rm "$bus/here.latency" && mkdir "$bus/here.latency"
run_aloud
check "nor with one cut short, of another machine, and one that cannot be written" unmeasured
run_aloud STARPU_PERF_MODEL_DIR="${bus%/*}" STARPU_PERF_MODEL_PATH="$scratch:${bus%/*}" \
  STARPU_BUS_CALIBRATE=1
check "nor when StarPU's variables lead to them" unmeasured
run_aloud STARPU_HOME=/proc/nowhere TMPDIR=/proc/nowhere
check "nor with an unwritable home and TMPDIR" unmeasured
run_aloud HWLOC_SYNTHETIC='pack:3 numa:1 core:2 pu:2' STARPU_NCPU=1 STARPU_WORKERS_NOBIND=1
check "nor on a host with other cores and three NUMA nodes" unmeasured

run_limited() {
  limit=$1
  shift
  rm -f "$scratch"/loader.*
  run_program sh -c "ulimit -v $limit"' && exec "$@"' sh timeout 60 env OPENBLAS_NUM_THREADS=2 \
    LD_DEBUG=files LD_DEBUG_OUTPUT="$scratch/loader" "$@"
}

# Under some limits, a constructor of cuBLAS crashes before any code of ours runs.
has_reached_main() {
  grep -qs 'transferring control: .*starsolve$' "$scratch"/loader.*
}

ends_cleanly() {
  says 0 out '^workers' || grep -q 'raise ulimit -v' "$scratch/err"
}

# From the least that loads the program, in steps of 64 MiB. A sanitizer needs terabytes.
least=65536
until [ "$least" -gt 4000000 ] || {
  run_limited "$least" STARPU_NCPU=32 "$starsolve" info
  has_reached_main
}; do
  least=$((least + 65536))
done 2>/dev/null
if has_reached_main; then
  check "too little address space for the workers is an error" grep -q 'raise ulimit -v' "$scratch/err"
  for step in 0 1 2 3 4 5 6 7 8; do
    run_limited $((least + 65536 * step)) STARPU_NCPU=2 "$starsolve" info
    ! has_reached_main || ends_cleanly || break
  done
  check "each higher limit is refused so, until one starts" says 0 out '^workers'
else
  skip "ulimit -v" "the program does not load under one"
fi

run info
cores=$(workers)
if [ "$(nproc)" -ge 2 ] && taskset -c 0,1 true 2>/dev/null; then
  run_program env HWLOC_SYNTHETIC='core:4 pu:1(indexes=0,2,3,1)' taskset -c 0,1 "$starsolve" info
  check "a mask with a gap gives a worker for each of its cores" has_workers 2
  run_program env HWLOC_SYNTHETIC='core:4 pu:2(indexes=0,4,1,5,2,6,3,7)' taskset -c 0,1 \
    "$starsolve" info
  check "and so does one thread of each core" has_workers 2
else
  skip "masks" "CPUs 0 and 1 are not ours"
fi

if has_mpi && mpirun --version | grep -q 'Open MPI'; then
  run_program timeout 60 mpirun -n 1 --bind-to none "$starsolve" info
  cores=$(workers)
  run_program timeout 60 mpirun -n 1 "$starsolve" info
  check "mpirun -n 1 leaves the rank all cores" has_workers "$cores"
  run_program timeout 60 mpirun --map-by ppr:1:node "$starsolve" info
  check "and so does --map-by ppr:1:node" has_workers "$cores"
  run_program timeout 60 mpirun -n 1 --bind-to core "$starsolve" info
  check "--bind-to core is kept" has_workers 1
  run_program launch 4 env STARPU_SILENT=0 STARPU_HOME="$scratch/new" "$starsolve" info
  check "four ranks make a host's first start together" unmeasured
  # As srun --mpi=pmix starts them: with PMIx, and none of mpirun's counts.
  run_program launch 2 env -u OMPI_COMM_WORLD_SIZE SLURM_STEP_NUM_TASKS=2 "$starsolve" info
  check "tasks that Slurm connects through PMIx are one job" says 0 out '^ranks +2$'
  run_program env SLURM_STEP_NUM_TASKS=2 "$starsolve" info
  check "a task without PMIx runs alone" says 0 out '^ranks +1$'
else
  skip "launchers" "no Open MPI"
fi
# shellcheck disable=SC2031 # on_ranks, which has its own count, is not called
echo "1..$count"
