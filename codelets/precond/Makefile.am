libcodelets_la_SOURCES += \
  codelets/precond/arguments.h \
  codelets/precond/loop.h \
  codelets/precond/precond.h \
  codelets/precond/reciprocal.c \
  codelets/precond/reciprocal_cpu.h \
  codelets/precond/relax.c \
  codelets/precond/relax_cpu.h

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/precond/rows.cu
endif
