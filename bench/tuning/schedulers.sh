#!/bin/sh
# The tables of doc/tuning.md.  schedulers.sh PROGRAM cuda|cpu [ROW ...]
# A row is one process, with "default" settings, a scheduler, or a setting such as STARPU_NCPU=8.
set -eu
program=${1:?give the path of bench/tuning/jobs}
device=${2:-}
case $device in
cuda) direct=lap3d:56 krylov=lap3d:100 mesh=box:20 ;;
cpu) direct=lap3d:40 krylov=lap3d:64 mesh=box:16 ;;
*)
  echo "usage: schedulers.sh PROGRAM cuda|cpu [ROW ...]" >&2
  exit 2
  ;;
esac
shift 2
[ $# -gt 0 ] || set -- default eager lws ws dmda dmdas
export STARSOLVE_OPTIONS="device=$device"
unset STARPU_SCHED

echo "| $device, ms | analyse $direct | factor $direct | CG $krylov | pde $mesh |"
echo "|---|---|---|---|---|"
for row; do
  times=$(
    case $row in
    default) ;;
    *=*) export "${row?}" ;;
    *) export STARPU_SCHED="$row" ;;
    esac
    timeout "${ROW_SECONDS:-120}" "$program" direct $direct cg $krylov pde $mesh
  ) || times="$times failed"
  echo "| $row$(echo "$times" | sed 's/ / | /g') |"
done
