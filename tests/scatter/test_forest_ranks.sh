#!/bin/sh
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
on_ranks tests/scatter/test_forest 3 4
