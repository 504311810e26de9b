C_TESTS += tests/compile/test_compile tests/compile/test_cpu_kernel

if HAVE_CUDA
C_TESTS += tests/compile/test_cuda_kernel
endif
