C_TESTS += tests/operator/test_kernels tests/operator/test_fields
C_TESTS += tests/operator/test_uses tests/operator/test_refusals
tests_operator_test_kernels_SOURCES = \
  tests/operator/agreement.h \
  tests/operator/box.h \
  tests/operator/test_kernels.c \
  tests/operator/whitney.h
tests_operator_test_fields_SOURCES = tests/operator/test_fields.c
tests_operator_test_uses_SOURCES = tests/operator/test_uses.c
tests_operator_test_refusals_SOURCES = tests/operator/test_refusals.c

SCRIPT_TESTS += tests/operator/test_example.sh tests/operator/test_ranks.sh
