#!/bin/sh
# Newton's method converges in a few steps only if the derivative is right.
echo 1..1
if output=$("${STARSOLVE_BUILD:-build}/examples/nonlinear" 2>&1) &&
  [ "$(echo "$output" | grep -c '^step')" -le 7 ]; then
  echo "ok 1 - the example nonlinear finds the exact solution"
else
  echo "not ok 1 - the example nonlinear finds the exact solution"
fi
echo "$output" | sed 's/^/# /'
