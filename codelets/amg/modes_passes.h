/* Passes: the QR factorization of the modes on each aggregate, the diagonal of the next level, and
 * the values of an adjoint. */

SS_HELPER bool Typed(is_coupled)(const ss_tentative_arguments *on, int32_t i) {
  for (int32_t p = on->start[i]; p < on->start[i + 1]; p++)
    if (on->strength[p] != SS_ENTRY_ZERO && on->index[p] != i)
      return true;
  return false;
}

SS_PASS void Typed(copy_modes)(const void *arguments, ss_range rows) {
  const ss_tentative_arguments *on = (const ss_tentative_arguments *)arguments;
  const T *modes = (const T *)on->modes;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    const int64_t p = on->tentative_start[i], count = on->mode_count;
    if (p == on->tentative_start[i + 1])
      continue;
    const bool coupled = Typed(is_coupled)(on, i);
    on->tentative_index[p] = on->aggregate[i / on->point_size];
    for (int64_t c = 0; c < count; c++)
      ((T *)on->tentative)[p * count + c] =
          coupled && modes ? modes[c * on->rows + i]
                           : NARROW(coupled && i % on->point_size == c ? 1.0 : 0.0);
  }
}

static void Typed(restrict_modes)(const ss_tentative_arguments *on, ss_device_worker *worker) {
  SS_EACH(copy_modes, on->rows, (int64_t)on->rows * on->mode_count);
}

/* The block of T in member k of the aggregates. */
SS_HELPER T *Typed(member)(const ss_tentative_arguments *on, int32_t k) {
  return (T *)on->tentative + (int64_t)on->tentative_start[on->members[k]] * on->mode_count;
}

SS_HELPER WIDE Typed(dot)(const ss_tentative_arguments *on, ss_range members, int32_t a,
                          int32_t b) {
  WIDE sum = WIDEN(0.0);
  for (int32_t k = members.begin + LANE; k < members.end; k += LANES)
    sum = sum + CONJ(WIDEN(Typed(member)(on, k)[a])) * WIDEN(Typed(member)(on, k)[b]);
  return LANE_SUM(sum);
}

/* Gram-Schmidt, twice over. A mode that adds only rounding error gives a column of zeros. Each lane
 * keeps to its own rows. */
SS_PASS void Typed(orthonormalize)(const void *arguments, ss_range aggregates) {
  const ss_tentative_arguments *on = (const ss_tentative_arguments *)arguments;
  const int32_t count = on->mode_count;
  const double noise = IS_SINGLE ? 2e-6 : 1e-13;
  for (int32_t a = aggregates.begin; a < aggregates.end; a++)
    for (int32_t c = 0; c < count; c++) {
      const ss_range members = {on->member_start[a], on->member_start[a + 1]};
      T *weights = (T *)on->coarse_modes + ((int64_t)c * on->aggregates + a) * count;
      for (int32_t r = 0; LANE == 0 && r < count; r++)
        weights[r] = NARROW(0.0);
      const double before = sqrt(RE(Typed(dot)(on, members, c, c)));
      for (int32_t pass = 0; pass < 2 * c; pass++) {
        const int32_t earlier = pass % c;
        const WIDE weight = Typed(dot)(on, members, earlier, c);
        for (int32_t k = members.begin + LANE; k < members.end; k += LANES) {
          T *block = Typed(member)(on, k);
          block[c] = NARROW(WIDEN(block[c]) - weight * WIDEN(block[earlier]));
        }
        if (LANE == 0)
          weights[earlier] = weights[earlier] + NARROW(weight);
      }
      const double after = c == 0 ? before : sqrt(RE(Typed(dot)(on, members, c, c)));
      const bool counts = after > noise * before;
      if (LANE == 0)
        weights[c] = NARROW(counts ? after : 0.0);
      for (int32_t k = members.begin + LANE; k < members.end; k += LANES) {
        T *block = Typed(member)(on, k);
        block[c] = NARROW(WIDEN(block[c]) * (counts ? 1 / after : 0.0));
      }
    }
}

static void Typed(factor_modes)(const ss_tentative_arguments *on, ss_device_worker *worker) {
  SS_EACH_IN_LANES(orthonormalize, on->aggregates, (int64_t)on->rows * on->mode_count);
}

SS_PASS void Typed(mend_diagonal)(const void *arguments, ss_range rows) {
  const ss_coarse_diagonal_arguments *on = (const ss_coarse_diagonal_arguments *)arguments;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    T *entry = (T *)on->values + ss_csr_find(on->start, on->index, i, i);
    if (RE(((const T *)on->modes)[(int64_t)(i % on->mode_count) * on->rows + i]) == 0)
      *entry = NARROW(1.0);
    else if (on->hermitian)
      *entry = NARROW(RE(*entry));
  }
}

static void Typed(coarse_diagonal)(const ss_coarse_diagonal_arguments *on,
                                   ss_device_worker *worker) {
  SS_EACH(mend_diagonal, on->rows, 4 * (int64_t)on->rows);
}

SS_PASS void Typed(find_images)(const void *arguments, ss_range rows) {
  const ss_pattern_arguments *on = (const ss_pattern_arguments *)arguments;
  for (int32_t j = rows.begin; j < rows.end; j++) {
    const int32_t column = j / on->width, within = j % on->width;
    for (int32_t q = on->result_start[j] + LANE; q < on->result_start[j + 1]; q += LANES) {
      const int64_t p = ss_csr_find(on->start, on->index, on->result_index[q], column);
      const T image = CONJ(((const T *)on->values)[p * on->width + within]);
      ((T *)on->result_values)[q] = on->negates ? -image : image;
    }
  }
}

static void Typed(adjoint)(const ss_pattern_arguments *on, ss_device_worker *worker) {
  SS_EACH_IN_LANES(find_images, on->columns * on->width, (int64_t)on->nnz * on->width);
}
