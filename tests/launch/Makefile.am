C_TESTS += tests/launch/test_cgroup tests/launch/test_fork tests/launch/test_openmp \
  tests/launch/test_parallel tests/launch/test_share
SCRIPT_TESTS += tests/launch/test_start.sh
EXTRA_DIST += tests/launch/test_ranks_gpus.sh

if HAVE_CUDA
MOCK_CUDA = tests/launch/mock_cuda.c tests/launch/mock_cuda.h
C_TESTS += tests/launch/test_gpus tests/launch/test_joined
tests_launch_test_gpus_SOURCES = tests/launch/test_gpus.c $(MOCK_CUDA)
if HAVE_MPI
check_PROGRAMS += tests/launch/ranks_gpus
tests_launch_ranks_gpus_SOURCES = tests/launch/ranks_gpus.c $(MOCK_CUDA)
SCRIPT_TESTS += tests/launch/test_ranks_gpus.sh
endif
endif
