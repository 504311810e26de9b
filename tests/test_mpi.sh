#!/usr/bin/env bash
# Starts ranks_mpi on two ranks of this machine.
set -u
program=${STARSOLVE_BUILD:-build}/tests/ranks_mpi
if [ ! -x "$program" ] || ! command -v mpirun >/dev/null; then
  echo "1..0 # SKIP built without MPI"
  exit 0
fi
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_btl=self,vader
export STARPU_NCPU=1 STARPU_WORKERS_NOBIND=1
exec timeout 120 mpirun --oversubscribe -n 2 "$program"
