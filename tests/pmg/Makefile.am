C_TESTS += tests/pmg/test_hard tests/pmg/test_operators tests/pmg/test_pmg
SCRIPT_TESTS += tests/pmg/test_ranks.sh
EXTRA_DIST += tests/pmg/devices.h
