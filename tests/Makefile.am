# A test named test_x is built from tests/test_x.c alone.
C_TESTS = tests/test_io_decimal tests/test_io_read tests/test_io_write
EXTRA_DIST += tests/test_io_samples.h
C_TESTS += tests/test_matrix tests/test_cholesky tests/test_refusals tests/test_schedulers
C_TESTS += tests/test_context tests/test_allocation
if HAVE_MPI
check_PROGRAMS += tests/ranks_mpi
endif
if HAVE_CUDA
C_TESTS += tests/test_device
endif
C_TESTS += tests/test_dissection
tests_test_dissection_SOURCES = tests/test_dissection.c tests/fill.c tests/fill.h

SCRIPT_TESTS = tests/test_cli.sh tests/test_data.sh tests/test_interface.sh tests/test_mpi.sh
SCRIPT_TESTS += tests/test_io_program.sh

include tests/compile/Makefile.am
include tests/vector/Makefile.am
include tests/scatter/Makefile.am
include tests/matrix/Makefile.am
include tests/dense/Makefile.am
include tests/direct/Makefile.am
include tests/operator/Makefile.am
include tests/precond/Makefile.am
include tests/krylov/Makefile.am
include tests/amg/Makefile.am
include tests/pmg/Makefile.am
include tests/mesh/Makefile.am
include tests/space/Makefile.am
include tests/trace/Makefile.am
include tests/launch/Makefile.am
include tests/faults/Makefile.am
include tests/fuzz/Makefile.am
include tests/bench/Makefile.am

check_PROGRAMS += $(C_TESTS)
TESTS = $(C_TESTS) $(SCRIPT_TESTS)
EXTRA_DIST += $(SCRIPT_TESTS) tests/tap.h tests/ranks.h tests/ranks.sh tests/systems.h tests/cli.sh tests/symbols.txt

LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/gnu/tap-driver.sh
AM_TESTS_ENVIRONMENT = STARSOLVE='$(abs_builddir)/starsolve' STARSOLVE_BUILD='$(abs_builddir)'; \
  STARSOLVE_CACHE=$${STARSOLVE_TEST_CACHE:-'$(abs_builddir)/tests/kernels'}; \
  export STARSOLVE STARSOLVE_BUILD STARSOLVE_CACHE;

clean-local:
	rm -rf tests/kernels
