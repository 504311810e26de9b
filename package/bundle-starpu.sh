#!/usr/bin/env bash
# Copies the StarPU in FROM to the folder TO under DESTDIR, and makes that copy and the installed
# FILEs of StarSolve forget FROM.
#
#   bundle-starpu.sh FROM DESTDIR TO FILE...
set -euo pipefail
export LC_ALL=C

from=$1 to=$3 copy=$2$3
shift 3
# shellcheck disable=SC2001 # a class of characters
pattern=$(sed 's/[][\.*^$|]/\\&/g' <<<"$from")

# relocate RUN_PATH FILE...
# A binary's run path is overwritten in place, so it keeps its length: the loader drops the padding.
relocate() {
  local path=$1 file
  shift
  while [ ${#path} -lt $((${#from} + 4)) ]; do path+=/; done
  for file; do
    if [ -L "$file" ] || [[ $file = *.a ]] || ! grep -qF "$from" "$file"; then
      continue
    elif grep -qI . "$file"; then
      sed -i "s|$pattern|$to|g" "$file"
    elif [ ${#path} -eq $((${#from} + 4)) ]; then
      sed -i "s|$pattern/lib\([:\x00]\)|$path\1|g" "$file"
    fi
  done
}

rm -rf "$copy"
mkdir -p "$copy"
cp -R -P "$from/bin" "$from/include" "$from/lib" "$copy"
rm -rf "$copy/lib/modules"
chmod -R a+rX "$copy"
# shellcheck disable=SC2016 # the loader expands $ORIGIN
relocate '$ORIGIN/../lib' "$copy"/bin/* "$copy"/lib/*.so* "$copy"/lib/pkgconfig/*
# These have TO further on in their run paths, so FROM may become a folder that is not there.
relocate /nonexistent "$@"
