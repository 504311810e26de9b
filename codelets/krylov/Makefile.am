libcodelets_la_SOURCES += \
  codelets/krylov/arguments.h \
  codelets/krylov/basis.c \
  codelets/krylov/basis_cpu.h \
  codelets/krylov/bicgstab_scalars.h \
  codelets/krylov/cg.c \
  codelets/krylov/cg_cpu.h \
  codelets/krylov/cg_scalars.h \
  codelets/krylov/combine.c \
  codelets/krylov/combine_cpu.h \
  codelets/krylov/gmres_scalars.h \
  codelets/krylov/krylov.h \
  codelets/krylov/measure.c \
  codelets/krylov/measure_cpu.h \
  codelets/krylov/minres_scalars.h \
  codelets/krylov/pass.cuh \
  codelets/krylov/recur.c \
  codelets/krylov/recurrence.h \
  codelets/krylov/row_sizes.c \
  codelets/krylov/row_sizes_cpu.h

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/krylov/basis.cu \
  codelets/krylov/recur_kernel.cu \
  codelets/krylov/vectors.cu
endif
