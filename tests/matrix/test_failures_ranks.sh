#!/bin/sh
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
on_ranks tests/matrix/test_failures 2 3
