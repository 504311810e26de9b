#!/usr/bin/env bash
# Installs those of the named Debian or Ubuntu packages that are missing, and says so first.
# On other systems, or with STARSOLVE_INSTALL=no, it leaves the search to configure.
set -euo pipefail

say() { printf 'packages: %s\n' "$*" >&2; }

[ "${STARSOLVE_INSTALL:-yes}" != no ] && command -v apt-get >/dev/null || exit 0

missing=()
for package in "$@"; do
  [[ $(dpkg-query -W -f='${db:Status-Status} ' "$package" 2>/dev/null) =~ ^installed ]] ||
    missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
if [ "$(id -u)" != 0 ]; then
  if ! command -v sudo >/dev/null; then
    say "as root, run: apt-get install ${missing[*]}"
    say "or set STARSOLVE_INSTALL=no if you have these libraries from elsewhere"
    exit 1
  fi
  as_root=(sudo "${as_root[@]}")
fi
say "installing with apt-get: ${missing[*]}"
# One unreachable third-party archive need not stop an install from the main one.
"${as_root[@]}" apt-get -qq update >&2 || say "some package lists could not be updated"
"${as_root[@]}" apt-get -qq install -y --no-install-recommends "${missing[@]}" >&2
