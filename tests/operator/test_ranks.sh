#!/bin/sh
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
{
  on_ranks tests/operator/test_kernels 3
  on_ranks tests/operator/test_fields 2
  on_ranks tests/operator/test_uses 4
  on_ranks tests/operator/test_refusals 2
} | awk '/^1\.\./ { next }
  /^(not )?ok/ { sub(/ok [0-9]+/, "ok " ++n) }
  { print }
  END { print n ? "1.." n : "1..0 # SKIP built without MPI" }'
