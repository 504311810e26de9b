#!/bin/sh
# The factors, the condition and the inverse on several ranks.
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
on_ranks tests/direct/test_queries 4
