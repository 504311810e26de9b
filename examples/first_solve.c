/* The shortest solve. It runs on a GPU if there is one and the problem repays it. */
#include <starsolve.h>
#include <stdio.h>

int main(void) {
  /* The lower triangle of [4 1 0; 1 3 1; 0 1 2], as compressed rows. */
  const int32_t row_start[] = {0, 1, 3, 5}, column[] = {0, 0, 1, 1, 2};
  const double value[] = {4, 1, 3, 1, 2}, b[] = {6, 10, 8};
  double x[3];
  starsolve_context *context = NULL;
  starsolve_matrix *a = NULL;

  const int failed = starsolve_context_create(NULL, &context) ||
                     starsolve_matrix_create_csr(context, STARSOLVE_F64, 3, 3, row_start, column,
                                                 value, STARSOLVE_LOWER, &a) ||
                     starsolve_matrix_solve(a, b, x);
  if (failed)
    fprintf(stderr, "%s\n", starsolve_error_detail());
  else
    printf("x = %g %g %g\n", x[0], x[1], x[2]);
  starsolve_matrix_destroy(a);
  starsolve_context_destroy(context);
  return failed;
}
