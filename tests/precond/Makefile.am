C_TESTS += tests/precond/test_precond
tests_precond_test_precond_SOURCES = \
  tests/precond/diagonal.h \
  tests/precond/factors.h \
  tests/precond/polynomial.h \
  tests/precond/rig.h \
  tests/precond/test_precond.c
SCRIPT_TESTS += tests/precond/test_precond.sh
