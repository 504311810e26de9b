# StarSolve's drivers. They link the shared library, so that run.py can give them another build.
noinst_LTLIBRARIES += bench/libharness.la
bench_libharness_la_SOURCES = bench/harness/context.c bench/harness/context.h \
  bench/harness/device.c bench/harness/harness.c bench/harness/harness.h bench/harness/ranks.c
bench_libharness_la_CFLAGS = $(SOURCE_CFLAGS)
if HAVE_MPI
bench_libharness_la_CFLAGS += -DBENCH_MPI=MPI_THREAD_MULTIPLE
endif
BENCH_LIBS = bench/libharness.la libstarsolve.la $(MPI_LIBS) -ldl -lm -lpthread
BENCH_LINK = $(AM_LDFLAGS) -no-install

noinst_PROGRAMS += bench/system-starsolve
bench_system_starsolve_SOURCES = bench/system/driver.h bench/system/measure.c \
  bench/system/starsolve.c bench/system/system.c bench/system/system.h
bench_system_starsolve_CFLAGS = $(SOURCE_CFLAGS)
bench_system_starsolve_LDADD = $(BENCH_LIBS)
bench_system_starsolve_LDFLAGS = $(BENCH_LINK)

noinst_PROGRAMS += bench/operators-starsolve
bench_operators_starsolve_SOURCES = bench/operators/box.c bench/operators/box.h \
  bench/operators/driver.h bench/operators/measure.c bench/operators/starsolve.c
bench_operators_starsolve_CFLAGS = $(SOURCE_CFLAGS)
bench_operators_starsolve_LDADD = $(BENCH_LIBS)
bench_operators_starsolve_LDFLAGS = $(BENCH_LINK)

noinst_PROGRAMS += bench/pde-starsolve
bench_pde_starsolve_SOURCES = bench/pde/starsolve.c
bench_pde_starsolve_CFLAGS = $(SOURCE_CFLAGS)
bench_pde_starsolve_LDADD = $(BENCH_LIBS)
bench_pde_starsolve_LDFLAGS = $(BENCH_LINK)

noinst_PROGRAMS += bench/scatter-starsolve
bench_scatter_starsolve_SOURCES = bench/scatter/driver.h bench/scatter/measure.c \
  bench/scatter/starsolve.c
bench_scatter_starsolve_CFLAGS = $(SOURCE_CFLAGS)
bench_scatter_starsolve_LDADD = $(BENCH_LIBS)
bench_scatter_starsolve_LDFLAGS = $(BENCH_LINK)

noinst_PROGRAMS += bench/io-starsolve
bench_io_starsolve_SOURCES = bench/io/starsolve.c
bench_io_starsolve_CFLAGS = $(SOURCE_CFLAGS)
bench_io_starsolve_LDADD = $(BENCH_LIBS)
bench_io_starsolve_LDFLAGS = $(BENCH_LINK)

EXTRA_DIST += bench/get-peers.sh bench/run.py bench/drivers.py bench/report.py bench/subjects.py \
  bench/problems/__init__.py bench/problems/applications.py bench/problems/elements.py \
  bench/problems/files.py bench/problems/matrices.py bench/problems/models.py \
  bench/problems/structures.py bench/problems/part.geo bench/problems/tet.geo

# drivers.py compiles the peers' drivers, so that the build never depends on a peer.
EXTRA_DIST += bench/dense/cusolver.c bench/direct/cholmod.c bench/direct/cudss.c \
  bench/direct/klu.c bench/direct/mumps.c bench/direct/pardiso.c bench/direct/sequential.c \
  bench/direct/sequential.h bench/direct/superlu.c bench/direct/umfpack.c bench/krylov/cusparse.c \
  bench/krylov/petsc.c bench/multigrid/hypre.c bench/operators/libceed.c \
  bench/operators/libceed_points.h bench/scatter/petsc.c
