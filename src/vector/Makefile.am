libcore_la_SOURCES += \
  src/vector/checks.c \
  src/vector/slice.c \
  src/vector/values.c \
  src/vector/vector.c \
  src/vector/vector.h
