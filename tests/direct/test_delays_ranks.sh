#!/bin/sh
# Delayed pivots on several ranks.
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
on_ranks tests/direct/test_delays 2 3
