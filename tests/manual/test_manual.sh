#!/bin/sh
# The manual against the headers, the examples and the program.
root=$(dirname "$0")/../..
# shellcheck source=tests/cli.sh
. "$root/tests/cli.sh"

python3 -c 'import sys; sys.exit(sys.version_info < (3, 9))' 2>/dev/null || {
  echo "1..0 # SKIP no Python 3.9"
  exit
}

# holds NAME SCRIPT ARGUMENT...
holds() {
  name=$1
  shift
  run_program python3 -I -S "$@"
  check "$name" test "$code" = 0
}

manual=$root/tests/manual/manual.py
holds "each public function has a comment" "$manual" comments
holds "each call that a page names exists" "$manual" names
holds "each link leads to a file and a heading" "$manual" links
holds "the index lists each page" "$manual" index
holds "the tutorials' code is that of the examples" "$manual" tutorials
holds "the options page and the man page are current" \
  "$root/build-aux/generate-manual.py" "$starsolve" --check

if command -v groff >/dev/null; then
  run_program groff -man -Tutf8 -ww -z "$root/doc/starsolve.1"
  check "the man page formats without a warning" test ! -s "$scratch/err"
else
  skip "the man page formats" "no groff"
fi
finish
