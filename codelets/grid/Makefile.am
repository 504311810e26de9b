libcodelets_la_SOURCES += \
  codelets/grid/arguments.h \
  codelets/grid/below.c \
  codelets/grid/below_cpu.h \
  codelets/grid/carry.c \
  codelets/grid/carry_cpu.h \
  codelets/grid/cycle.h \
  codelets/grid/grid.h \
  codelets/grid/leg.c \
  codelets/grid/leg_cpu.h

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/grid/factor.cu \
  codelets/grid/leg.cu
endif
