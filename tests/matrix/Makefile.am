C_TESTS += tests/matrix/test_sparse tests/matrix/test_failures
tests_matrix_test_sparse_SOURCES = \
  tests/matrix/agreement.h \
  tests/matrix/models.h tests/matrix/problem.h \
  tests/matrix/test_sparse.c
tests_matrix_test_failures_SOURCES = tests/matrix/test_failures.c

SCRIPT_TESTS += tests/matrix/test_sparse_ranks.sh tests/matrix/test_failures_ranks.sh
