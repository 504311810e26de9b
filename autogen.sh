#!/bin/sh
# Generates configure from a git checkout. A release tarball already has it.
set -eu
cd "$(dirname "$0")"
for tool in autoreconf automake libtoolize pkg-config; do
  command -v "$tool" >/dev/null || {
    echo "autogen.sh: $tool is missing; install autoconf, automake, libtool and pkg-config" >&2
    exit 1
  }
done
exec autoreconf --install "$@"
