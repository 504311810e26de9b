libcore_la_SOURCES += \
  src/io/boeing.c \
  src/io/cells.c src/io/cells.h \
  src/io/decimal.c src/io/decimal.h \
  src/io/delimited.c \
  src/io/formats.c \
  src/io/fortran.c src/io/fortran.h \
  src/io/market.c \
  src/io/market_plain.c \
  src/io/read.c \
  src/io/sink.c src/io/sink.h \
  src/io/source.c src/io/source.h \
  src/io/table.c src/io/table.h \
  src/io/write.c
