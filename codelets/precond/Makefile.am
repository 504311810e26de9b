libcodelets_la_SOURCES += \
  codelets/precond/arguments.h \
  codelets/precond/arnoldi.c \
  codelets/precond/arnoldi_cpu.h \
  codelets/precond/coarse_sizes.c \
  codelets/precond/coarse_sizes_cpu.h \
  codelets/precond/incomplete.c \
  codelets/precond/incomplete_cpu.h \
  codelets/precond/invert.c \
  codelets/precond/points.c \
  codelets/precond/points_cpu.h \
  codelets/precond/precond.h \
  codelets/precond/reciprocal.c \
  codelets/precond/reciprocal_cpu.h \
  codelets/precond/relax.c \
  codelets/precond/relax_cpu.h \
  codelets/precond/setup.h \
  codelets/precond/sweeps.c \
  codelets/precond/sweeps_cpu.h

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/precond/coarse_sizes.cu \
  codelets/precond/rows.cu \
  codelets/precond/sweeps.cu
endif
