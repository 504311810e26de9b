/* Passes that look for faults in a matrix. */

SS_HELPER WIDE Typed(entry_at)(const int32_t *start, const int32_t *index, const void *values,
                               int32_t i, int32_t j) {
  const int32_t p = ss_csr_find(start, index, i, j);
  return p < 0 ? WIDEN(0.0) : WIDEN(((const T *)values)[p]);
}

SS_PASS void Typed(survey_rows)(const void *arguments, ss_range rows) {
  const ss_survey_arguments *on = (const ss_survey_arguments *)arguments;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    const uint64_t mark = (uint64_t)(on->rows - i);
    if (LANE == 0) {
      const WIDE diagonal = Typed(entry_at)(on->start, on->index, on->values, i, i);
      RAISE(&on->findings[RE(diagonal) > 0 ? SS_FOUND_POSITIVE : SS_FOUND_NOT_POSITIVE], mark);
      if (ABS(diagonal) == 0)
        RAISE(&on->findings[SS_FOUND_ZERO], mark);
    }
    for (int32_t p = on->start[i] + LANE; on->tolerance >= 0 && p < on->start[i + 1]; p += LANES) {
      const int32_t j = on->index[p];
      const WIDE image = Typed(entry_at)(on->start, on->index, on->values, j, i);
      const double gap = ABS(WIDEN(((const T *)on->values)[p]) - CONJ(image));
      if (gap > on->tolerance * ABS(image) &&
          gap > on->tolerance * ABS(Typed(entry_at)(on->start, on->index, on->values, j, j)))
        RAISE(&on->findings[SS_FOUND_NOT_HERMITIAN], mark);
    }
  }
}

static void Typed(survey)(const ss_survey_arguments *on, ss_device_worker *worker) {
  SS_CLEAR(on->findings, SS_FINDINGS);
  SS_EACH_IN_LANES(survey_rows, on->rows, on->tolerance >= 0 ? on->nnz : on->rows);
}

SS_PASS void Typed(find_faults)(const void *arguments, ss_range rows) {
  const ss_check_rows_arguments *on = (const ss_check_rows_arguments *)arguments;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    const int32_t begin = on->start[i], end = on->start[i + 1];
    bool is_sound = begin >= 0 && begin <= end && end <= on->nnz && (i > 0 || begin == 0);
    for (int64_t p = (int64_t)begin + LANE; is_sound && p < end; p += LANES)
      is_sound = on->index[p] > (p > begin ? on->index[p - 1] : -1) && on->index[p] < on->columns &&
                 ABS(((const T *)on->values)[p]) <= DBL_MAX;
    if (!is_sound)
      RAISE(on->is_faulty, 1);
  }
}

static void Typed(check_rows)(const ss_check_rows_arguments *on, ss_device_worker *worker) {
  SS_CLEAR(on->is_faulty, 1);
  SS_EACH_IN_LANES(find_faults, on->rows, on->nnz);
}
