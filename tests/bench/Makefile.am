SCRIPT_TESTS += tests/bench/test_run.sh
