#!/bin/sh
# Prints a file as the initializer of a C string: its bytes, then a zero.
set -eu
test -r "$1"
od -A n -v -t u1 "$1" | sed "s/ *\([0-9][0-9]*\)/(char)\1,/g"
echo 0
