#!/bin/sh
# The starsolve program: flags, reports, files and exit statuses. The readers are in test_io_*.c.
# shellcheck source=tests/cli.sh
. "$(dirname "$0")/cli.sh"

# market NAME KIND LINE...
market() {
  file=$scratch/$1
  echo "%%MatrixMarket matrix $2" >"$file"
  shift 2
  printf '%s\n' "$@" >>"$file"
}

# holds FILE VALUE...: the array in FILE has these values.
holds() {
  file=$1
  shift
  [ "$code" = 0 ] && awk -v wanted="$*" 'BEGIN { n = split(wanted, x) }
    NR > 2 { for (k = 1; k <= NF; k++) if (!(($k - x[++at]) ^ 2 < 1e-10)) bad = 1 }
    END { exit bad || at != n }' "$file"
}

# refused PATTERN ARGUMENT...
refused() {
  message=$1
  shift
  run "$@"
  check "bad usage: $message" says 2 err "$message"
}

market a.mtx 'coordinate real symmetric' '2 2 3' '1 1 4' '2 1 2' '2 2 5'
market hermitian.mtx 'coordinate complex hermitian' '2 2 3' '1 1 4 0' '2 1 0 2' '2 2 5 0'
market indefinite.mtx 'coordinate real symmetric' '3 3 3' '1 1 1' '2 2 -1' '3 3 1'
market unsymmetric.mtx 'coordinate real general' '2 2 3' '1 1 4' '2 1 2' '2 2 5'
market complex-b.mtx 'array complex general' '2 2' '4 2' '2 5' '8 0' '12 0'
printf '8\n16\n' >"$scratch/b.txt"

run --version
check "--version" says 0 out '^starsolve [0-9]+\.[0-9]+\.[0-9]+$'
run --help
check "--help lists flags and library options" says 0 out '--rhs=FILE' '--device=auto\|cpu\|cuda'

refused 'give a command'
refused 'unknown command "slove"' slove lap2d:3
refused 'solve needs a matrix' solve
refused 'unexpected argument "b.mtx"' solve a.mtx b.mtx
refused 'nearest is --out' solve lap2d:3 --output=x
refused 'nearest is --device' solve lap2d:3 --devcie=cpu
refused 'rhs needs a value' solve lap2d:3 --rhs b.mtx
refused 'json takes no value' solve lap2d:3 --json=yes
refused 'scalar takes auto' solve lap2d:3 --scalar=f16
refused 'one value without spaces' solve lap2d:3 --rtol=1e-8,device=cpu
refused 'device takes auto' solve lap2d:3 --device=fpga
refused 'applies only to solve' info --out=x
refused 'cannot write: No such file' solve lap3d:400 --out="$scratch/missing/x.mtx"
refused 'cannot write: Is a directory' solve lap3d:400 --out="$scratch"
refused 'would replace the matrix' solve "$scratch/a.mtx" --out="$scratch/a.mtx"
refused 'cannot both write' solve lap2d:3 --out=- --json
check_json "bad usage is one JSON object" 'r["status"] == "bad argument" and "--out" in r["error"]'

run solve "$(printf 'a"b\\c\t\303\251\377')" --json
check "a missing file" says 2 err 'no such file'
check_json "any bytes in a name are escaped" 'r["matrix"] == "a\"b\\c\t\u00e9\ufffd"'

run info --json
check_json "info" 'r["ranks"] == 1 and sum(r["workers"].values()) > 0 and r["memory"]["host"] > 0
  and r["scheduler"] and r["starpu"].startswith("1.") and type(r["features"]) is list'
if says 0 out '"devices": 0'; then
  run solve lap2d:3 --device=cuda
  check "--device=cuda without a GPU is status 3" says 3 err '^starsolve: '
else
  skip "--device=cuda without a GPU" "there is one"
fi

run solve lap2d:2 --out="$scratch/x.mtx"
check "the plain report" says 0 out 'n = 4, nnz = 12' 'GFlop/s' '^tasks' '^memory' 'backward error'
check "nothing on standard error, which is no terminal" test ! -s "$scratch/err"
check "without --rhs, x is all ones" holds "$scratch/x.mtx" 1 1 1 1

run solve "$scratch/a.mtx" --rhs="$scratch/complex-b.mtx" --out="$scratch/x.mtx" --json
check "a complex b promotes a real matrix" holds "$scratch/x.mtx" 1 0 0 1 1 0 2 0
check_json "the JSON report" 'r["status"] == "success" and "error" not in r
  and (r["n"], r["nnz"], r["factor_nnz"], r["ranks"], r["right_hand_sides"]) == (2, 4, 3, 1, 2)
  and (r["method"], r["scalar"]) == ("cholesky", "c64") and r["backward_error"] <= 1e-14
  and abs(r["log_abs_det"] - 2.772588722239781) < 1e-12 and sum(r["tasks"].values()) > 0
  and r["inertia"] == {"positive": 2, "negative": 0, "zero": 0}
  and all(0 <= r["seconds"][k] <= r["seconds"]["total"] for k in "read analyse factor solve".split())'

run solve "$scratch/hermitian.mtx" --rhs=- --out=- <"$scratch/b.txt"
check "a real b on standard input, x alone on standard output" holds "$scratch/out" 2.5 2 4 -1
check "the report moves to standard error" says 0 err 'backward error'

run solve "$scratch/a.mtx" --rhs="$scratch/b.txt" --scalar=f32 --out="$scratch/x.mtx"
check "--scalar=f32" says 0 out ', f32$'
check "its solution" holds "$scratch/x.mtx" 0.5 3

echo old >"$scratch/x.mtx"
run solve "$scratch/indefinite.mtx" --json --method=cholesky --out="$scratch/x.mtx"
check "an indefinite matrix is status 1" says 1 err 'positive definite'
check_json "its column counts from 1" 'r["status"] == "not positive definite"
  and r["failed_column"] == 2'
check "a failure leaves --out alone" grep -qx old "$scratch/x.mtx"

run solve lap2d:20 --rtol=1e-30
check "a missed tolerance is status 1" says 1 err 'rtol'
run solve "$scratch/unsymmetric.mtx" --method=cholesky
check "an unsymmetric matrix is status 2" says 2 err 'symmetric'
run solve lap2d:3 --rhs="$scratch/b.txt"
check "a right-hand side of the wrong length" says 2 err 'b.txt is 2 x 1, but the matrix has 9 rows'
if [ -c /dev/full ]; then
  run solve lap2d:3 --out=/dev/full
  check "a failed write is status 2" says 2 err 'No space left'
else
  skip "a failed write" "no /dev/full"
fi
finish
