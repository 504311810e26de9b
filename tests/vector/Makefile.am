C_TESTS += tests/vector/test_arithmetic tests/vector/test_memory
SCRIPT_TESTS += tests/vector/test_ranks.sh
EXTRA_DIST += tests/vector/samples.h
if HAVE_CUDA
C_TESTS += tests/vector/test_device
endif
