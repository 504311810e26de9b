#!/bin/sh
# starsolve pde, alone and under mpirun, and the example.
# shellcheck source=tests/cli.sh
. "$(dirname "$0")/../cli.sh"
# shellcheck source=tests/ranks.sh
. "$(dirname "$0")/../ranks.sh"
examples=$(dirname "$0")/../../examples

# quick ARGUMENT...: pde without the compiler, and to near rounding.
quick() {
  run pde --kernel=interpreted --device=cpu --rtol=1e-11 "$@"
}

# refuses NAME PATTERN ARGUMENT...
refuses() {
  name=$1 pattern=$2
  shift 2
  quick "$@"
  check "$name" says 2 err "$pattern"
}

l2_error() {
  sed -n 's/.*"l2_error": \([^,]*\),.*/\1/p' "$scratch/out"
}

run pde box:6 --problem=poisson --degree=2 --json --out="$scratch/u.vtu"
check_json "the report has the sizes, the error and the times" 'r["status"] == "success"
  and (r["cells"], r["dofs"], r["method"], r["precond"]) == (216, 13**3, "cg", "pmg")
  and abs(r["measure"] - 1) < 1e-12 and 0 < r["l2_error"] < 5e-3 and 0 < r["iterations"] < 30
  and min(r["seconds"][key] for key in ("read", "build", "setup", "solve", "write", "total")) > 0'
check "and the solution is written" grep -aq 'Name="u"' "$scratch/u.vtu"

quick box:2 --problem=elasticity --degree=2 --material=7,0.4 --json
coarse=$(l2_error)
quick box:2 --problem=elasticity --degree=2 --material=7,0.4 --subdivide=1 --json
fine=$(l2_error)
check_json "--subdivide cuts the error by eight" "r['cells'] == 64 and 7 < $coarse / r['l2_error'] < 9"

quick box:2 --degree=1 --dirichlet=left:1 --flux=2:6 --material=domain:3 --json
check_json "conditions by name and by number" 'abs(r["max_abs"] - 3) < 1e-9
  and abs(r["l2_norm"] ** 2 - 13 / 3) < 1e-9 and "l2_error" not in r'
quick box:2 --dirichlet=left --source=2 --method=cholesky
check "a source, a direct method and the plain report" says 0 out '^method +cholesky' 'magnitude 1,'
quick box:2 --dirichlet=left --source=2 --method=lu
check "another direct method" says 0 out '^method +lu' 'magnitude 1,'
quick box:2 --problem=elasticity --degree=1 --material=4,0.25 --traction=right:2,0,0 --json \
  --dirichlet=left:0,free,free --dirichlet=front:free,0,free --dirichlet=bottom:free,free,0
check_json "single components and a traction" 'abs(r["l2_norm"] ** 2 - (0.25 + 2 / 64) / 3) < 1e-9'
sed 's/"wall"/"the wall: east"/' "$examples/bracket.msh" >"$scratch/named.msh"
quick "$scratch/named.msh" --degree=1 "--dirichlet=the wall: east:5" --json
check_json "a name with spaces and a colon" 'abs(r["l2_norm"] ** 2 / r["measure"] - 25) < 1e-7'

refuses "fluxes alone" 'no Dirichlet condition' box:2 --flux=left:1 --json --out="$scratch/no.vtu"
check_json "fail in JSON too" 'r["status"] != "success" and r["cells"] == 8 and "max_abs" not in r'
check "and write nothing" test ! -e "$scratch/no.vtu"
refuses "an unknown group" 'lid.*bottom.*top' box:2 --dirichlet=lid
cat >"$scratch/stray.msh" <<'MESH'
$MeshFormat
2.2 0 8
$EndMeshFormat
$Nodes
5
1 0 0 0
2 1 0 0
3 1 1 0
4 0 1 0
5 0 2 0
$EndNodes
$Elements
2
1 1 2 1 1 4 5
2 3 2 1 1 1 2 3 4
$EndElements
MESH
refuses "a faulty group of edges does not stand for the cells of its number" 'group' \
  "$scratch/stray.msh" --dirichlet=1 --source=1
refuses "too few values" '1 value, but .* takes 3' box:2 --problem=elasticity --traction=top:1
refuses "a value that is no number" '"one" is not' box:2 --flux=top:one
refuses "a flux without a group" 'GROUP:VALUES' box:2 --flux=1
refuses "a bad degree" 'whole number' box:2 --degree=2.5
refuses "a degree that is too high" '1 to 15' box:2 --degree=16
refuses "an unknown problem" 'poisson\|elasticity' box:2 --problem=stokes
refuses "--refine" 'subdivide=1' box:2 --refine=1
refuses "no mesh" 'needs a mesh'
refuses "a missing file" 'no such file' nothing.msh
refuses "an output over the mesh" 'replace the mesh' "$scratch/named.msh" --out="$scratch/named.msh"
run solve lap2d:3 --degree=2
check "solve has no degree" says 2 err 'only to pde'
quick box:3 --max_iterations=1
check "too few iterations are a numerical failure" says 1 err 'iteration limit'
awk 'BEGIN { n = 50; print "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n" 2 * n + 2
  for (i = 0; i <= n; i++) print 2 * i + 1, i, 0, 0 "\n" 2 * i + 2, i, 1, 0
  print "$EndNodes\n$Elements\n" n + 1 "\n1 1 2 1 1 1 2"
  for (i = 0; i < n; i++) print i + 2, 3, 2, 2, 2, 2 * i + 1, 2 * i + 3, 2 * i + 4, 2 * i + 2
  print "$EndElements" }' >"$scratch/beam.msh"
set -- "$scratch/beam.msh" --problem=elasticity --degree=4 --material=1,0 --dirichlet=1 --source=0,1
quick "$@" --rtol=auto --json
check_json "a slender beam bends by 3 L^4 / 2, at the limit of rounding" 'r["status"] == "success"
  and r["reason"] == "rounding limit" and abs(r["max_abs"] / (1.5 * 50**4) - 1) < 1e-3'
quick "$@" --rtol=1e-9
check "which a given rtol does not accept" says 1 err 'stagnation'
sed 's/^\([0-9]*\) \([0-9]*\) 1 0$/\1 \2 0.03 0/' "$scratch/beam.msh" >"$scratch/wire.msh"
shift
set -- "$scratch/wire.msh" "$@" --rtol=auto --json
quick "$@"
check_json "one of thin cells is factored" 'r["method"] == "cholesky"
  and abs(r["max_abs"] / (1.5 * 50**4 / 0.03**2) - 1) < 1e-6'
quick "$@" --subdivide=1 --degree=2 --precond=pmg
check_json "or refined past a large residual" 'r["reason"] == "rounding limit"
  and r["residual"] > 1e-5 and abs(r["max_abs"] / (1.5 * 50**4 / 0.03**2) - 1) < 1e-3'

if has_mpi; then
  run_program launch 3 "$starsolve" pde box:2 --problem=elasticity --material=7,0.4 --subdivide=1 \
    --kernel=interpreted --device=cpu --rtol=1e-11 --json --out="$scratch/u.pvtu"
  check_json "three ranks give the same answer, once" "(r['ranks'], r['dofs']) == (3, 3 * 9**3)
    and abs(r['l2_error'] - $fine) < 1e-9"
  check "and write a piece each" test "$(grep -c '<Piece' "$scratch/u.pvtu")" = 3
else
  skip "several ranks" "built without MPI"
fi

run_program "$build/examples/bracket" "$examples/bracket.msh" "$scratch/bracket.vtu"
check "the example's bracket sags" says 0 out 'sags by 0\.08[0-9]* mm'
finish
