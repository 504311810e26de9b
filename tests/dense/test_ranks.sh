#!/bin/sh
# A context of several ranks refuses dense matrices.
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
on_ranks tests/dense/test_dense 2
