/* Geometry at one point, from the Jacobian J of a cell of d dimensions in a space of s. This is
 * compiled into the library and into generated kernels, as kernel.h describes. */

#ifndef SS_RECIPROCAL
#define SS_RECIPROCAL(x) (1 / (x))
#endif

SS_INLINE starsolve_real ss_at_abs(starsolve_real x) {
  return sizeof x == sizeof(float) ? (starsolve_real)fabsf((float)x)
                                   : (starsolve_real)fabs((double)x);
}

SS_INLINE starsolve_real ss_at_sqrt(starsolve_real x) {
  return sizeof x == sizeof(float) ? (starsolve_real)sqrtf((float)x)
                                   : (starsolve_real)sqrt((double)x);
}

/* Sets a = det(m) inverse(m), and returns det(m). */
SS_INLINE starsolve_real ss_at_adjugate(int d, const starsolve_real *m, starsolve_real *a) {
  if (d == 1) {
    a[0] = 1;
    return m[0];
  }
  if (d == 2) {
    a[0] = m[3], a[1] = -m[1], a[2] = -m[2], a[3] = m[0];
    return m[0] * m[3] - m[1] * m[2];
  }
  a[0] = m[4] * m[8] - m[5] * m[7];
  a[1] = m[2] * m[7] - m[1] * m[8];
  a[2] = m[1] * m[5] - m[2] * m[4];
  a[3] = m[5] * m[6] - m[3] * m[8];
  a[4] = m[0] * m[8] - m[2] * m[6];
  a[5] = m[2] * m[3] - m[0] * m[5];
  a[6] = m[3] * m[7] - m[4] * m[6];
  a[7] = m[1] * m[6] - m[0] * m[7];
  a[8] = m[0] * m[4] - m[1] * m[3];
  return m[0] * a[0] + m[1] * a[3] + m[2] * a[6];
}

/* The sum of a[k * a_step] b[k * b_step] over 1 to 3 terms. */
SS_INLINE starsolve_real ss_at_dot(int terms, const starsolve_real *a, int a_step,
                                   const starsolve_real *b, int b_step) {
  starsolve_real sum = a[0] * b[0];
  if (terms > 1)
    sum += a[a_step] * b[b_step];
  if (terms > 2)
    sum += a[a_step + a_step] * b[b_step + b_step];
  return sum;
}

/* The adjugate and the determinant of J if it is square, and otherwise of J'J. */
SS_INLINE starsolve_real ss_at_frame(int d, int s, const starsolve_real *J, starsolve_real *a) {
  if (d == s)
    return ss_at_adjugate(d, J, a);
  starsolve_real gram[9] = {ss_at_dot(s, J, d, J, d)};
  if (d == 2) {
    gram[1] = gram[2] = ss_at_dot(s, J, d, J + 1, d);
    gram[3] = ss_at_dot(s, J + 1, d, J + 1, d);
  }
  return ss_at_adjugate(d, gram, a);
}

/* w |det(J)|, or w sqrt(det(J'J)) if J is not square. */
SS_INLINE void ss_at_measure(int d, int s, const starsolve_real *J, starsolve_real w,
                             starsolve_real *out) {
  starsolve_real a[9];
  const starsolve_real det = ss_at_frame(d, s, J, a);
  out[0] = w * (d == s ? ss_at_abs(det) : ss_at_sqrt(det));
}

/* inverse(J), or the pseudoinverse inverse(J'J) J'. */
SS_INLINE void ss_at_inverse(int d, int s, const starsolve_real *J, starsolve_real w,
                             starsolve_real *out) {
  starsolve_real a[9] = {0};
  const starsolve_real scale = SS_RECIPROCAL(ss_at_frame(d, s, J, a));
  (void)w;
  SS_UNROLL
  for (int k = 0; k < d * s; k++) {
    const int row = k / s * d, column = k % s * d;
    out[k] = scale * (d == s ? a[k] : ss_at_dot(d, a + row, 1, J + column, 1));
  }
}

/* Where (i, j) of a symmetric matrix is, in its upper triangle by rows. */
SS_INLINE int ss_at_upper(int d, int i, int j) {
  return i <= j ? i * d - i * (i + 1) / 2 + j : j * d - j * (j + 1) / 2 + i;
}

/* The measure times inverse(J'J), as its upper triangle. */
SS_INLINE void ss_at_metric(int d, int s, const starsolve_real *J, starsolve_real w,
                            starsolve_real *out) {
  starsolve_real a[9] = {0};
  const starsolve_real det = ss_at_frame(d, s, J, a);
  const starsolve_real scale = w * SS_RECIPROCAL(d == s ? ss_at_abs(det) : ss_at_sqrt(det));
  SS_UNROLL
  for (int k = 0; k < d * d; k++) {
    const int i = k / d, j = k % d, row_i = i * d, row_j = j * d;
    if (i <= j)
      out[ss_at_upper(d, i, j)] =
          scale * (d == s ? ss_at_dot(d, a + row_i, 1, a + row_j, 1) : a[k]);
  }
}

/* The unit normal: the cross product of J's columns, or in the plane its column turned clockwise.
 */
SS_INLINE void ss_at_normal(int d, int s, const starsolve_real *J, starsolve_real w,
                            starsolve_real *out) {
  starsolve_real n[3] = {J[1], -J[0], 0};
  (void)w;
  if (d == 2) {
    n[0] = J[2] * J[5] - J[4] * J[3];
    n[1] = J[4] * J[1] - J[0] * J[5];
    n[2] = J[0] * J[3] - J[2] * J[1];
  }
  const starsolve_real scale = 1 / ss_at_sqrt(ss_at_dot(s, n, 1, n, 1));
  out[0] = scale * n[0];
  out[1] = scale * n[1];
  if (d == 2)
    out[2] = scale * n[2];
}
