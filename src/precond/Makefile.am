libcore_la_SOURCES += \
  src/precond/precond.h
