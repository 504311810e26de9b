if HAVE_MPI
noinst_PROGRAMS += bench/krylov/cg-starsolve
bench_krylov_cg_starsolve_SOURCES = bench/krylov/driver.h bench/krylov/driver_starsolve.c \
  bench/krylov/harness.c bench/krylov/rows.c bench/problem.c bench/problem.h
bench_krylov_cg_starsolve_CFLAGS = $(SOURCE_CFLAGS)
bench_krylov_cg_starsolve_LDADD = libstarsolve.la $(MPI_LIBS) $(ZLIB_LIBS) -lm
endif

EXTRA_DIST += bench/krylov/compare.sh bench/krylov/driver_cusparse.c bench/krylov/driver_petsc.c \
  bench/krylov/iterations_petsc.c
