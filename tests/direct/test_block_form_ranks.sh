#!/bin/sh
# The block triangular form on several ranks.
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
on_ranks tests/direct/test_block_form 3
