/* Template: LU of the fronts of order 1, of which a triangular matrix has nothing else. They give
 * what pivot_cpu.h would, without its tile. */

static int32_t Typed(singletons)(const ss_singletons *run, ss_tally *tally) {
  const double usable = sqrt(ss_null_pivot(IS_SINGLE));
  T *left = run->sides[0], *right = run->sides[1];
  int32_t k = 0;
  for (const ss_front *front = run->fronts; k < run->count; k++, front++) {
    if (front->rows != 1 || front->entry_end != run->entry + k + 1 ||
        front->contribution_end > front->contribution_begin)
      break;
    const T pivot = ((const T *)run->values)[run->entries[run->entry + k].value];
    const double size = ABS(pivot), root = sqrt(size);
    if (!(size > usable && size < 1 / usable))
      break;
    left[front->factor] = (REAL)root / pivot;
    right[front->factor] = (REAL)(1 / root);
    *(ss_pivot_record *)(left + front->records) =
        (ss_pivot_record){.real = RE(pivot), .imaginary = IM(pivot), .sign = 1};
    tally_pivot(tally, root, front->first);
    if (IS_COMPLEX)
      tally->report.angle += atan2((double)IM(pivot), (double)RE(pivot));
    else
      tally->report.negative += RE(pivot) < 0;
  }
  return k;
}
