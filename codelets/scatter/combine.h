/* Template: the operations, for cores and GPUs alike. */

/* Whether b goes before a, in rising or in falling order. NaN goes before every number. */
SS_SHARED bool Typed(precedes)(bool rising, T b, T a) {
#if !IS_INTEGER
  if (isnan(b))
    return !isnan(a);
#endif
  return rising ? b < a : b > a;
}

SS_SHARED T Typed(combine)(int32_t op, T a, T b) {
  switch (op) {
  case STARSOLVE_OP_SUM:
    return (T)((WRAPPING)a + (WRAPPING)b);
  case STARSOLVE_OP_PRODUCT:
    return (T)((WRAPPING)a * (WRAPPING)b);
  case STARSOLVE_OP_MIN:
  case STARSOLVE_OP_MAX:
    return Typed(precedes)(op == STARSOLVE_OP_MIN, b, a) ? b : a;
#if IS_INTEGER
  case STARSOLVE_OP_LOGICAL_AND:
    return a && b;
  case STARSOLVE_OP_LOGICAL_OR:
    return a || b;
  case STARSOLVE_OP_LOGICAL_XOR:
    return !a != !b;
  case STARSOLVE_OP_BITWISE_AND:
    return a & b;
  case STARSOLVE_OP_BITWISE_OR:
    return a | b;
  case STARSOLVE_OP_BITWISE_XOR:
    return a ^ b;
#endif
  default:
    return b;
  }
}

/* a = a op b, for two words each. */
SS_SHARED void Typed(combine_pair)(int32_t op, T *a, const T *b) {
#if !IS_INTEGER
  if (op == SS_OP_COMPLEX_PRODUCT) {
    const T real = a[0] * b[0] - a[1] * b[1];
    a[1] = a[0] * b[1] + a[1] * b[0];
    a[0] = real;
    return;
  }
#endif
  const bool rising = op == STARSOLVE_OP_MINLOC;
  if (Typed(precedes)(rising, b[0], a[0]) ||
      (!Typed(precedes)(rising, a[0], b[0]) && b[1] < a[1])) {
    a[0] = b[0];
    a[1] = b[1];
  }
}

/* target = target op source, for one word or one pair. A fetch leaves the old target in source. */
SS_SHARED void Typed(apply)(int32_t op, bool fetches, T *target, T *source) {
  const bool pairs = ss_op_takes_pairs(op);
  const T first = target[0], second = pairs ? target[1] : first;
  if (pairs)
    Typed(combine_pair)(op, target, source);
  else
    target[0] = Typed(combine)(op, first, source[0]);
  if (fetches)
    source[0] = first;
  if (fetches && pairs)
    source[1] = second;
}
