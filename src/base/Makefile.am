libcore_la_SOURCES += \
  src/base/cgroup.c \
  src/base/cgroup.h \
  src/base/clock.h \
  src/base/decimal.c \
  src/base/decimal.h \
  src/base/distance.h \
  src/base/error.c \
  src/base/error.h \
  src/base/hash.h \
  src/base/memory.c \
  src/base/memory.h \
  src/base/names.c \
  src/base/names.h \
  src/base/options.c \
  src/base/options.h \
  src/base/path.h \
  src/base/range.h \
  src/base/scalar.h \
  src/base/scalar_complex.h \
  src/base/spawn.h \
  src/base/utf8.h
