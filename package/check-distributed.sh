#!/usr/bin/env bash
# Fails if git has a file that the release tarball would lack.
#
#   check-distributed.sh SOURCE_FOLDER DISTRIBUTED_FILE...
set -euo pipefail
export LC_ALL=C

top=$1
shift
[ -e "$top/.git" ] || exit 0
cd "$top"
missing=$(comm -23 <(git ls-files -- ':!.ci' ':!.gitignore' | sort) \
  <(git ls-files -- "${@#"$top"/}" | sort))
[ -z "$missing" ] || {
  printf 'Add these to a _SOURCES or an EXTRA_DIST, or the tarball will lack them:\n%s\n' "$missing" >&2
  exit 1
}
