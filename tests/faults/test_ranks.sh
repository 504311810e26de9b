#!/bin/sh
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
if [ -n "${STARSOLVE_TEST_SWEEP+set}" ]; then
  STARPU_NCPU=1 on_ranks tests/faults/test_faults 2
else
  echo "1..0 # SKIP STARSOLVE_TEST_SWEEP is not set"
fi
