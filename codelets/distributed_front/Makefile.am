libcodelets_la_SOURCES += \
  codelets/distributed_front/add_block.c \
  codelets/distributed_front/add_block_cpu.h \
  codelets/distributed_front/arguments.h \
  codelets/distributed_front/block_cyclic.h \
  codelets/distributed_front/distributed_front.h \
  codelets/distributed_front/solve_step.c \
  codelets/distributed_front/solve_step_cpu.h \
  codelets/distributed_front/trsm.c

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/distributed_front/factor.cu \
  codelets/distributed_front/solve_step.cu
endif
