C_TESTS += tests/space/test_large tests/space/test_problem
tests_space_test_problem_SOURCES = \
  tests/space/accuracy.h \
  tests/space/files.h \
  tests/space/grid.h \
  tests/space/patches.h \
  tests/space/refusals.h \
  tests/space/test_problem.c

SCRIPT_TESTS += tests/space/test_pde.sh tests/space/test_ranks.sh
