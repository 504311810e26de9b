C_TESTS += tests/dense/test_dense tests/dense/test_factor
SCRIPT_TESTS += tests/dense/test_ranks.sh
EXTRA_DIST += tests/dense/reference.h
