#!/bin/sh
# Runs an nvcc command for libtool, which adds a -fPIC that nvcc must pass on to the host compiler.
for argument; do
  shift
  case $argument in
    -fPIC) set -- "$@" --compiler-options -fPIC ;;
    *) set -- "$@" "$argument" ;;
  esac
done
exec "$@"
