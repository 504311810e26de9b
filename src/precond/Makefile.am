libcodelets_la_SOURCES += \
  src/precond/amg/aggregates.c \
  src/precond/amg/aggregation.h \
  src/precond/amg/strength.c \
  src/precond/amg/strength_cpu.h \
  src/precond/amg/tentative.c \
  src/precond/amg/tentative_cpu.h

libcore_la_SOURCES += \
  src/precond/amg/amg.c \
  src/precond/amg/amg.h \
  src/precond/amg/check.c \
  src/precond/amg/coarsen.c \
  src/precond/amg/coarsen.h \
  src/precond/block_jacobi.c \
  src/precond/chebyshev.c \
  src/precond/chebyshev.h \
  src/precond/incomplete.c \
  src/precond/jacobi.c \
  src/precond/level_fill.c \
  src/precond/level_fill.h \
  src/precond/level_sets.c \
  src/precond/multigrid/coarse.c \
  src/precond/multigrid/coarse.h \
  src/precond/multigrid/cycle.c \
  src/precond/multigrid/cycle.h \
  src/precond/multigrid/null_pivots.c \
  src/precond/multigrid/null_pivots.h \
  src/precond/pivot_estimates.c \
  src/precond/pmg/adapt.c \
  src/precond/pmg/linear.c \
  src/precond/pmg/parts.h \
  src/precond/pmg/pmg.c \
  src/precond/pmg/problem.h \
  src/precond/pmg/smoothing.c \
  src/precond/pmg/subdomain.c \
  src/precond/point_block.c \
  src/precond/precond.c \
  src/precond/precond.h \
  src/precond/schedule.c \
  src/precond/schedule.h \
  src/precond/spectrum.c \
  src/precond/spectrum.h \
  src/precond/split/blocks.c \
  src/precond/split/fields.c \
  src/precond/split/fields.h \
  src/precond/split/split.c \
  src/precond/table.c
