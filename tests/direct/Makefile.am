# Sparse direct solvers.
