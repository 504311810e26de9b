C_TESTS += tests/compile/test_compile tests/compile/test_cpu_kernel
