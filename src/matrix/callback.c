/* Matrix-free matrices whose product is the caller's code, like PETSc's shell matrices: a
 * callback that runs on the calling thread, or a StarPU codelet that runs as a task. */
#include "src/matrix/callback.h"

#include "codelets/common/user.h"
#include "src/base/memory.h"
#include "src/vector/vector.h"

#include <inttypes.h>
#include <starsolve/callback.h>
#include <stdio.h>

typedef struct {
  starsolve_apply_callback apply; /* NULL for a codelet */
  ss_user_product product;        /* its argument serves both */
  ss_place workers;
  ss_slab token;
  bool varies;
} user_code;

typedef struct {
  ss_map base;
  const starsolve_matrix *matrix;
} user_map;

typedef struct {
  const starsolve_matrix *matrix;
  ss_span x, y;
} call;

static starsolve_status call_back(const void *arguments, ss_sequence *sequence) {
  const call *work = arguments;
  const starsolve_matrix *matrix = work->matrix;
  const user_code *code = matrix->state;
  starsolve_vector x = ss_vector_over(matrix->context, matrix->scalar, matrix->columns, work->x);
  starsolve_vector y = ss_vector_over(matrix->context, matrix->scalar, matrix->rows, work->y);
  (void)sequence;
  ss_error_set_detail("it gave no cause");
  starsolve_status status = code->apply(&x, &y, code->product.argument);
  if (status) {
    char cause[SS_DETAIL_SIZE];
    snprintf(cause, sizeof cause, "%s", starsolve_error_detail());
    ss_vector_force_release(&x);
    ss_vector_force_release(&y);
    return SS_ERROR(status, "the matrix's callback failed: %s", cause);
  }
  status = ss_vector_force_release(&x);
  return ss_vector_force_release(&y) ? STARSOLVE_ERROR_STATE : status;
}

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                              const ss_span *dots) {
  const starsolve_matrix *matrix = ((const user_map *)map)->matrix;
  const user_code *code = matrix->state;
  (void)dots;
  if (code->apply)
    return ss_program_call(queue.sequence, call_back, &(call){matrix, x->spans[0], y->spans[0]},
                           sizeof(call), NULL, 0);
  queue.place = queue.place & code->workers ? queue.place & code->workers : code->workers;
  return ss_user_submit(ss_queue_for(queue, 0), &code->product, x->spans[0], y->spans[0],
                        code->token);
}

static starsolve_status open_map(const starsolve_matrix *matrix, ss_map_use use, ss_map **map) {
  const bool is_real = !ss_scalar_is_complex(matrix->scalar);
  const bool is_itself = use.transposition == SS_PLAIN ||
                         (matrix->hermitian && (is_real || use.transposition == SS_ADJOINT));
  user_map *made = NULL;
  const starsolve_status status = ss_ranks_agree(
      matrix->context, is_itself ? SS_NEW(made, 1)
                                 : SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                                            "%s has no transposed product", matrix->kind->name));
  if (status) {
    ss_free(made);
    return status;
  }
  *made = (user_map){{.apply = apply,
                      .rows = ss_cut_evenly(matrix->rows.own, 1),
                      .columns = ss_cut_evenly(matrix->columns.own, 1),
                      .varies = ((const user_code *)matrix->state)->varies},
                     matrix};
  *map = &made->base;
  return STARSOLVE_SUCCESS;
}

static void destroy(starsolve_matrix *matrix) {
  user_code *code = matrix->state;
  if (code)
    ss_slab_destroy(code->token);
  ss_free(code);
}

static const ss_matrix_kind callback_kind = {
    .name = "a matrix given by a callback", .destroy = destroy, .open = open_map};
static const ss_matrix_kind codelet_kind = {
    .name = "a matrix given by a codelet", .destroy = destroy, .open = open_map};

bool ss_matrix_calls_back(const starsolve_matrix *matrix) {
  return matrix && matrix->kind == &callback_kind;
}

ss_place ss_matrix_workers(const starsolve_matrix *matrix) {
  return matrix->kind == &codelet_kind ? ((const user_code *)matrix->state)->workers : SS_ON_ANY;
}

