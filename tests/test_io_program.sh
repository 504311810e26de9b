#!/bin/sh
# Input that the program could take for something else, on one rank and on two: cells without a
# material, periodic and split meshes, tables of right-hand sides, and nearly empty matrices.
# shellcheck source=tests/cli.sh
. "$(dirname "$0")/cli.sh"
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/ranks.sh"

# squares NAME COPPER STEEL_TAGS COPPER_TAGS: two unit squares, whose cells have those tags.
squares() {
  cat >"$scratch/$1" <<MESH
\$MeshFormat
2.2 0 8
\$EndMeshFormat
\$PhysicalNames
5
1 1 "left"
1 2 "right"
1 3 "bottom"
2 4 "steel"
2 5 "$2"
\$EndPhysicalNames
\$Nodes
6
1 0 0 0
2 1 0 0
3 2 0 0
4 2 1 0
5 1 1 0
6 0 1 0
\$EndNodes
\$Elements
6
1 1 2 1 6 6 1
2 1 2 2 3 3 4
3 1 2 3 1 1 2
4 1 2 3 2 2 3
5 3 $3 1 2 5 6
6 3 $4 2 3 4 5
\$EndElements
MESH
}
squares squares.msh copper '2 4 1' '2 5 2'
squares unnamed.msh copper '2 4 1' '2 9 2'
squares ungrouped.msh copper '2 4 1' '2 0 2'
squares whole.msh copper '5 4 1 2 1 -2' '5 5 2 2 2 -1'
squares split.msh copper '4 4 1 1 2' '5 5 2 2 2 -1'
squares renamed.msh '_part{2}_physical{5}_dim{2}' '4 4 1 1 1' '4 5 2 1 2'
cat "$scratch/squares.msh" - >"$scratch/periodic.msh" <<'MESH'
$Periodic
1
1 3 6
Affine 1 0 0 2 0 1 0 0 0 0 1 0 0 0 0 1
2
4 6
3 1
$EndPeriodic
MESH

# market NAME SYMMETRY LINE...
market() {
  file=$scratch/$1
  echo "%%MatrixMarket matrix coordinate real $2" >"$file"
  shift 2
  printf '%s\n' "$@" >>"$file"
}
market small.mtx symmetric '3 3 5' '1 1 2' '2 1 -1' '2 2 2' '3 2 -1' '3 3 2'
market one_entry.mtx general '10000000 10000000 1' '1 1 1'
market huge.mtx symmetric '2000000000 2000000000 2' '1 1 1' '3 2 1'
market swap.mtx symmetric '2 2 1' '2 1 1'
printf 'title\n 3 1 1 1\nRRA 2000000000 1 1 0\n(2I2) (1I2) (1F3.0)\n 1 2\n 1\n 1.\n' >"$scratch/tall.rb"
printf '1 2\n0 0\n1 2\n' >"$scratch/columns.txt"
printf '"load A","load B"\r\n1,2\r\n0,0\r\n1,2\r\n' >"$scratch/sheet.csv"

# on COMMAND FILE ARGUMENT...: runs it on $processes ranks.
on() {
  command=$1 file=$scratch/$2
  shift 2
  set -- "$starsolve" "$command" "$file" --device=cpu "$@"
  [ "$processes" = 1 ] || set -- launch "$processes" "$@"
  run_program "$@"
}

pde() {
  on pde "$@" --kernel=interpreted --degree=1 --rtol=1e-11
}

is_ones_and_twos() {
  [ "$code" = 0 ] && awk 'NR == 2 && $0 != "3 2" { bad = 1 }
    NR > 2 && !(($1 - (NR > 5 ? 2 : 1)) ^ 2 < 1e-24) { bad = 1 }
    END { exit bad || NR != 8 }' "$scratch/x.mtx"
}

for processes in 1 2; do
  if [ "$processes" = 2 ] && ! has_mpi; then
    skip "two ranks" "built without MPI"
    break
  fi
  at="$processes rank(s):"
  pde squares.msh --problem=elasticity --material=steel:210e9,0.3 --dirichlet=left --traction=right:1e6,0
  check "$at copper has no material" says 2 err "no material for 1 of the 2 cells: 1 in the group 'copper';"
  pde ungrouped.msh --material=steel:2 --dirichlet=left --subdivide=1
  check "$at nor have cells in no group" says 2 err '4 of the 8 cells: 4 in no group;'
  pde whole.msh --material=steel:2 --material=copper:4 --dirichlet=left --flux=right:1
  check "$at a material for each group of a partitioned mesh" says 0 out 'magnitude 0\.75,'
  on pde squares.msh --material=1 --material=copper:1e15 --dirichlet=left --flux=right:1 \
    --subdivide=2 --method=cholesky
  check "$at a contrast of 1e15 is lost in rounding" says 1 err 'singular|not positive definite'
  pde periodic.msh --dirichlet=bottom --source=steel:1
  check "$at periodic sides" says 2 err 'periodic sides'
  for rhs in columns.txt sheet.csv; do
    rm -f "$scratch/x.mtx"
    on solve small.mtx --rhs="$scratch/$rhs" --out="$scratch/x.mtx"
    check "$at $rhs has two right-hand sides" is_ones_and_twos
  done
  on solve one_entry.mtx --json
  check "$at one entry in 1e7 rows" says 1 err 'one_entry.mtx: .*structurally singular.* 1 of 10000000'
  check_json "$at is refused before a matrix is made" 'r["status"].startswith("singular") and "n" not in r'
done

processes=1
pde unnamed.msh --material=steel:2 --dirichlet=left
check "a group without a name is given by its number" says 2 err '1 in the group 9;'
pde ungrouped.msh --material=4 --material=steel:2 --dirichlet=left --flux=right:1
check "a material for all cells, and another for a group" says 0 out 'magnitude 0\.75,'
pde periodic.msh
check "periodic sides do not matter if u is given on the whole boundary" says 0 out '^result'
pde periodic.msh --problem=elasticity --dirichlet=:0,free --dirichlet=bottom --source=1,1
check "but they do if a component is free" says 2 err 'periodic sides'
pde split.msh --dirichlet=left
check "one file of a split mesh" says 2 err 'split.msh: .*split mesh'
pde renamed.msh --dirichlet=left
check "groups that a partitioner has replaced" says 2 err 'renamed.msh:10: .*partitioned mesh'
on solve huge.mtx
check "2e9 rows, and a triangle that counts twice" says 1 err 'singular.* 3 of 2000000000'
on solve swap.mtx
check "one stored entry can fill two rows" says 0 out 'n = 2, nnz = 2'
on solve tall.rb
check "2e9 rows in Rutherford-Boeing" says 2 err 'tall.rb: .*2000000000 rows and 1 columns'
finish
