#!/bin/sh
# The tables of doc/pmg.md.  run.sh PROGRAM iterations|cuda|cpu
set -eu
program=${1:?give the path of bench/pmg/pmg}
case ${2:-} in
iterations)
  for degree in 2 3 4 5 6 7 8; do
    for nodes in 24 96 216; do
      "$program" poisson "box:$((nodes / degree))" "$degree"
    done
    "$program" elasticity "box:$((96 / degree))" "$degree"
  done
  ;;
cuda)
  export STARSOLVE_OPTIONS=device=cuda
  for precision in full mixed; do
    "$program" poisson box:54 4 precision=$precision
    "$program" poisson kershaw:30:0.3 7 precision=$precision
    "$program" elasticity box:37 4 precision=$precision
  done
  ;;
cpu)
  export STARSOLVE_OPTIONS=device=cpu
  "$program" poisson box:54 4 precision=full precision=mixed
  ;;
*)
  echo "usage: run.sh PROGRAM iterations|cuda|cpu" >&2
  exit 2
  ;;
esac
