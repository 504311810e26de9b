/* A benchmark's matrix, made and checked without any of the solvers. */
#ifndef SS_BENCH_PROBLEM_H
#define SS_BENCH_PROBLEM_H

#include <stddef.h>
#include <stdint.h>

typedef enum factorization { BY_CHOLESKY, BY_LDLT, BY_LU } factorization;

/* Sorted compressed rows, each with its diagonal even if that is zero. For LU they are whole;
 * otherwise they hold the upper triangle, which is also the lower one as compressed columns. */
typedef struct problem {
  int32_t n;
  int32_t *start, *index;
  double *values;
  factorization method;
} problem;

/* `name` is a model problem, a real Matrix Market coordinate file or a graph file, gzip or not.
 * A seed other than 0 applies a random symmetric permutation. */
problem problem_create(const char *name, uint64_t seed);
problem problem_create_for(factorization method, const char *name, uint64_t seed);
/* The cheapest that suits a model problem; for a file, Cholesky. */
factorization problem_method(const char *name);
void problem_free(problem *matrix);

/* |b - A x| / (|A| |x| + |b|) in the infinity norm, where A has these values; infinity for NaN. */
double problem_backward_error(const problem *matrix, const double *values, const double *b,
                              const double *x);

/* A driver has nothing to save, so a failure ends it. */
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
void *allocate(int64_t count, size_t size);
uint64_t next_random(uint64_t *state);

#endif
