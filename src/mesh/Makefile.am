pkginclude_HEADERS += include/starsolve/mesh.h
libcore_la_SOURCES += src/mesh/mesh.h src/mesh/shape.h src/io/vtu.h
