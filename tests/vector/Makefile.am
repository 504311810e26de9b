C_TESTS += tests/vector/test_arithmetic tests/vector/test_memory tests/vector/test_readers
SCRIPT_TESTS += tests/vector/test_ranks.sh tests/vector/test_readers_ranks.sh
EXTRA_DIST += tests/vector/samples.h
if HAVE_CUDA
C_TESTS += tests/vector/test_device
endif
