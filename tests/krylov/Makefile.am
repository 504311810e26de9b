C_TESTS += tests/krylov/test_methods tests/krylov/test_iterative tests/krylov/test_scaling
SCRIPT_TESTS += tests/krylov/test_methods_ranks.sh tests/krylov/test_iterative_ranks.sh
SCRIPT_TESTS += tests/krylov/test_scaling_ranks.sh tests/krylov/test_program.sh
EXTRA_DIST += tests/krylov/problem.h
