/* The engine of the dense factorizations. No call makes a dense matrix yet. */
#include "src/solver/solver.h"

const ss_engine ss_dense_engine = {0};
