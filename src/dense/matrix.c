#include "src/dense/dense.h"

const ss_matrix_kind ss_dense_kind = {.name = "a dense matrix"};
