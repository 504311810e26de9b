# shellcheck shell=sh
# For scripts that start programs on several ranks of this machine.
build=${STARSOLVE_BUILD:-build}
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none

has_mpi() {
  grep -qs '^#define STARSOLVE_HAVE_MPI' "$build/config.h" && command -v mpirun >/dev/null
}

# launch RANKS PROGRAM [ARGUMENT...]
launch() {
  timeout 300 mpirun --oversubscribe -n "$@"
}

# on_ranks TEST RANKS...: runs a test that uses ranks.h on each number of ranks, as one TAP stream.
on_ranks() {
  has_mpi || {
    echo "1..0 # SKIP built without MPI"
    return
  }
  program=$build/$1
  shift
  for count; do
    echo "@ $count"
    launch "$count" "$program" 2>&1 || echo "not ok - exit status $?"
  done | awk '/^@ / { count = $2; next }
    /^1\.\./ { next }
    /^(not )?ok/ { sub(/ok( [0-9]+)? -/, "ok " ++n " - " count " ranks:") }
    { print }
    END { print "1.." n }'
}
