# Each example is valid C and C++, and exits with an error if a solve fails.
noinst_PROGRAMS += examples/first_solve examples/solve_many examples/iterate examples/nonlinear \
  examples/bracket examples/own_tasks examples/interior_point
examples_first_solve_CFLAGS = $(SOURCE_CFLAGS)
examples_first_solve_LDADD = libstarsolve.la
examples_solve_many_CFLAGS = $(SOURCE_CFLAGS)
examples_solve_many_LDADD = libstarsolve.la -lm
examples_interior_point_CFLAGS = $(SOURCE_CFLAGS)
examples_interior_point_LDADD = libstarsolve.la -lm
examples_iterate_CFLAGS = $(SOURCE_CFLAGS)
examples_iterate_LDADD = libstarsolve.la
examples_nonlinear_CFLAGS = $(SOURCE_CFLAGS)
examples_nonlinear_LDADD = libstarsolve.la -lm
examples_bracket_CFLAGS = $(SOURCE_CFLAGS)
examples_bracket_LDADD = libstarsolve.la
examples_own_tasks_CFLAGS = $(SOURCE_CFLAGS)
examples_own_tasks_LDADD = libstarsolve.la $(STARPU_LIBS) -lm

if HAVE_MPI
noinst_PROGRAMS += examples/spread_solve examples/ring
examples_spread_solve_CFLAGS = $(SOURCE_CFLAGS)
examples_spread_solve_LDADD = libstarsolve.la $(MPI_LIBS)
examples_ring_CFLAGS = $(SOURCE_CFLAGS)
examples_ring_LDADD = libstarsolve.la $(MPI_LIBS)
endif

exampledir = $(docdir)/examples
dist_example_DATA = examples/CMakeLists.txt examples/bracket.c examples/bracket.msh \
  examples/first_solve.c examples/interior_point.c examples/iterate.c examples/nonlinear.c \
  examples/own_tasks.c examples/ring.c examples/solve_many.c examples/spread_solve.c
EXTRA_DIST += examples/bracket_mesh.py examples/bracket_picture.py
