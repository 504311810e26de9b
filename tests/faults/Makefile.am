C_TESTS += tests/faults/test_faults tests/faults/test_heap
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

SCRIPT_TESTS += tests/faults/test_program.sh tests/faults/test_ranks.sh tests/faults/test_heap_ranks.sh

if HAVE_MPI
check_PROGRAMS += tests/faults/test_tags
endif
SCRIPT_TESTS += tests/faults/test_tags_ranks.sh
