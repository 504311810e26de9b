#!/usr/bin/env bash
# Builds and runs the installed examples in a scratch folder, as a user would: through pkg-config
# and through CMake, as C and as C++, shared and static. Nothing may lead back to SOURCE_FOLDER.
#
#   check-installed.sh BINDIR LIBDIR EXAMPLES SOURCE_FOLDER
set -euo pipefail

bindir=$1 libdir=$2 examples=$3 source=$4
read -r -a cc <<<"${CC:-cc}"
read -r -a cxx <<<"${CXX:-c++}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$examples"/* "$work"
cd "$work"
unset STARSOLVE_OPTIONS MAKEFLAGS MAKELEVEL
export PKG_CONFIG_PATH=$libdir/pkgconfig STARSOLVE_CACHE=$work/kernels
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
features=" $(pkg-config --variable=features starsolve) "

step() {
  local name=$1
  shift
  "$@" >log 2>&1 </dev/null && echo "ok - $name" && return
  tail -n 40 log
  echo "not ok - $name"
  exit 1
}

needs_mpi() { grep -q '<starsolve/mpi.h>' "$1.c"; }
is_shared() { readelf -d "$1" | grep 'NEEDED.*libstarsolve' >/dev/null; }

# `make distcheck` installs inside the source folder, so paths inside the prefix do not count.
is_independent() {
  local own='^$'
  [[ $libdir != "$source"/* ]] || own=$(dirname "$libdir")
  ! {
    find "$bindir/starsolve" "$libdir"/libstarsolve.so "$libdir"/starsolve/{lib/*.so,bin/*} \
      -exec readelf -d {} + 2>/dev/null | grep PATH
    ldd "$bindir/starsolve"
    cat "$libdir"/pkgconfig/starsolve*.pc "$libdir"/cmake/starsolve/* "$libdir"/libstarsolve.la
    true
  } | sed "s|$own||g" | grep -F -e "$source/" -e 'not found'
}

manual_links_hold() {
  local page link
  grep -ro --include='*.md' ']([^):#][^):#]*[)#]' "$examples/.." >links || return
  while IFS=']' read -r page link; do
    ls -d "${page%/*}/${link:1:-1}" >/dev/null || return
  done <links
}

is_quiet() {
  "$@" >/dev/null 2>messages && ! grep . messages
}

# run FOLDER EXAMPLE...
run() {
  local folder=$1 name
  shift
  for name; do
    echo "== $folder/$name"
    if needs_mpi "$name"; then
      timeout 300 mpirun -n 2 "$folder/$name"
    elif [ "$name" = bracket ]; then
      timeout 300 "$folder/$name" bracket.msh bracket.vtu
    else
      timeout 300 "$folder/$name"
    fi || return
  done
}

# with_pkg_config c|c++ shared|static EXAMPLE...
with_pkg_config() {
  local language=$1 linkage=$2 name package compiler wrapper flags
  shift 2
  mkdir "$language-$linkage"
  for name; do
    package=starsolve compiler=("${cc[@]}") wrapper=mpicc
    [ "$language" = c ] || compiler=("${cxx[@]}") wrapper=mpicxx
    if grep -q '<starsolve/starpu.h>' "$name.c"; then package=starsolve-starpu; fi
    if needs_mpi "$name"; then compiler=("$wrapper"); fi
    flags=$(pkg-config --cflags --libs "$package")
    [ "$linkage" = shared ] ||
      flags=$(pkg-config --static --cflags --libs "$package" | sed 's/-lstarsolve/-l:libstarsolve.a/')
    # shellcheck disable=SC2086 # a list of flags
    "${compiler[@]}" -x "$language" "$name.c" -o "$language-$linkage/$name" $flags -lm || return
    if [ "$linkage" = static ] && is_shared "$language-$linkage/$name"; then return 1; fi
  done
  run "$language-$linkage" "$@"
}

# with_cmake C|CXX TARGET EXAMPLE...
with_cmake() {
  local folder=cmake-$1-$2
  cmake -S . -B "$folder" -DCMAKE_PREFIX_PATH="$(dirname "$libdir");$libdir/cmake" \
    -DLANGUAGE="$1" -DLIBRARY="StarSolve::$2" || return
  shift 2
  cmake --build "$folder" --parallel 2 --target "$@" && run "$folder" "$@"
}

names=()
for file in *.c; do
  if [[ $features = *" mpi "* ]] || ! needs_mpi "${file%.c}"; then names+=("${file%.c}"); fi
done

step "nothing installed leads back to the source" is_independent
step "the links of the manual lead to files" manual_links_hold
step "the program solves, without a warning" is_quiet "$bindir/starsolve" solve lap3d:8
step "pkg-config, C: ${names[*]}" with_pkg_config c shared "${names[@]}"
step "pkg-config, C++" with_pkg_config c++ shared "${names[@]}"
if [ -f "$libdir/libstarsolve.a" ]; then
  step "pkg-config, static" with_pkg_config c static "${names[@]}"
else
  echo "ok - static # SKIP built with --disable-static"
fi
if command -v cmake >/dev/null; then
  step "CMake, C" with_cmake C starsolve "${names[@]}"
  step "CMake, C++" with_cmake CXX starsolve "${names[@]}"
  [ ! -f "$libdir/libstarsolve.a" ] || step "CMake, static" with_cmake C static first_solve own_tasks
else
  echo "ok - CMake # SKIP no cmake"
fi
