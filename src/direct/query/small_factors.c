/* The permutations and the block-diagonal factors, as sparse matrices. */
#include "src/direct/query/queries.h"

/* Row k of D = C0 S C1^H. */
static ss_block_row row_of_d(const ss_pivot_table *table, int32_t k) {
  const int32_t p = table->partner[k];
  const ss_block_row *right = table->sides[1].c;
  const ss_form form = table->form;
  const double complex own = table->sides[0].c[k].own * table->signs[k];
  const double complex other = p == k ? 0 : table->sides[0].c[k].other * table->signs[p];
  const double complex diagonal =
      own * ss_form_mirror(form, right[k].own) + other * ss_form_mirror(form, right[k].other);
  return (ss_block_row){form == SS_CHOLESKY || form == SS_LDLH ? creal(diagonal) : diagonal,
                        own * ss_form_mirror(form, right[p].other) +
                            other * ss_form_mirror(form, right[p].own)};
}

/* The same, with a block that is symmetric to the last bit. */
static ss_block_row exact_row_of_d(const ss_pivot_table *table, int32_t k) {
  ss_block_row row = row_of_d(table, k);
  if (table->partner[k] < k)
    row.other = ss_form_mirror(table->form, row_of_d(table, table->partner[k]).other);
  return row;
}

static ss_block_row row_of(const ss_pivot_table *table, ss_small_factor which, int32_t side,
                           int32_t k) {
  const int32_t p = table->partner[k];
  if (which == SS_SMALL_C)
    return table->sides[side].c[k];
  if (which == SS_SMALL_D)
    return exact_row_of_d(table, k);
  return ss_block_invert(exact_row_of_d(table, k), exact_row_of_d(table, p), p != k);
}

static void add_row(const ss_pivot_table *table, ss_small_factor which, int32_t side, bool mirrored,
                    int32_t k, ss_triplets *triplets) {
  const bool permutes = which == SS_SMALL_P;
  const ss_block_row row = permutes ? (ss_block_row){1, 0} : row_of(table, which, side, k);
  const int32_t columns[] = {permutes ? table->sides[side].order[k] : k, table->partner[k]};
  for (int32_t e = 0; e < 1 + (table->partner[k] != k); e++) {
    const double complex value = e ? row.other : row.own;
    const double sign = which == SS_SMALL_C ? table->signs[columns[e]] : 1;
    if (mirrored)
      ss_triplets_add(triplets, columns[e], k, sign * ss_form_mirror(table->form, value));
    else
      ss_triplets_add(triplets, k, columns[e], value);
  }
}

starsolve_status ss_small_factor_create(const ss_pivot_table *table, ss_small_factor which,
                                        int32_t side, bool mirrored, const starsolve_matrix *like,
                                        starsolve_matrix **matrix) {
  ss_triplets triplets = {.like = like};
  const starsolve_status status = ss_triplets_reserve(&triplets, 2 * like->rows.own + 1);
  for (int32_t k = 0; k < table->n && !status; k++)
    add_row(table, which, side, mirrored, k, &triplets);
  return ss_triplets_finish(&triplets, status, matrix);
}
