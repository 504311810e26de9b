#!/usr/bin/env bash
# Sums the results that `make check` left in each build folder given, and shows the failures.
set -euo pipefail

mapfile -t results < <(for build; do find "$build/tests" -name '*.trs' | LC_ALL=C sort; done)
[ ${#results[@]} -gt 0 ] || {
  echo "no test has run in $*" >&2
  exit 1
}
awk '
  function add() {
    if (name == "") return
    printf "%-40s %4d passed, %d failed, %d skipped\n", name, own["PASS"], own["FAIL"], own["SKIP"]
    if (own["FAIL"]) system("grep -v -E \"^(ok|PASS|SKIP)\" \"" log_file "\" | tail -n 40")
    for (kind in own) all[kind] += own[kind]
    split("", own)
  }
  FNR == 1 {
    add()
    log_file = FILENAME; sub(/trs$/, "log", log_file)
    name = FILENAME; sub(/.*\/tests\//, "", name); sub(/\.trs$/, "", name)
  }
  $1 == ":test-result:" { own[$2 == "PASS" || $2 == "SKIP" ? $2 : "FAIL"]++ }
  END {
    add()
    printf "%d passed, %d failed, %d skipped\n", all["PASS"], all["FAIL"], all["SKIP"]
    exit all["FAIL"] > 0 || all["PASS"] == 0
  }' "${results[@]}"
