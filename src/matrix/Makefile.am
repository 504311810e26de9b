libcodelets_la_SOURCES += \
  src/matrix/host_csr.c \
  src/matrix/host_csr.h \
  src/matrix/sparse/product.c \
  src/matrix/sparse/product_cpu.h

libcore_la_SOURCES += \
  src/matrix/apply.c \
  src/matrix/callback.c \
  src/matrix/callback.h \
  src/matrix/dense/dense.h \
  src/matrix/dense/inspect.c \
  src/matrix/dense/map.c \
  src/matrix/dense/matrix.c \
  src/matrix/dense/values.c \
  src/matrix/discretization.h \
  src/matrix/faults.c \
  src/matrix/faults.h \
  src/matrix/fields.c \
  src/matrix/graph.h \
  src/matrix/kind.h \
  src/matrix/map.h \
  src/matrix/matrix.c \
  src/matrix/matrix.h \
  src/matrix/modes.c \
  src/matrix/null_space.c \
  src/matrix/null_space.h \
  src/matrix/sparse/adopt.c \
  src/matrix/sparse/assemble.c \
  src/matrix/sparse/compress.c \
  src/matrix/sparse/compress.h \
  src/matrix/sparse/create.c \
  src/matrix/sparse/device_rows.c \
  src/matrix/sparse/distributed.c \
  src/matrix/sparse/distributed.h \
  src/matrix/sparse/entries.c \
  src/matrix/sparse/exchange.c \
  src/matrix/sparse/exchange.h \
  src/matrix/sparse/export.c \
  src/matrix/sparse/halo.c \
  src/matrix/sparse/halo.h \
  src/matrix/sparse/host_transpose.c \
  src/matrix/sparse/map.c \
  src/matrix/sparse/models.c \
  src/matrix/sparse/norms.c \
  src/matrix/sparse/product.h \
  src/matrix/sparse/replica.c \
  src/matrix/sparse/replica.h \
  src/matrix/sparse/row_block.c \
  src/matrix/sparse/row_block.h \
  src/matrix/sparse/site.c \
  src/matrix/sparse/site.h \
  src/matrix/sparse/sparse.c \
  src/matrix/sparse/sparse.h \
  src/matrix/sparse/task_rows.c \
  src/matrix/sparse/task_rows.h \
  src/matrix/sparse/transpose.c \
  src/matrix/sparse/transpose.h