static starsolve_status check(const user_code *code, uint32_t properties) {
  const int64_t rows = code->product.rows, columns = code->product.columns;
  SS_CHECK(ss_scalar_check(code->product.scalar));
  if (rows < 0 || columns < 0 || (!code->apply && SS_MAX(rows, columns) > UINT32_MAX))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "this matrix cannot be %" PRId64 " x %" PRId64, rows,
                    columns);
  if (properties & ~(uint32_t)(STARSOLVE_HERMITIAN | STARSOLVE_VARYING))
    return SS_ERROR(
        STARSOLVE_ERROR_ARGUMENT,
        "the properties 0x%x are not all known; give STARSOLVE_HERMITIAN and STARSOLVE_VARYING",
        properties);
  if ((properties & STARSOLVE_HERMITIAN) && rows != columns)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "a Hermitian matrix must be square, not %" PRId64 " x %" PRId64, rows, columns);
  return STARSOLVE_SUCCESS;
}

static starsolve_status create(starsolve_context *context, starsolve_status status, user_code code,
                               uint32_t properties, starsolve_matrix **matrix) {
  const int64_t shared[] = {code.product.scalar, properties};
  ss_layout rows, columns;
  SS_CHECK(ss_ranks_agree_on(context, status ? status : check(&code, properties),
                             "the type and the properties", shared, SS_LENGTH(shared)));
  SS_CHECK(ss_layout_create(context, STARSOLVE_SUCCESS, code.product.rows, &rows));
  SS_CHECK(ss_layout_create(context, STARSOLVE_SUCCESS, code.product.columns, &columns));
  user_code *kept = NULL;
  status = ss_matrix_create(context, code.apply ? &callback_kind : &codelet_kind,
                            code.product.scalar, rows, columns, matrix);
  if (!status)
    status = SS_NEW(kept, 1);
  if (!status) {
    code.varies = properties & STARSOLVE_VARYING;
    code.token = code.apply ? NULL : ss_slab_create_token();
    *kept = code;
    (*matrix)->state = kept;
    (*matrix)->hermitian = properties & STARSOLVE_HERMITIAN;
  }
  return ss_matrix_destroy_on_failure(ss_ranks_agree(context, status), matrix);
}

starsolve_status starsolve_matrix_create_callback(starsolve_context *context,
                                                  starsolve_scalar scalar, int64_t rows,
                                                  int64_t columns, starsolve_apply_callback apply,
                                                  void *user, uint32_t properties,
                                                  starsolve_matrix **matrix) {
  SS_REQUIRE_RESULT(matrix);
  SS_REQUIRE(context);
  const user_code code = {.apply = apply, .product = {scalar, rows, columns, NULL, NULL, user}};
  return create(context,
                apply ? STARSOLVE_SUCCESS
                      : SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s: apply is NULL", __func__),
                code, properties, matrix);
}

starsolve_status
starsolve_matrix_create_codelet(starsolve_context *context, starsolve_scalar scalar, int64_t rows,
                                int64_t columns, const struct starpu_codelet *codelet,
                                void *argument, uint32_t properties, starsolve_matrix **matrix) {
  SS_REQUIRE_RESULT(matrix);
  SS_REQUIRE(context);
  const ss_machine *machine = ss_runtime_machine();
  user_code code = {.product = {scalar, rows, columns, codelet ? codelet->cpu_funcs[0] : NULL,
                                codelet ? codelet->cuda_funcs[0] : NULL, argument}};
  code.workers = (ss_place)((code.product.cpu && machine->cpu_workers > 0 ? SS_ON_CPU : 0) |
                            (code.product.cuda && machine->cuda_workers > 0 ? SS_ON_CUDA : 0));
  starsolve_status status = STARSOLVE_SUCCESS;
  if (!code.product.cpu && !code.product.cuda)
    status = SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "%s: the codelet is NULL, or has no function in cpu_funcs or cuda_funcs",
                      __func__);
  else if (!code.workers)
    status = SS_ERROR(STARSOLVE_ERROR_DEVICE, "StarPU has no worker that can run the codelet");
  return create(context, status, code, properties, matrix);
}
