pkginclude_HEADERS += include/starsolve/basis.h include/starsolve/function.h \
  include/starsolve/operator.h include/starsolve/restriction.h

include src/operator/cpu/Makefile.am
include src/operator/cuda/Makefile.am
