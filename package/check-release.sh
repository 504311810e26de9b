#!/usr/bin/env bash
# For each source in turn: installs StarSolve from it, deletes it, and checks what was installed.
#
#   package/check-release.sh TARBALL|GIT_URL...
#
# It builds with quickstart.sh, and so takes that script's variables.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset MAKEFLAGS MAKELEVEL
[ $# -gt 0 ] || {
  echo "usage: $0 TARBALL|GIT_URL..." >&2
  exit 2
}

for origin; do
  echo "== from $origin"
  if [ -f "$origin" ]; then
    mkdir "$work/source"
    tar -xf "$origin" -C "$work/source" --strip-components=1
  else
    git clone --quiet "$origin" "$work/source"
  fi
  "$work/source/quickstart.sh" install "$work/prefix"
  rm -rf "$work/source"
  "$here/check-installed.sh" "$work"/prefix/{bin,lib,share/doc/starsolve/examples} "$work/source"
  rm -rf "$work/prefix"
done
