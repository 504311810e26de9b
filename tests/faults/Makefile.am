C_TESTS += tests/faults/test_faults
tests_faults_test_faults_SOURCES = \
  tests/faults/allocations.h \
  tests/faults/data.h \
  tests/faults/elements.h \
  tests/faults/factors.h \
  tests/faults/lives.h \
  tests/faults/solvers.h \
  tests/faults/stage.h \
  tests/faults/stories.h \
  tests/faults/test_faults.c

SCRIPT_TESTS += tests/faults/test_program.sh tests/faults/test_ranks.sh
