#!/bin/sh
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
on_ranks tests/krylov/test_saddle 3
