/* The point function alone, for the interpreter. */
SS_EXPORT double ss_entry(const double *parameters, const double *in, double *out) {
  return ss_point(parameters, in, out);
}
