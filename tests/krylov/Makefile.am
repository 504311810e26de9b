C_TESTS += tests/krylov/test_methods tests/krylov/test_iterative tests/krylov/test_scaling
C_TESTS += tests/krylov/test_singular tests/krylov/test_saddle
SCRIPT_TESTS += tests/krylov/test_singular_ranks.sh tests/krylov/test_saddle_ranks.sh
SCRIPT_TESTS += tests/krylov/test_methods_ranks.sh tests/krylov/test_iterative_ranks.sh
SCRIPT_TESTS += tests/krylov/test_scaling_ranks.sh tests/krylov/test_program.sh
EXTRA_DIST += tests/krylov/problem.h
