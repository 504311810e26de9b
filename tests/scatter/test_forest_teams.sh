#!/bin/sh
# Ranks with several workers each, however few cores there are.
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
export STARPU_NCPU=3 STARPU_WORKERS_NOBIND=1
on_ranks tests/scatter/test_forest 2
