#!/usr/bin/env bash
# Builds the pinned StarPU, with MPI, FxT and CUDA where the machine has them.
#
#   build-aux/build-starpu.sh PREFIX [CUDA_DIR]
#
# The source is STARPU_TARBALL if set, else Debian's source package, else the upstream release.
# A tarball that is neither of the two pinned ones needs its checksum in STARPU_TARBALL_SHA256.
# STARPU_CONFIGURE_FLAGS adds to StarPU's configure line.
set -euo pipefail

readonly version=1.4.7
readonly debian_sha256=3e310ee8742307fec981ca0d83f14a974507f47f5ba589041c9aaf6d0b93b250
readonly upstream_sha256=1eb3df551089153fe6e0b172ad95118434b4a81ea9eaa5a2c38725d0db53b13e
readonly upstream_url=https://files.inria.fr/starpu/starpu-$version/starpu-$version.tar.gz

say() { printf 'starpu: %s\n' "$*" >&2; }
die() {
  say "$*"
  exit 1
}

# The archives that apt is configured with. Debian's and Ubuntu's both keep sources in pool/.
apt_source_urls() {
  command -v apt-get >/dev/null || return 0
  local mirror section
  # shellcheck disable=SC2016 # $(REPO_URI) is apt's placeholder, not the shell's
  apt-get indextargets --format '$(REPO_URI)' | sort -u | grep -E '/(debian|ubuntu)/?$' |
    while read -r mirror; do
      case $mirror in
        *ubuntu*) section=universe ;;
        *) section=main ;;
      esac
      echo "${mirror%/}/pool/$section/s/starpu/starpu_$version+dfsg.orig.tar.gz"
    done || true
}

download() {
  if command -v curl >/dev/null; then
    curl --fail --silent --location --connect-timeout 20 --output "$2" "$1"
  else
    wget --quiet --timeout=20 --tries=1 --output-document="$2" "$1"
  fi
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum <"$1"; else shasum -a 256 <"$1"; fi | cut -d' ' -f1
}

is_trusted() {
  case $(sha256 "$1") in
    "$debian_sha256" | "$upstream_sha256" | "${STARPU_TARBALL_SHA256:-none}") return 0 ;;
    *) return 1 ;;
  esac
}

fetch_source() {
  local target=$1 url
  if [ -n "${STARPU_TARBALL:-}" ]; then
    [ -f "$STARPU_TARBALL" ] || die "STARPU_TARBALL names no file: $STARPU_TARBALL"
    is_trusted "$STARPU_TARBALL" || die "$STARPU_TARBALL is not StarPU $version;" \
      "to use it anyway, set STARPU_TARBALL_SHA256=$(sha256 "$STARPU_TARBALL")"
    cp "$STARPU_TARBALL" "$target"
    return
  fi
  for url in $(apt_source_urls) "$upstream_url"; do
    if download "$url" "$target"; then
      is_trusted "$target" && return
      say "wrong checksum, ignored: $url"
    fi
  done
  die "cannot download StarPU $version; save $upstream_url and name it in STARPU_TARBALL"
}

# CUDA 13 removed cudaDeviceProp.computeMode; the attribute query works in every version.
patch_for_cuda13() {
  local query='({ int mode; cudaDeviceGetAttribute(\&mode, cudaDevAttrComputeMode, devid); mode; })'
  sed -i.orig "s/props\[devid\]\.computeMode/$query/" src/drivers/cuda/driver_cuda.c
}

# StarPU-MPI's thread polls with the lock held that posting a message needs. The symbol tells
# StarSolve that the thread can now share a core with a worker.
patch_for_polling() {
  local file=mpi/src/mpi/starpu_mpi_mpi.c poll='flag = _starpu_mpi_comm_test_recv(.*);'
  local unlock='STARPU_PTHREAD_MUTEX_UNLOCK(\&progress_mutex);'
  local lock='STARPU_PTHREAD_MUTEX_LOCK(\&progress_mutex);'
  grep -q "$poll" $file || return 0
  sed -i.orig "s/$poll/$unlock & $lock/" $file
  echo '__attribute__((visibility("default"))) void starpu_mpi_polls_unlocked(void) {}' >>$file
}

# StarPU looks for sample machines under its prefix, and warns at each start once it has been moved.
patch_out_samples() {
  sed -i.orig '/_perf_model_add_dir(STARPU_SAMPLING_DIR,/d' src/core/perfmodel/perfmodel.c
}

[ $# -ge 1 ] || die "usage: $0 PREFIX [CUDA_DIR]"
mkdir -p "$1"
prefix=$(cd "$1" && pwd)
cuda_dir=${2:-}
work=$prefix/source
log=$prefix/build.log

flags=(--prefix="$prefix" --libdir="$prefix/lib" --enable-maxcpus=256 --enable-blas-lib=none
  --disable-opencl --disable-hip --disable-build-doc --disable-build-examples --disable-build-tests
  --disable-fortran --disable-starpufft --disable-socl --disable-starpupy --disable-mlr
  --disable-dependency-tracking --disable-static --disable-openmp --disable-parallel-worker
  --disable-full-gdb-information)
if [ -n "$cuda_dir" ]; then
  # cuSPARSE's header would print hundreds of warnings for each file.
  flags+=(--enable-maxcudadev=8 --with-cuda-dir="$cuda_dir"
    CPPFLAGS="${CPPFLAGS:-} -DDISABLE_CUSPARSE_DEPRECATED")
else
  flags+=(--disable-cuda)
fi
if pkg-config --exists fxt; then flags+=(--enable-fxt); fi
command -v mpicc >/dev/null || flags+=(--disable-mpi)
read -r -a extra <<<"${STARPU_CONFIGURE_FLAGS:-}"

rm -rf "$work"
mkdir -p "$work"
fetch_source "$work/starpu.tar.gz"
cd "$work"
tar -xzf starpu.tar.gz --strip-components=1
patch_for_cuda13
patch_for_polling
patch_out_samples
say "building StarPU in $prefix (a few minutes, once)"
if ! { ./configure "${flags[@]}" "${extra[@]}" &&
  make -j"$(getconf _NPROCESSORS_ONLN)" && make install; } >"$log" 2>&1; then
  tail -n 30 "$log" >&2
  die "the build failed; the whole log is $log"
fi
cd "$prefix"
rm -rf "$work" lib/*.la
touch "$prefix/complete"
