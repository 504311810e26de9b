#!/usr/bin/env bash
# Usage: tests/fuzz/run.sh BUILD [SECONDS [TARGET ...]]
# Builds the readers and the option parser with libFuzzer, AddressSanitizer and UBSan, and runs each
# target for SECONDS of processor time (600). BUILD is a configured build folder. The corpus, the
# logs and any input that fails stay in BUILD/fuzz. It needs clang.
set -euo pipefail

build=$(realpath "${1:?give a configured build folder}")
seconds=${2:-600}
targets=("${@:3}")
[ ${#targets[@]} -gt 0 ] || targets=(market boeing vector gmsh options)
root=$(realpath "$(dirname "$0")/../..")
clang=${CLANG:-clang}
sanitize=("-fsanitize=address,undefined,float-cast-overflow" -fno-sanitize-recover=all)
cd "$build"

# Only these are instrumented. The rest comes from the ordinary build.
build_fuzzer() {
  local flags rpaths source name objects=()
  make -s tests/fuzz/test_seeds >/dev/null
  read -r -a flags <<<"$(make -s print-cppflags)"
  read -r -a rpaths <<<"$(make -s print-rpaths)"
  mkdir -p fuzz/objects
  for source in "$root"/src/base/{decimal,names,options}.c \
    "$root"/src/io/{boeing,cells,delimited,formats,fortran,gmsh/*,market*,source,table}.c \
    "$root"/src/mesh/*.c "$root"/src/cli/{arguments,conditions,display,equations,launch,outcome}.c \
    "$root"/tests/fuzz/{entry,targets}.c; do
    name=${source#"$root"/}
    objects+=("fuzz/objects/${name//\//-}.o")
    $clang -std=c11 -O1 -g "${sanitize[@]}" -fsanitize=fuzzer-no-link -I. "${flags[@]}" \
      -DSS_SOURCE_BUFFER_BYTES=1024 -c "$source" -o "${objects[-1]}"
  done
  # shellcheck disable=SC2086 # CLANG may be several words
  ./libtool --quiet --tag=CC --mode=link $clang "${sanitize[@]}" -fsanitize=fuzzer "${objects[@]}" \
    libcore.la "${rpaths[@]}" -o fuzz/fuzzer.new
  mv fuzz/fuzzer.new fuzz/fuzzer
  mkdir -p fuzz/{market,boeing,vector,gmsh,options}
  tests/fuzz/test_seeds fuzz >/dev/null
}

# libFuzzer's own limit is on the clock, which says little on a busy machine. So the kernel's limit
# on processor time ends it, with SIGXCPU.
run_target() {
  local status=0 log=fuzz/$1.log TIMEFORMAT="%U s user, %S s system"
  { time { (
    ulimit -S -c 0 -t "$seconds"
    STARSOLVE_FUZZ_TARGET=$1 OPENBLAS_NUM_THREADS=1 \
      ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=32:quarantine_size_mb=16 \
      exec fuzz/fuzzer -max_len=4096 -timeout=300 -report_slow_units=300 \
      -dict="$root/tests/fuzz/words.dict" -artifact_prefix="fuzz/$1-" "fuzz/$1"
  ) || status=$?; }; } >"$log" 2>&1
  echo "$1: $(grep '^#[0-9]' "$log" | tail -n 1 | grep -oE "^#[0-9]+|cov: [0-9]+|ft: [0-9]+" | xargs); $(tail -n 1 "$log")"
  [ "$status" = $((128 + $(kill -l XCPU))) ] || {
    echo "$1 failed: see $build/$log"
    return 1
  }
}

[ "${STARSOLVE_FUZZ_BUILD:-yes}" = no ] || build_fuzzer
failed=0
for target in "${targets[@]}"; do
  [ "$seconds" = 0 ] || run_target "$target" || failed=1
done
exit "$failed"
