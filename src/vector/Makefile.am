libcore_la_SOURCES += \
  src/vector/vector.c \
  src/vector/vector.h
