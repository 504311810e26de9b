#!/bin/sh
# The option singular on the command line and in the environment.
# shellcheck source=tests/cli.sh
. "$(dirname "$0")/../cli.sh"

# A Laplacian on a grid of 30 x 31 with no fixed value, a load that balances, and one that does not.
awk 'BEGIN {
  print "%%MatrixMarket matrix coordinate real symmetric"
  print 930, 930, 930 + 29 * 31 + 30 * 30
  for (v = 0; v < 930; v++) {
    print v + 1, v + 1, 0.1 * ((v % 30 > 0) + (v % 30 < 29) + (v >= 30) + (v < 900))
    if (v % 30 > 0) print v + 1, v, -0.1
    if (v >= 30) print v + 1, v - 29, -0.1
  }
}' >"$scratch/floating.mtx"
awk 'BEGIN { for (v = 0; v < 930; v++) print v % 3 - 1 }' >"$scratch/balanced"
awk 'BEGIN { for (v = 0; v < 930; v++) print 1 }' >"$scratch/ones"
has_one_zero='r["rank"] == 929 and r["inertia"] == {"positive": 929, "negative": 0, "zero": 1}'

run solve "$scratch/floating.mtx" --rhs="$scratch/balanced" --json
check "a singular matrix is refused" says 1 out 'give singular=solve'
check_json "with its rank and its inertia" "$has_one_zero"
run solve "$scratch/floating.mtx" --rhs="$scratch/balanced" --singular=solve
check "on request it is solved" says 0 out 'the rank is 929' '929 positive, 0 negative, 1 zero'
run solve "$scratch/floating.mtx" --rhs="$scratch/ones" --singular=solve
check "unless the system is inconsistent" says 1 err 'inconsistent'
run_program env STARSOLVE_OPTIONS=singular=solve \
  "$starsolve" solve "$scratch/floating.mtx" --rhs="$scratch/balanced" --json
check_json "the environment can ask too" "r['status'] == 'success' and $has_one_zero"

printf '%%%%MatrixMarket matrix coordinate real general\n3 3 1\n2 2 4\n' >"$scratch/sparse.mtx"
run solve "$scratch/sparse.mtx" --singular=solve
check "a file may then have fewer entries than rows" says 0 out '1 positive, 0 negative, 2 zero'
finish
