C_TESTS += tests/fuzz/test_seeds
tests_fuzz_test_seeds_SOURCES = \
  src/cli/arguments.c src/cli/conditions.c src/cli/display.c src/cli/equations.c \
  src/cli/launch.c src/cli/outcome.c \
  tests/fuzz/entry.c \
  tests/fuzz/targets.c tests/fuzz/targets.h \
  tests/fuzz/test_seeds.c \
  tests/fuzz/texts.h

EXTRA_DIST += tests/fuzz/run.sh tests/fuzz/words.dict
