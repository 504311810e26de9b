libcodelets_la_SOURCES += codelets/operator/cpu/call.h

EMBEDDED += \
  codelets/operator/cpu/call.h \
  codelets/operator/cpu/cells.h \
  codelets/operator/cpu/dense.h \
  codelets/operator/cpu/field.h \
  codelets/operator/cpu/point.h \
  codelets/operator/cpu/prelude.h \
  codelets/operator/cpu/restrict.h \
  codelets/operator/cpu/tensor.h \
  codelets/operator/cpu/trilinear.h
