#!/bin/sh
# --out when the disk fills up or the program is killed; and that the stories miss no function.
# shellcheck source=tests/cli.sh
. "$(dirname "$0")/../cli.sh"
here=$(dirname "$0")
mkdir "$scratch/results"
export STARSOLVE_OPTIONS="device=cpu kernel=interpreted"

is_old() {
  [ "$(cat "$1")" = old ]
}

# A limit on file sizes fails a write as a full disk does. The limit would stop StarPU's own files
# too, so those are smaller.
cramped() (
  ulimit -f 128
  exec "$starsolve" "$@"
)

left_alone() {
  says 2 err "cannot write" && is_old "$1" && [ "$(ls -A "$scratch/results")" = "${1##*/}" ]
}

# killed FILE ARGUMENT...: kills the program once the new file has content. It is stopped while we
# look, so that it cannot finish in between. Fails if it was too quick for that.
killed() {
  file=$1
  shift
  "$starsolve" "$@" --out="$file" >"$scratch/out" 2>"$scratch/err" &
  while is_old "$file" && [ ! -s "$scratch/err" ] && kill -STOP $! 2>/dev/null; do
    for part in "$scratch"/results/.starsolve-*; do
      if [ -s "$part" ]; then
        kill -KILL $!
        wait $! 2>/dev/null
        return 0
      fi
    done
    kill -CONT $!
    sleep 0.01
  done
  wait
  return 1
}

# try NAME ARGUMENT...
try() {
  file=$scratch/results/$1
  shift
  echo old >"$file"
  run_program cramped "$@" --out="$file"
  check "$1: a full disk leaves the old file, and no other" left_alone "$file"
  if killed "$file" "$@"; then
    check "$1: a kill while it writes leaves the old file" is_old "$file"
  else
    skip "$1: a kill while it writes" "it ended first"
  fi
  rm -f "$file" "$scratch"/results/.starsolve-*
}

try x.mtx.gz solve lap2d:300 --method=cg --rtol=0.01
try u.vtu.gz pde box:8 --degree=3 --precond=jacobi --rtol=0.1

if [ -w /dev/full ]; then
  run solve lap2d:3 --out=/dev/full
  check "a full device is reported" says 2 err "No space left"
fi

# These return text, or run inside the caller's own tasks. None allocates.
misses_none() {
  grep -oh 'starsolve_[a-z_]*(' "$here"/*.h | tr -d '(' >"$scratch/called"
  ! grep -vxF -f "$scratch/called" -e starsolve_version_string -e starsolve_buffer_get_values \
    "$here/../symbols.txt" >"$scratch/out"
}
check "every public function occurs in a story of tests/faults" misses_none
run_program sh -c 'ulimit -f 16 && exec "$@"' sh env STARSOLVE_CACHE= "$starsolve" pde box:2 --kernel=auto
check "a limit too small for a kernel's source does not stop a solve" says 0 out '^result'
finish
