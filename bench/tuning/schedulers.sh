#!/bin/sh
# The tables of doc/tuning.md.  schedulers.sh PROGRAM cuda|cpu [SCHEDULER ...]
# A row is one process. "default" leaves STARPU_SCHED unset; a row that fails or runs out of time
# ends early.
set -eu
program=${1:?give the path of bench/tuning/jobs}
device=${2:-}
case $device in
cuda) direct=lap3d:56 krylov=lap3d:100 mesh=box:20 ;;
cpu) direct=lap3d:40 krylov=lap3d:64 mesh=box:16 ;;
*)
  echo "usage: schedulers.sh PROGRAM cuda|cpu [SCHEDULER ...]" >&2
  exit 2
  ;;
esac
shift 2
[ $# -gt 0 ] || set -- default eager lws ws dmda dmdas
export STARSOLVE_OPTIONS="device=$device"
unset STARPU_SCHED

echo "| $device, ms | analyse $direct | factor $direct | CG $krylov | pde $mesh |"
echo "|---|---|---|---|---|"
for scheduler; do
  times=$(
    [ "$scheduler" = default ] || export STARPU_SCHED="$scheduler"
    timeout "${ROW_SECONDS:-120}" "$program" direct $direct cg $krylov pde $mesh
  ) || times="$times failed"
  echo "| $scheduler$(echo "$times" | sed 's/ / | /g') |"
done
