#!/bin/sh
# The tests of problems on several ranks, whose errors on the real meshes must agree in a sweep.
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
counts=3
[ -z "${STARSOLVE_TEST_SWEEP:-}" ] || counts="1 2 3 4"
# shellcheck disable=SC2086
on_ranks tests/space/test_problem $counts | awk '/^1\.\.0/ { print; skipped = 1; next }
  /^1\.\./ { next }
  /^(not )?ok/ { n++ }
  { print }
  / has the error / {
    key = $(NF - 7) " " $(NF - 4)
    if (key in first && ($NF - first[key]) ^ 2 > (1e-10 + 1e-6 * $NF) ^ 2)
      differences = differences " " key
    if (key in first)
      seen = 1
    else
      first[key] = $NF
  }
  END {
    if (seen)
      print (differences ? "not ok " : "ok ") ++n " - the answers do not depend on the ranks" differences
    if (!skipped)
      print "1.." n
  }'
