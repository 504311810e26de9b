C_TESTS += tests/mesh/test_mesh
tests_mesh_test_mesh_SOURCES = \
  tests/mesh/audit.h \
  tests/mesh/files.h \
  tests/mesh/output.h \
  tests/mesh/refusals.h \
  tests/mesh/sample.h \
  tests/mesh/sections.h \
  tests/mesh/test_mesh.c

SCRIPT_TESTS += tests/mesh/test_mesh_ranks.sh
