C_TESTS += tests/scatter/test_forest
tests_scatter_test_forest_SOURCES = \
  tests/scatter/blocks.c \
  tests/scatter/derived.c \
  tests/scatter/ghosts.c \
  tests/scatter/model.c \
  tests/scatter/model.h \
  tests/scatter/moves.c \
  tests/scatter/refusals.c \
  tests/scatter/test_forest.c

SCRIPT_TESTS += tests/scatter/test_forest_ranks.sh tests/scatter/test_forest_teams.sh tests/scatter/test_petsc.sh
EXTRA_DIST += tests/scatter/petsc.c
CLEANFILES += tests/scatter/petsc
