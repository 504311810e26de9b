libcodelets_la_SOURCES = \
  codelets/cholesky/arguments.h \
  codelets/cholesky/assemble.c \
  codelets/cholesky/cholesky.h \
  codelets/cholesky/extend_add.c \
  codelets/cholesky/forest.c \
  codelets/cholesky/kernels.c \
  codelets/cholesky/kernels.h \
  codelets/cholesky/kernels_cpu.h \
  codelets/cholesky/launch.cuh \
  codelets/cholesky/panel.c \
  codelets/cholesky/update.c \
  codelets/cholesky/warm_up.c \
  codelets/common/blas.h \
  codelets/common/buffers.cuh \
  codelets/common/fronts.h \
  codelets/common/instantiate.h \
  codelets/common/portable.h \
  codelets/common/scalar.cuh \
  codelets/common/warp_product.cuh \
  codelets/sparse/arguments.h \
  codelets/sparse/gather.c \
  codelets/sparse/gather_cpu.h \
  codelets/sparse/inspect.c \
  codelets/sparse/inspect_cpu.h \
  codelets/sparse/product.c \
  codelets/sparse/product_cpu.h \
  codelets/sparse/rows.cuh \
  codelets/sparse/sparse.h \
  codelets/triangular/arguments.h \
  codelets/triangular/collect.c \
  codelets/triangular/collect_cpu.h \
  codelets/triangular/sweep.c \
  codelets/triangular/sweep.cuh \
  codelets/triangular/sweep_cpu.h \
  codelets/triangular/triangular.h \
  codelets/vector/arguments.h \
  codelets/vector/convert.c \
  codelets/vector/copy.c \
  codelets/vector/fill.c \
  codelets/vector/vector.h

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/cholesky/codelets.cu \
  codelets/cholesky/entries.cu \
  codelets/cholesky/small_front.cu \
  codelets/cholesky/step.cu \
  codelets/cholesky/tile.cu \
  codelets/common/buffers.cu \
  codelets/sparse/gather.cu \
  codelets/sparse/inspect.cu \
  codelets/sparse/product.cu \
  codelets/triangular/collect.cu \
  codelets/triangular/sweep.cu \
  codelets/triangular/sweep_small.cu \
  codelets/triangular/sweep_tiles.cu \
  codelets/vector/vector.cu
endif
