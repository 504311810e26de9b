libcore_la_SOURCES += \
  src/vector/access.c \
  src/vector/arithmetic.c \
  src/vector/checks.c \
  src/vector/ghosts.c \
  src/vector/ghosts.h \
  src/vector/indices.c \
  src/vector/indices.h \
  src/vector/locality.c \
  src/vector/slice.c \
  src/vector/sums.c \
  src/vector/values.c \
  src/vector/vector.c \
  src/vector/vector.h

if HAVE_CUDA
libcore_la_SOURCES += \
  src/vector/stream.c
endif
