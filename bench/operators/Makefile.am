noinst_PROGRAMS += bench/operators/operators-starsolve
bench_operators_operators_starsolve_SOURCES = \
  bench/memory.c bench/memory.h \
  bench/operators/box.c bench/operators/box.h \
  bench/operators/driver.h bench/operators/driver_starsolve.c \
  bench/operators/harness.c \
  bench/problem.c bench/problem.h
bench_operators_operators_starsolve_CFLAGS = $(SOURCE_CFLAGS)
bench_operators_operators_starsolve_LDADD = libstarsolve.la $(ZLIB_LIBS) -ldl -lm -lpthread

# bakeoff.py compiles libCEED's driver.
EXTRA_DIST += \
  bench/operators/bakeoff.py bench/operators/curves.py bench/operators/programs.py \
  bench/operators/driver_libceed.c bench/operators/libceed_points.h
