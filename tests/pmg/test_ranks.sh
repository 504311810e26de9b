#!/bin/sh
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
{
  on_ranks tests/pmg/test_pmg 2
  on_ranks tests/pmg/test_hard 2
  on_ranks tests/pmg/test_operators 2
} | awk '/^1\.\./ { next }
  /^(not )?ok/ { sub(/ok [0-9]+/, "ok " ++n) }
  { print }
  END { print n ? "1.." n : "1..0 # SKIP built without MPI" }'
