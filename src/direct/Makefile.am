libcore_la_SOURCES += \
  src/direct/analysis.c \
  src/direct/analysis.h \
  src/direct/elimination.c \
  src/direct/elimination.h \
  src/direct/factor.c \
  src/direct/factor.h \
  src/direct/factorize.c \
  src/direct/launches.c \
  src/direct/layout.c \
  src/direct/maps.c \
  src/direct/partition.c \
  src/direct/pattern.c \
  src/direct/pattern.h \
  src/direct/placement.c \
  src/direct/placement.h \
  src/direct/plan.h \
  src/direct/share.c \
  src/direct/share.h \
  src/direct/readback.c \
  src/direct/solve.c \
  src/direct/sources.c \
  src/direct/supernodes.c \
  src/direct/supernodes.h \
  src/direct/sweeps.c \
  src/direct/waves.c \
  src/direct/waves.h
