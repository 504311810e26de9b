libcore_la_SOURCES += \
  src/engine/arguments.c \
  src/engine/engine.c \
  src/engine/engine.h
