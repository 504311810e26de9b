/* The built-in point functions, after geometry.h. They have cells of d dimensions, fields of
 * `components`, and as their last input a coefficient of `factors` components, unless that is 0. */

SS_INLINE starsolve_real ss_at_factor(int k, int factors, const starsolve_real *parameters,
                                      const starsolve_real *const *coefficient) {
  return factors == 0 ? parameters[k] : parameters[k] * (*coefficient)[factors == 1 ? 0 : k];
}

SS_INLINE void ss_at_times(int count, starsolve_real factor, const starsolve_real *u,
                           starsolve_real *v) {
  SS_UNROLL
  for (int c = 0; c < count; c++)
    v[c] = factor * u[c];
}

SS_INLINE void ss_at_flux(int d, int components, starsolve_real factor,
                          const starsolve_real *metric, const starsolve_real *du,
                          starsolve_real *dv) {
  SS_UNROLL
  for (int k = 0; k < components * d; k++) {
    const int i = k % d, row = k - i;
    starsolve_real sum = metric[ss_at_upper(d, i, 0)] * du[row];
    if (d > 1)
      sum += metric[ss_at_upper(d, i, 1)] * du[row + 1];
    if (d > 2)
      sum += metric[ss_at_upper(d, i, 2)] * du[row + 2];
    dv[k] = factor * sum;
  }
}

/* u -> v = a u, with a factor a for each component */
SS_INLINE void ss_at_scale(int d, int components, int factors, const starsolve_real *parameters,
                           const starsolve_real *const *in, starsolve_real *const *out) {
  (void)d;
  SS_UNROLL
  for (int c = 0; c < components; c++)
    out[0][c] = ss_at_factor(c, factors, parameters, in + 1) * in[0][c];
}

/* u, measure -> v = a w det(J) u */
SS_INLINE void ss_at_mass(int d, int components, int factors, const starsolve_real *parameters,
                          const starsolve_real *const *in, starsolve_real *const *out) {
  (void)d;
  ss_at_times(components, ss_at_factor(0, factors, parameters, in + 2) * in[1][0], in[0], out[0]);
}

/* grad u, metric -> grad v = a G grad u, with the metric G = w det(J) inverse(J' J) */
SS_INLINE void ss_at_diffusion(int d, int components, int factors, const starsolve_real *parameters,
                               const starsolve_real *const *in, starsolve_real *const *out) {
  ss_at_flux(d, components, ss_at_factor(0, factors, parameters, in + 2), in[1], in[0], out[0]);
}

/* The same for one component, straight from a square Jacobian: cheaper than forming the metric. */
SS_INLINE void ss_at_curved_diffusion(int d, starsolve_real factor, const starsolve_real *J,
                                      const starsolve_real *du, starsolve_real *dv) {
  starsolve_real a[9] = {0}, flux[3] = {0};
  const starsolve_real scale = factor * SS_RECIPROCAL(ss_at_abs(ss_at_adjugate(d, J, a)));
  SS_UNROLL
  for (int i = 0; i < d; i++)
    flux[i] = scale * ss_at_dot(d, a + i, d, du, 1);
  SS_UNROLL
  for (int j = 0; j < d; j++) {
    const int row = j * d;
    dv[j] = ss_at_dot(d, a + row, 1, flux, 1);
  }
}

/* grad u, metric, u, measure -> grad v = a G grad u, v = b w det(J) u */
SS_INLINE void ss_at_helmholtz(int d, int components, int factors, const starsolve_real *parameters,
                               const starsolve_real *const *in, starsolve_real *const *out) {
  ss_at_flux(d, components, ss_at_factor(0, factors, parameters, in + 4), in[1], in[0], out[0]);
  ss_at_times(components, ss_at_factor(1, factors, parameters, in + 4) * in[3][0], in[2], out[1]);
}

/* grad u, measure, inverse Jacobian -> grad v = w det(J) stress inverse(J)', where
 * stress = lambda trace(F) I + mu (F + F') and F = (grad u) inverse(J). */
SS_INLINE void ss_at_elasticity(int d, int components, int factors,
                                const starsolve_real *parameters, const starsolve_real *const *in,
                                starsolve_real *const *out) {
  const starsolve_real lambda = ss_at_factor(0, factors, parameters, in + 3) * in[1][0];
  const starsolve_real mu = ss_at_factor(1, factors, parameters, in + 3) * in[1][0];
  starsolve_real gradient[9] = {0}, stress[9] = {0};
  (void)components;
  SS_UNROLL
  for (int k = 0; k < d * d; k++)
    gradient[k] = ss_at_dot(d, in[0] + (k - k % d), 1, in[2] + k % d, d);
  const starsolve_real trace = d == 3   ? gradient[0] + gradient[4] + gradient[8]
                               : d == 2 ? gradient[0] + gradient[3]
                                        : gradient[0];
  SS_UNROLL
  for (int k = 0; k < d * d; k++) {
    stress[k] = mu * (gradient[k] + gradient[k % d * d + k / d]);
    if (k / d == k % d)
      stress[k] += lambda * trace;
  }
  SS_UNROLL
  for (int k = 0; k < d * d; k++) {
    const int row = k % d * d;
    out[0][k] = ss_at_dot(d, stress + (k - k % d), 1, in[2] + row, 1);
  }
}

/* measure -> v = a w det(J), with a factor a for each component */
SS_INLINE void ss_at_load(int d, int components, int factors, const starsolve_real *parameters,
                          const starsolve_real *const *in, starsolve_real *const *out) {
  (void)d;
  SS_UNROLL
  for (int c = 0; c < components; c++)
    out[0][c] = ss_at_factor(c, factors, parameters, in + 1) * in[0][0];
}
