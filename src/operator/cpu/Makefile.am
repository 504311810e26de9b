libcore_la_SOURCES += \
  src/operator/cpu/emit.c \
  src/operator/cpu/kernel.c \
  src/operator/cpu/layout.c \
  src/operator/cpu/layout.h
