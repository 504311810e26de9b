#!/bin/sh
# Vectors on several ranks, of which the second has no rows.
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
on_ranks tests/vector/test_arithmetic 2 3 4
