noinst_PROGRAMS += bench/cholesky-starsolve
bench_cholesky_starsolve_SOURCES = \
  bench/driver.h bench/driver_starsolve.c \
  bench/harness.c \
  bench/memory.c bench/memory.h \
  bench/problem.c bench/problem.h \
  bench/ranks.c bench/ranks.h
bench_cholesky_starsolve_CFLAGS = $(SOURCE_CFLAGS)
bench_cholesky_starsolve_LDADD = libstarsolve.la $(MPI_LIBS) $(ZLIB_LIBS) -ldl -lm -lpthread
if HAVE_MPI
bench_cholesky_starsolve_CFLAGS += -DBENCH_MPI=MPI_THREAD_MULTIPLE
endif

noinst_PROGRAMS += bench/ordering
bench_ordering_CFLAGS = $(SOURCE_CFLAGS)
bench_ordering_SOURCES = bench/ordering.c bench/fill.c bench/fill.h bench/problem.c bench/problem.h

noinst_PROGRAMS += bench/read
bench_read_CFLAGS = $(SOURCE_CFLAGS)
bench_read_SOURCES = bench/read.c

# cholesky.py compiles the peers' drivers, so that the build never depends on a peer.
EXTRA_DIST += \
  bench/cholesky.py bench/drivers.py bench/results.py \
  bench/driver_cholmod.c bench/driver_cudss.c bench/driver_mumps.c bench/driver_pardiso.c \
  bench/get-peers.sh bench/paging.sh bench/tet-stiffness.py

include bench/scatter/Makefile.am
include bench/operators/Makefile.am
include bench/krylov/Makefile.am
include bench/amg/Makefile.am
include bench/pmg/Makefile.am
include bench/tuning/Makefile.am
