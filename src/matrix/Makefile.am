libcore_la_SOURCES += \
  src/matrix/compress.c \
  src/matrix/compress.h \
  src/matrix/create.c \
  src/matrix/indices.c \
  src/matrix/indices.h \
  src/matrix/matrix.c \
  src/matrix/matrix.h \
  src/matrix/models.c
