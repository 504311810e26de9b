noinst_PROGRAMS += examples/first_solve examples/solve_many
examples_first_solve_CFLAGS = $(SOURCE_CFLAGS)
examples_first_solve_LDADD = libstarsolve.la
examples_solve_many_CFLAGS = $(SOURCE_CFLAGS)
examples_solve_many_LDADD = libstarsolve.la -lm

noinst_PROGRAMS += examples/nonlinear
examples_nonlinear_CFLAGS = $(SOURCE_CFLAGS)
examples_nonlinear_LDADD = libstarsolve.la -lm

if HAVE_MPI
noinst_PROGRAMS += examples/spread_solve
examples_spread_solve_CFLAGS = $(SOURCE_CFLAGS)
examples_spread_solve_LDADD = libstarsolve.la $(MPI_LIBS)
endif
noinst_PROGRAMS += examples/bracket
examples_bracket_CFLAGS = $(SOURCE_CFLAGS)
examples_bracket_LDADD = libstarsolve.la
EXTRA_DIST += examples/bracket.msh examples/bracket_mesh.py examples/bracket_picture.py
