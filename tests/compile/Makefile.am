C_TESTS += tests/compile/test_compile
