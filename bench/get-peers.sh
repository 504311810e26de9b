#!/bin/sh
# Installs the solvers that bench/run.py compares with, into .deps/.
# Usage: bench/get-peers.sh [cholmod] [pardiso] [cudss] [mumps] [libceed]      (default: the first three)
#
# A variable such as CUDSS_ROOT names another installation. KLU and UMFPACK come with CHOLMOD. SuperLU,
# and PETSc and hypre for cores, come from the system (Debian, Ubuntu: libsuperlu-dev, libpetsc-real-dev,
# libhypre-dev). For a GPU, build hypre with a memory pool and without MPI, and set HYPRE_ROOT.
set -eu
deps=$(cd "$(dirname "$0")/.." && pwd)/.deps

conda_install() {
  prefix=$deps/$1
  shift
  if ! command -v micromamba >/dev/null; then
    echo "get-peers: $1 comes from conda-forge, which needs micromamba on the PATH" >&2
    return 1
  fi
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
}

get_cholmod() {
  [ -e "$deps/cholmod/lib/libcholmod.so" ] && return
  conda_install cholmod 'suitesparse=7' 'libblas=*=*openblas' && return
  if [ -e /usr/include/suitesparse/cholmod.h ]; then
    echo "get-peers: using the system's CHOLMOD, which may be older" >&2
    return
  fi
  echo "get-peers: or install the system's CHOLMOD (Debian, Ubuntu: libsuitesparse-dev)" >&2
  return 1
}

get_pardiso() {
  [ -e "$deps/pardiso/lib/libmkl_core.a" ] || conda_install pardiso mkl-static mkl-include
}

# Without its dependencies: cuBLAS and NVRTC come from the toolkit that StarSolve uses.
get_cudss() {
  [ -e "$deps/cudss/nvidia/cu13/include/cudss.h" ] ||
    python3 -m pip install --quiet --no-deps --target "$deps/cudss" nvidia-cudss-cu13
}

# Only the build with PT-Scotch is unpacked here; what it depends on must be installed.
get_mumps() {
  if ! ls /usr/lib/*/libdmumps.so >/dev/null 2>&1; then
    echo "get-peers: install libmumps-dev, libptscotch-dev and libmetis-dev (Debian, Ubuntu)" >&2
    return 1
  fi
  [ -e "$deps/mumps/usr" ] && return
  mkdir -p "$deps/mumps"
  runtime=$(apt-cache depends libmumps-ptscotch-dev | sed -n 's/.*Depends: \(libmumps-ptscotch-\)/\1/p')
  (cd "$deps/mumps" && apt-get -qq download libmumps-ptscotch-dev "$runtime") || return 1
  for package in "$deps"/mumps/*.deb; do
    dpkg -x "$package" "$deps/mumps" || return 1
  done
}

# The wheel has no CUDA. For that, build libCEED yourself and set LIBCEED_ROOT.
get_libceed() {
  [ -e "$deps/libceed/libceed/include/ceed.h" ] ||
    python3 -m pip install --quiet --no-deps --only-binary :all: --target "$deps/libceed" libceed
}

[ $# -gt 0 ] || set -- cholmod pardiso cudss
mkdir -p "$deps"
status=0
for peer; do
  if case $peer in
    cholmod) get_cholmod ;;
    pardiso) get_pardiso ;;
    cudss) get_cudss ;;
    mumps) get_mumps ;;
    libceed) get_libceed ;;
    *)
      echo "usage: $0 [cholmod] [pardiso] [cudss] [mumps] [libceed]" >&2
      exit 2
      ;;
    esac then
    echo "$peer: ready"
  else
    echo "$peer: not installed" >&2
    status=1
  fi
done
exit "$status"
