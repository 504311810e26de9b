if HAVE_MPI
noinst_PROGRAMS += bench/scatter/forest-starsolve
bench_scatter_forest_starsolve_SOURCES = \
  bench/scatter/driver.h bench/scatter/driver_starsolve.c bench/scatter/harness.c
endif

# compare.sh compiles PETSc's driver, so that the build never depends on it.
EXTRA_DIST += bench/scatter/compare.sh bench/scatter/driver_petsc.c
CLEANFILES += bench/scatter/forest-petsc
