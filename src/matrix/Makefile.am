libcore_la_SOURCES += \
  src/matrix/apply.c \
  src/matrix/assemble.c \
  src/matrix/compress.c \
  src/matrix/compress.h \
  src/matrix/create.c \
  src/matrix/entries.c \
  src/matrix/export.c \
  src/matrix/family.h \
  src/matrix/halo.c \
  src/matrix/halo.h \
  src/matrix/indices.c \
  src/matrix/indices.h \
  src/matrix/kind.h \
  src/matrix/map.h \
  src/matrix/matrix.c \
  src/matrix/matrix.h \
  src/matrix/models.c \
  src/matrix/modes.c \
  src/matrix/norms.c \
  src/matrix/piece.c \
  src/matrix/piece.h \
  src/matrix/product.c \
  src/matrix/replica.c \
  src/matrix/replica.h \
  src/matrix/sparse.c \
  src/matrix/spread.c \
  src/matrix/spread.h
