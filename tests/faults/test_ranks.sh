#!/bin/sh
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
STARPU_NCPU=1 on_ranks tests/faults/test_faults 2
