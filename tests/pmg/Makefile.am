C_TESTS += tests/pmg/test_pmg
SCRIPT_TESTS += tests/pmg/test_ranks.sh
