/* Point functions with which libCEED recomputes the geometry. The inputs are u or its gradient, the
 * gradient of the coordinates, and the weights. libCEED also compiles this file at run time. */
#include <ceed/types.h>

/* Gives the determinant, and dX_j/dx_i times it at [j][i]. */
CEED_QFUNCTION_HELPER CeedScalar adjugate_at(CeedInt count, CeedInt q, const CeedScalar *tangents,
                                             CeedScalar adjugate[3][3]) {
  CeedScalar t[3][3];
  for (CeedInt j = 0; j < 3; j++)
    for (CeedInt i = 0; i < 3; i++)
      t[j][i] = tangents[(3 * j + i) * count + q];
  for (CeedInt j = 0; j < 3; j++)
    for (CeedInt i = 0; i < 3; i++)
      adjugate[j][i] = t[(j + 1) % 3][(i + 1) % 3] * t[(j + 2) % 3][(i + 2) % 3] -
                       t[(j + 1) % 3][(i + 2) % 3] * t[(j + 2) % 3][(i + 1) % 3];
  return t[0][0] * adjugate[0][0] + t[0][1] * adjugate[0][1] + t[0][2] * adjugate[0][2];
}

CEED_QFUNCTION_HELPER int mass(CeedInt components, CeedInt count, const CeedScalar *__restrict__ u,
                               const CeedScalar *__restrict__ tangents,
                               const CeedScalar *__restrict__ weights, CeedScalar *__restrict__ v) {
  for (CeedInt q = 0; q < count; q++) {
    CeedScalar adjugate[3][3];
    const CeedScalar measure = weights[q] * adjugate_at(count, q, tangents, adjugate);
    for (CeedInt c = 0; c < components; c++)
      v[c * count + q] = measure * u[c * count + q];
  }
  return 0;
}

CEED_QFUNCTION_HELPER void diffusion_at(CeedInt components, CeedInt count, CeedInt q,
                                        const CeedScalar *const *in, CeedScalar *v) {
  CeedScalar a[3][3];
  const CeedScalar factor = in[2][q] / adjugate_at(count, q, in[1], a);
  const CeedInt step = components * count;
  for (CeedInt c = 0; c < components; c++) {
    const CeedScalar *u = in[0] + c * count + q;
    CeedScalar flux[3];
    for (CeedInt i = 0; i < 3; i++)
      flux[i] = factor * (a[0][i] * u[0] + a[1][i] * u[step] + a[2][i] * u[2 * step]);
    for (CeedInt j = 0; j < 3; j++)
      v[j * step + c * count + q] = a[j][0] * flux[0] + a[j][1] * flux[1] + a[j][2] * flux[2];
  }
}

CEED_QFUNCTION(mass1)
(void *context, const CeedInt count, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)context;
  return mass(1, count, in[0], in[1], in[2], out[0]);
}

CEED_QFUNCTION(mass3)
(void *context, const CeedInt count, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)context;
  return mass(3, count, in[0], in[1], in[2], out[0]);
}

CEED_QFUNCTION(diffusion1)
(void *context, const CeedInt count, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)context;
  CeedPragmaSIMD for (CeedInt q = 0; q < count; q++) diffusion_at(1, count, q, in, out[0]);
  return 0;
}

CEED_QFUNCTION(diffusion3)
(void *context, const CeedInt count, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)context;
  CeedPragmaSIMD for (CeedInt q = 0; q < count; q++) diffusion_at(3, count, q, in, out[0]);
  return 0;
}
