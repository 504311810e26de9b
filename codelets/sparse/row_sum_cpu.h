/* Template: the sum over one row of A(i,j) x(j), for multiply and for residual. It is always
 * inlined, so the magnitudes cost nothing where they are not used. */

/* The sums over j of A(i,j) x(j), of |A(i,j) x(j)|, and of |A(i,j)|. */
typedef struct {
  WIDE sum;
  double products, size;
} Typed(row_sums);

/* Within a factor of sqrt(2) of the modulus, as in LAPACK's backward errors. */
static inline double Typed(size_of)(WIDE value) {
  return IS_COMPLEX ? fabs(creal(value)) + fabs(cimag(value)) : ABS(value);
}

static inline Typed(row_sums) Typed(add_sums)(Typed(row_sums) a, Typed(row_sums) b) {
  return (Typed(row_sums)){a.sum + b.sum, a.products + b.products, a.size + b.size};
}

static inline Typed(row_sums) Typed(add_term)(Typed(row_sums) row, WIDE entry, WIDE x) {
  return Typed(add_sums)(
      row, (Typed(row_sums)){entry * x, Typed(size_of)(entry * x), Typed(size_of)(entry)});
}

/* Even and odd entries have their own sums, so that an addition need not wait for the one before.
 * Real ones share a vector register. */
__attribute__((always_inline)) static inline Typed(row_sums)
    Typed(sum_run)(int64_t p, int64_t end, const int32_t *index, const T *values, const T *x) {
#if IS_COMPLEX
  Typed(row_sums) even = {0, 0, 0}, odd = {0, 0, 0};
  for (; p + 1 < end; p += 2) {
    even = Typed(add_term)(even, values[p], x[index[p]]);
    odd = Typed(add_term)(odd, values[p + 1], x[index[p + 1]]);
  }
#else
  typedef double pair __attribute__((vector_size(16)));
  typedef int64_t pair_bits __attribute__((vector_size(16)));
  pair sums = {0, 0}, products = {0, 0}, sizes = {0, 0};
  for (; p + 1 < end; p += 2) {
    const pair entries = {values[p], values[p + 1]};
    const pair terms = entries * (pair){x[index[p]], x[index[p + 1]]};
    sums += terms;
    products += (pair)((pair_bits)terms & INT64_MAX);
    sizes += (pair)((pair_bits)entries & INT64_MAX);
  }
  Typed(row_sums) even = {sums[0], products[0], sizes[0]}, odd = {sums[1], products[1], sizes[1]};
#endif
  if (p < end)
    even = Typed(add_term)(even, values[p], x[index[p]]);
  return Typed(add_sums)(even, odd);
}

/* A long row is cut into short runs, which are added with Kahan's compensation. */
__attribute__((always_inline)) static inline Typed(row_sums)
    Typed(sum_row)(int64_t begin, int64_t end, const int32_t *index, const T *values, const T *x) {
  if (__builtin_expect(end - begin <= SS_LONG_ROW, 1))
    return Typed(sum_run)(begin, end, index, values, x);
  const int64_t length = 32;
  Typed(row_sums) row = {0, 0, 0};
  WIDE lost = 0;
  for (int64_t p = begin; p < end; p += length) {
    Typed(row_sums) run = Typed(sum_run)(p, SS_MIN(p + length, end), index, values, x);
    const WIDE before = row.sum;
    run.sum -= lost;
    row = Typed(add_sums)(row, run);
    lost = (row.sum - before) - run.sum;
  }
  return row;
}
