pkginclude_HEADERS += include/starsolve/forest.h

libcore_la_SOURCES += \
  src/scatter/create.c \
  src/scatter/derive.c \
  src/scatter/forest.h \
  src/scatter/ghosts.c \
  src/scatter/graph.c \
  src/scatter/graph.h \
  src/scatter/lanes.c \
  src/scatter/links.c \
  src/scatter/links.h \
  src/scatter/lists.c \
  src/scatter/lists.h \
  src/scatter/operations.c \
  src/scatter/plan.c \
  src/scatter/plan.h \
  src/scatter/query.c \
  src/scatter/scatter.c \
  src/scatter/scatter.h
