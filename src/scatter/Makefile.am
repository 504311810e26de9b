pkginclude_HEADERS += include/starsolve/forest.h
