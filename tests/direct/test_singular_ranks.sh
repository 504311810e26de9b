#!/bin/sh
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
export STARSOLVE_TEST_TRIALS="${STARSOLVE_TEST_TRIALS:-2}"
on_ranks tests/direct/test_singular 2
