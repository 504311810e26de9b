#!/bin/sh
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
export STARSOLVE_TEST_TRIALS="${STARSOLVE_TEST_TRIALS:-3}"
on_ranks tests/direct/test_acceptance 2
