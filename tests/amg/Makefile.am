C_TESTS += tests/amg/test_amg
tests_amg_test_amg_SOURCES = tests/amg/box.h tests/amg/identities.h tests/amg/test_amg.c
SCRIPT_TESTS += tests/amg/test_amg_ranks.sh tests/amg/test_program.sh
