#!/bin/sh
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
on_ranks tests/matrix/test_sparse 2 3 4
