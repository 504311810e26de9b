#!/bin/sh
# What a program sees of the library: the examples, the headers and the exported symbols.
root=$(dirname "$0")/..
# shellcheck source=tests/cli.sh
. "$root/tests/cli.sh"
# shellcheck source=tests/ranks.sh
. "$root/tests/ranks.sh"

run_program "$build/examples/first_solve"
check "first_solve finds x" says 0 out '^x = 1 2 3$'

run_program "$build/examples/solve_many"
# shellcheck disable=SC2016 # awk's fields
check "solve_many follows the exact decay" \
  awk '{ gap = $5 - $7; right += $5 > 0.5 && gap * gap < 1e-17 } END { exit right != 2 }' "$scratch/out"

run_program "$build/examples/interior_point"
check "interior_point reaches the least cost" says 0 out '^1?[0-9] iterations: cost 10\.000000,'

run_program "$build/examples/iterate"
check "iterate finds x in three ways" says 0 out '^Jacobi' '^multigrid: 1?[0-9] iter' '^our own matrix'

run_program "$build/examples/own_tasks"
check "own_tasks mixes its tasks with a solver's" says 0 out '^mode 3'

if has_mpi; then
  run_program launch 3 "$build/examples/ring"
  check "ring moves its values on 3 ranks" says 0 out '^rank 2: last end 0, last node 33$'
else
  skip "ring" "built without MPI"
fi

# shellcheck disable=SC2016 # the README's code fences
sed -n '/^```c$/,/^```$/p' "$root/README.md" | sed '1d;$d' >"$scratch/readme.c"
check "the README shows first_solve as it is" \
  sh -c "sed 1d '$root/examples/first_solve.c' | cmp -s - '$scratch/readme.c'"

echo '#include <starsolve.h>' >"$scratch/include.c"
strict="-pedantic-errors -Wall -Wextra -Werror -fsyntax-only -I$root/include $scratch/include.c"
# shellcheck disable=SC2086 # a list of flags
check "starsolve.h is C99, without StarPU, CUDA or MPI" cc -std=c99 $strict
# shellcheck disable=SC2086
check "and C++" c++ -x c++ -std=c++11 $strict

if [ -f "$build/.libs/libstarsolve.so" ]; then
  nm -D --defined-only "$build/.libs/libstarsolve.so" | cut -d' ' -f3 | LC_ALL=C sort >"$scratch/symbols"
  optional='^$'
  grep -q '^#define STARSOLVE_HAVE_MPI' "$build/config.h" || optional='_mpi$|_comm$'
  grep -q '^#define STARSOLVE_HAVE_CUDA' "$build/config.h" || optional="$optional|_on_stream\$"
  grep -Ev "$optional" "$root/tests/symbols.txt" | diff - "$scratch/symbols" >"$scratch/out"
  check "the exported symbols are those of symbols.txt" test ! -s "$scratch/out"
else
  skip "the exported symbols" "no shared library"
fi
finish
