libcodelets_la_SOURCES += \
  codelets/krylov/arguments.h \
  codelets/krylov/basis.c \
  codelets/krylov/basis_cpu.h \
  codelets/krylov/cg.c \
  codelets/krylov/cg_cpu.h \
  codelets/krylov/combine.c \
  codelets/krylov/combine_cpu.h \
  codelets/krylov/krylov.h \
  codelets/krylov/measure.c \
  codelets/krylov/measure_cpu.h \
  codelets/krylov/pass.cuh \
  codelets/krylov/recur.c \
  codelets/krylov/recurrences.h \
  codelets/krylov/rows.c \
  codelets/krylov/rows_cpu.h \
  codelets/krylov/runs_cpu.h

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/krylov/basis.cu \
  codelets/krylov/vectors.cu
endif
