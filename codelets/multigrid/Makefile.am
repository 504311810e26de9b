libcodelets_la_SOURCES += \
  codelets/multigrid/aggregates.c \
  codelets/multigrid/aggregation.h \
  codelets/multigrid/fit.c \
  codelets/multigrid/fit_cpu.h \
  codelets/multigrid/grades.c \
  codelets/multigrid/grades_cpu.h \
  codelets/multigrid/product.c \
  codelets/multigrid/product_cpu.h \
  codelets/multigrid/rows.c \
  codelets/multigrid/rows.h
