#!/bin/sh
# Algebraic multigrid on several ranks.
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
on_ranks tests/amg/test_amg 2 4
