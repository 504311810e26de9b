if HAVE_MPI
noinst_PROGRAMS += bench/amg/amg-starsolve
bench_amg_amg_starsolve_SOURCES = bench/amg/harness.c bench/krylov/driver.h \
  bench/krylov/driver_starsolve.c bench/krylov/rows.c bench/problem.c bench/problem.h
bench_amg_amg_starsolve_CFLAGS = $(SOURCE_CFLAGS)
bench_amg_amg_starsolve_LDADD = libstarsolve.la $(MPI_LIBS) $(ZLIB_LIBS) -lm
endif

EXTRA_DIST += bench/amg/compare.sh
