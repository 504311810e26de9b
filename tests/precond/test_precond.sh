#!/bin/sh
# The preconditioners on several ranks.
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
on_ranks tests/precond/test_precond 2 3
