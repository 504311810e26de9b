# Sparse direct solvers.
C_TESTS += tests/direct/test_queries
SCRIPT_TESTS += tests/direct/test_queries_ranks.sh
EXTRA_DIST += tests/direct/queries.h
C_TESTS += tests/direct/test_pivoted tests/direct/test_schur tests/direct/test_tiny_diagonals
EXTRA_DIST += tests/direct/general.h
C_TESTS += tests/direct/test_acceptance
SCRIPT_TESTS += tests/direct/test_acceptance_ranks.sh
EXTRA_DIST += tests/direct/trial.h
C_TESTS += tests/direct/test_delays
SCRIPT_TESTS += tests/direct/test_delays_ranks.sh
C_TESTS += tests/direct/test_block_form
SCRIPT_TESTS += tests/direct/test_block_form_ranks.sh
C_TESTS += tests/direct/test_singular
SCRIPT_TESTS += tests/direct/test_singular_ranks.sh tests/direct/test_singular_program.sh
EXTRA_DIST += tests/direct/singular.h
C_TESTS += tests/direct/test_matching
C_TESTS += tests/direct/test_trees
C_TESTS += tests/direct/test_gpu_memory
C_TESTS += tests/direct/test_distributed
SCRIPT_TESTS += tests/direct/test_distributed_ranks.sh tests/direct/test_distributed_program.sh
EXTRA_DIST += tests/direct/distributed.h

if HAVE_CUDA
# This test fills the GPU, so it waits for the others. Named outright, it would lose Automake's rule.
GREEDY_LOG = tests/direct/test_gpu_memory.log
$(GREEDY_LOG): | $(filter-out $(GREEDY_LOG),$(TEST_LOGS))
endif
