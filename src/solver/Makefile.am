pkginclude_HEADERS += include/starsolve/factors.h

libcore_la_SOURCES += \
  src/solver/block_jacobi.c \
  src/solver/factored_map.c \
  src/solver/factoring.c \
  src/solver/inspection.c \
  src/solver/iterative.c \
  src/solver/iterative.h \
  src/solver/iterative_choice.c \
  src/solver/iterative_solve.c \
  src/solver/mixed.c \
  src/solver/preconditioner.c \
  src/solver/queries.c \
  src/solver/queries.h \
  src/solver/queries_condition.c \
  src/solver/queries_dense.c \
  src/solver/queries_inverse.c \
  src/solver/queries_small.c \
  src/solver/queries_solve.c \
  src/solver/queries_sparse.c \
  src/solver/probe.c \
  src/solver/recovery.c \
  src/solver/refine.c \
  src/solver/schur.c \
  src/solver/schur_check.c \
  src/solver/singular.c \
  src/solver/solver.c \
  src/solver/solver.h \
  src/solver/sparse.c \
  src/solver/sparse.h \
  src/solver/spread.c \
  src/solver/spread.h \
  src/solver/spread_vectors.c \
  src/solver/statistics.c \
  src/solver/steps.c
