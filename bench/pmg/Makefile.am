noinst_PROGRAMS += bench/pmg/pmg
bench_pmg_pmg_SOURCES = bench/memory.c bench/memory.h bench/pmg/pmg.c bench/problem.c bench/problem.h
bench_pmg_pmg_CFLAGS = $(SOURCE_CFLAGS)
bench_pmg_pmg_LDADD = libstarsolve.la $(MPI_LIBS) $(ZLIB_LIBS) -ldl -lm

EXTRA_DIST += bench/pmg/run.sh
