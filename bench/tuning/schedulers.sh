#!/bin/sh
# The tables of doc/tuning.md.  schedulers.sh PROGRAM cuda|cpu [ROW ...]
# A row has "default" settings, a scheduler, or a setting such as STARPU_NCPU=8. The rows take turns,
# a process each, for PASSES passes (5). A cell is the median of those, with their range.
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

results=$(mktemp)
trap 'rm -f "$results"' EXIT
for _ in $(seq "${PASSES:-5}"); do
  for row; do
    times=$(
      case $row in
      default) ;;
      *=*) export "${row?}" ;;
      *) export STARPU_SCHED="$row" ;;
      esac
      timeout "${ROW_SECONDS:-120}" "$program" direct $direct cg $krylov pde $mesh
    ) || {
      echo "schedulers.sh: the row $row failed" >&2
      exit 1
    }
    echo "$row$times" >>"$results"
  done
done

echo "| $device, ms | analyse $direct | factor $direct | CG $krylov | pde $mesh |"
echo "|---|---|---|---|---|"
for row; do
  printf '| %s |' "$row"
  for column in 2 3 4 5; do
    awk -v row="$row" -v column=$column '$1 == row { print $column }' "$results" | sort -n |
      awk '{ time[NR] = $1 } END { printf " %s (%s to %s) |", time[int(NR / 2) + 1], time[1], time[NR] }'
  done
  echo
done
