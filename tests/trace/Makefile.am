check_PROGRAMS += tests/trace/program
tests_trace_program_SOURCES = tests/trace/profiler.c tests/trace/program.c

SCRIPT_TESTS += tests/trace/test_paje.sh tests/trace/test_record.sh
EXTRA_DIST += tests/trace/paje.sh
