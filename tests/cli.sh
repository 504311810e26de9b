# shellcheck shell=sh
# What the tests of the starsolve program share: TAP, a scratch folder, and the latest run's output.
starsolve=${STARSOLVE:-build/starsolve}
scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
unset STARSOLVE_OPTIONS
count=0
code=0

run() {
  run_program "$starsolve" "$@"
}

run_program() {
  "$@" >"$scratch/out" 2>"$scratch/err"
  code=$?
}

# check NAME COMMAND...
check() {
  count=$((count + 1))
  check_name=$1
  shift
  if "$@"; then
    echo "ok $count - $check_name"
  else
    echo "not ok $count - $check_name"
    echo "# exit status $code"
    head -n 30 "$scratch/out" "$scratch/err" | sed 's/^/# /'
  fi
}

skip() {
  count=$((count + 1))
  echo "ok $count - $1 # SKIP $2"
}

# says STATUS out|err PATTERN...: the run ended so, and that stream matches every pattern.
says() {
  [ "$code" = "$1" ] || return 1
  stream=$scratch/$2
  shift 2
  for pattern; do
    grep -Eq -e "$pattern" "$stream" || return 1
  done
}

# check_json NAME EXPRESSION: standard output is one strict JSON object r, for which it holds.
check_json() {
  if ! command -v python3 >/dev/null; then
    skip "$1" "no python3"
    return
  fi
  check "$1" python3 -I -S -c '
import json, sys
with open(sys.argv[1], encoding="utf-8") as file:
    r = json.load(file, parse_constant=sys.exit)
sys.exit(not eval("(" + sys.argv[2] + ")"))' "$scratch/out" "$2"
}

finish() {
  echo "1..$count"
}
