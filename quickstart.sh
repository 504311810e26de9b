#!/usr/bin/env bash
# Sets StarSolve up and runs it. Everything it builds stays in .deps/ and build/.
#
#   ./quickstart.sh run [ARGS]       runs build/starsolve ARGS, by default on a model problem
#   ./quickstart.sh test             runs the test suite
#   ./quickstart.sh install PREFIX   installs it in PREFIX, where it does not need this folder
#
# STARSOLVE_CONFIGURE_FLAGS adds to the configure line. doc/install.md has the rest.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=$root/build
jobs=$(getconf _NPROCESSORS_ONLN)
readonly root build jobs
readonly packages=(build-essential autoconf automake libtool pkg-config curl ca-certificates
  libhwloc-dev libopenmpi-dev openmpi-bin libfxt-dev libopenblas-dev liblapacke-dev libmetis-dev
  libsuitesparse-dev zlib1g-dev)
read -r -a flags <<<"${STARSOLVE_CONFIGURE_FLAGS:-}"

say() { printf 'quickstart: %s\n' "$*" >&2; }

# Keeps standard output for the program, and shows a step's log only if the step fails.
logged() {
  local log=$build/$1.log
  shift
  "$@" >"$log" 2>&1 </dev/null && return
  tail -n 30 "$log" >&2
  say "that failed; the whole log is $log"
  exit 1
}

find_cuda() {
  local flag nvcc
  for flag in "${flags[@]}"; do
    case $flag in
      --without-cuda | --with-cuda=no) return ;;
      --with-cuda=/*) echo "${flag#*=}" && return ;;
    esac
  done
  for nvcc in "${CUDA_HOME:-}/bin/nvcc" "$(command -v nvcc || true)" /usr/local/cuda/bin/nvcc; do
    if [ -x "$nvcc" ] && "$nvcc" --version | grep -E 'release (1[2-9]|[2-9][0-9])\.' >/dev/null; then
      dirname "$(dirname "$nvcc")" | sed 's|^/$|/usr|'
      return
    fi
  done
}

# An installed StarPU serves if it can use all that this machine has.
starpu_is_adequate() {
  pkg-config --exists starpu-1.4 starpumpi-1.4 2>/dev/null || return 1
  local compiler includes
  read -r -a compiler <<<"${CC:-cc}"
  read -r -a includes <<<"$(pkg-config --cflags starpu-1.4)"
  "${compiler[@]}" -E "${includes[@]}" - >/dev/null 2>&1 <<CHECK
#include <starpu_config.h>
#if STARPU_MAXCPUS < $jobs || !defined STARPU_USE_FXT || (${#cuda} && !defined STARPU_USE_CUDA)
#error inadequate
#endif
CHECK
}

set_up_starpu() {
  starpu_is_adequate && return
  local prefix=$root/.deps/starpu${cuda:+-cuda}
  [ -e "$prefix/complete" ] || "$root/build-aux/build-starpu.sh" "$prefix" "$cuda"
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
}

configure_starsolve() (
  cd "$build"
  logged configure ../configure "--with-cuda=${cuda:-no}" "${flags[@]}" \
    ${destination:+"--prefix=$destination"}
)

build_starsolve() {
  local settings="$PKG_CONFIG_PATH $cuda ${flags[*]}"
  mkdir -p "$build"
  [ -x "$root/configure" ] || logged autogen "$root/autogen.sh"
  if [ ! -f "$build/Makefile" ] || [ "$(cat "$build/settings" 2>/dev/null)" != "$settings" ]; then
    [ ! -f "$build/Makefile" ] || logged clean make -C "$build" clean
    configure_starsolve
    sed -n '/^StarSolve /,$p' "$build/configure.log" >&2
    echo "$settings" >"$build/settings"
    say "building in $build"
  fi
  # Another prefix needs no new objects.
  if [ -n "$destination" ] && ! grep -qxF "prefix = $destination" "$build/Makefile"; then
    configure_starsolve
  fi
  logged make make -C "$build" -j"$jobs"
}

action=${1:-}
destination=
case $action:$# in
  run:* | test:1) ;;
  install:2) destination=$(realpath -m -s -- "$2") ;;
  *)
    say "usage: $0 run [ARGS] | test | install PREFIX"
    exit 2
    ;;
esac
shift
case $destination in
  *[[:space:]]*)
    say "Autotools cannot install in a path with a space in it: '$destination'"
    exit 2
    ;;
esac
case $root in
  *[[:space:]]*)
    say "Autotools cannot build in a path with a space in it; move the checkout from '$root'"
    exit 2
    ;;
esac

export PKG_CONFIG_PATH=${PKG_CONFIG_PATH:-}
"$root/build-aux/install-packages.sh" "${packages[@]}"
cuda=$(find_cuda)
set_up_starpu
build_starsolve

if [ "$action" = test ]; then
  logged make make -C "$build" -j"$jobs" check TESTS=
  [ -z "${STARSOLVE_TEST_DATA:-}" ] || STARSOLVE_TEST_DATA=$(realpath -m "$STARSOLVE_TEST_DATA")
  status=0
  make -s -C "$build" -j2 check >"$build/check.log" 2>&1 || status=$?
  "$root/build-aux/summarise-tests.sh" "$build" || status=1
  exit "$status"
fi
if [ "$action" = install ]; then
  logged install make -C "$build" install
  say "installed; to use it:"
  say "  export PATH=$destination/bin:\$PATH"
  say "  export PKG_CONFIG_PATH=$destination/lib/pkgconfig:\$PKG_CONFIG_PATH"
  exit
fi
[ $# -gt 0 ] || set -- solve lap3d:40
exec "$build/starsolve" "$@"
