/* Template: threshold pivoting in one dense front, which is stored as a whole square by columns.
 * It is Crout's algorithm: a pivot's column and row get the latest updates only when they are
 * needed, and the rest gets them a block at a time. A 2 x 2 pivot is two steps, across its
 * diagonal. */

typedef struct {
  dense_front *front;
  T *values, *first, *second; /* the latter hold the columns of a candidate and of its partner */
  int64_t order;
  int32_t updated, done; /* the pivots whose updates the rest has had, and all that are taken */
} Typed(elimination);

static void Typed(add)(void *target, const int32_t *rows, int32_t count, const void *column) {
  for (int32_t i = 0; i < count; i++)
    ((T *)target)[rows[i]] += ((const T *)column)[i];
}

static void Typed(read_column)(const Typed(elimination) * work, int32_t j, T *column) {
  const int32_t done = work->done, rows = (int32_t)work->order - done;
  const T *given = work->values + j * work->order;
  memcpy(column + done, given + done, (size_t)rows * sizeof *column);
  Blas(gemv)(CblasColMajor, CblasNoTrans, rows, done - work->updated, BLAS_SCALAR(-1),
             work->values + done + work->updated * work->order, (int32_t)work->order,
             given + work->updated, 1, BLAS_SCALAR(1), column + done, 1);
}

static void Typed(update_rest)(Typed(elimination) * work) {
  const int64_t order = work->order, done = work->done, updated = work->updated;
  Blas(gemm)(CblasColMajor, CblasNoTrans, CblasNoTrans, (int32_t)(order - done),
             (int32_t)(order - done), (int32_t)(done - updated), BLAS_SCALAR(-1),
             work->values + done + updated * order, (int32_t)order,
             work->values + updated + done * order, (int32_t)order, BLAS_SCALAR(1),
             work->values + done * (order + 1), (int32_t)order);
  work->updated = work->done;
}

/* Exchanges two rows on side 0, or two columns. */
static void Typed(exchange)(const Typed(elimination) * work, int32_t side, int32_t p, int32_t q) {
  const int64_t along = side ? 1 : work->order, across = side ? work->order : 1;
  T *start = work->values + work->updated * along;
  int32_t *labels = work->front->labels[side];
  const int32_t kept = labels[p];
  labels[p] = labels[q];
  labels[q] = kept;
  Blas(swap)((int32_t)work->order - work->updated, start + p * across, (int32_t)along,
             start + q * across, (int32_t)along);
}

/* Takes the next diagonal entry as the pivot. */
static void Typed(eliminate)(Typed(elimination) * work) {
  const int64_t order = work->order, p = work->done, updated = work->updated;
  T *column = work->values + p * order;
  Typed(read_column)(work, work->done, work->first);
  for (int64_t i = p + 1; i < order; i++)
    column[i] = work->first[i] / work->first[p];
  if (p + 1 < order)
    Blas(gemv)(CblasColMajor, CblasTrans, (int32_t)(p - updated), (int32_t)(order - p - 1),
               BLAS_SCALAR(-1), column + order + updated, (int32_t)order,
               work->values + p + updated * order, (int32_t)order, BLAS_SCALAR(1),
               column + order + p, (int32_t)order);
  work->done++;
}

/* The row of the largest entry among those up to `end`, apart from two; or -1 if all are zero. */
static int32_t Typed(find_largest)(const Typed(elimination) * work, const T *column, int32_t end,
                                   int32_t skipped, int32_t other, double *size) {
  int32_t row = -1;
  *size = 0;
  for (int32_t i = work->done; i < end; i++)
    if (i != skipped && i != other && ABS(column[i]) > *size)
      *size = ABS(column[row = i]);
  return row;
}

/* The test of Duff and Reid:  |D^-1| (the largest other entries of both columns) <= 1 / u. */
static bool Typed(is_stable_pair)(const Typed(elimination) * work, int32_t j, int32_t r, double u) {
  const T *x = work->first, *y = work->second;
  double in_x = 0, in_y = 0;
  Typed(read_column)(work, r, work->second);
  Typed(find_largest)(work, x, (int32_t)work->order, j, r, &in_x);
  Typed(find_largest)(work, y, (int32_t)work->order, j, r, &in_y);
  const double determinant = ABS((WIDE)x[j] * y[r] - (WIDE)x[r] * y[j]);
  return determinant > ABS(x[r]) * ABS(y[j]) / 2 &&
         u * (ABS(y[r]) * in_x + ABS(y[j]) * in_y) <= determinant &&
         u * (ABS(x[r]) * in_x + ABS(x[j]) * in_y) <= determinant;
}

/* Eliminates column j, if it has a pivot. */
static bool Typed(try_column)(Typed(elimination) * work, ss_form form, int32_t j, double u) {
  const int32_t p = work->done;
  double largest = 0, best = 0;
  Typed(read_column)(work, j, work->first);
  Typed(find_largest)(work, work->first, (int32_t)work->order, j, j, &largest);
  const int32_t r = Typed(find_largest)(work, work->first, work->front->summed, j, j, &best);
  const double diagonal = ABS(work->first[j]), alone = u * largest;
  const bool takes_other = r >= 0 && (diagonal < alone || diagonal < DOMINANCE * best) &&
                           (form == SS_LU ? best >= alone : Typed(is_stable_pair)(work, j, r, u));
  if (!takes_other && (diagonal < alone || diagonal == 0))
    return false;
  Typed(exchange)(work, 0, p, takes_other && form == SS_LU ? r : j);
  Typed(exchange)(work, 1, p, j);
  if (takes_other && form != SS_LU) {
    Typed(exchange)(work, 0, p + 1, r == p ? j : r);
    Typed(exchange)(work, 1, p + 1, r == p ? j : r);
    Typed(exchange)(work, 0, p, p + 1);
    Typed(eliminate)(work);
  }
  Typed(eliminate)(work);
  return true;
}

/* Goes round the fully summed columns until none has a pivot. The front has two more columns as
 * workspace. */
static int32_t Typed(factor)(dense_front *front, ss_form form, double u) {
  const int32_t block = 48;
  const int64_t order = front->order;
  T *values = front->values;
  Typed(elimination)
      work = {front, values, values + order * order, values + order * (order + 1), order, 0, 0};
  for (int32_t j = 0, failures = 0; failures < front->summed - work.done; j++) {
    j = j < work.done || j >= front->summed ? work.done : j;
    failures = Typed(try_column)(&work, form, j, u) ? 0 : failures + 1;
    if (work.done - work.updated >= block && work.done < order)
      Typed(update_rest)(&work);
  }
  if (work.done < order)
    Typed(update_rest)(&work);
  return work.done;
}

static const front_kernels Typed(kernels) = {Typed(add), Typed(factor)};
