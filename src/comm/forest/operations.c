/* The public operations, and the checks of their arguments. */
#include "src/base/memory.h"
#include "src/comm/forest/forest.h"

#include <inttypes.h>

starsolve_status ss_op_check(starsolve_op op, starsolve_scalar scalar, int64_t block) {
  enum {
    REAL = 1 << STARSOLVE_F32 | 1 << STARSOLVE_F64,
    COMPLEX = 1 << STARSOLVE_C32 | 1 << STARSOLVE_C64,
    INTEGER = 1 << STARSOLVE_I32 | 1 << STARSOLVE_I64,
    BYTE = 1 << STARSOLVE_BYTE
  };
  static const struct {
    const char *name;
    uint32_t types;
  } ops[] = {{"REPLACE", REAL | COMPLEX | INTEGER | BYTE},
             {"SUM", REAL | COMPLEX | INTEGER},
             {"PRODUCT", REAL | COMPLEX | INTEGER},
             {"MIN", REAL | INTEGER},
             {"MAX", REAL | INTEGER},
             {"LOGICAL_AND", INTEGER},
             {"LOGICAL_OR", INTEGER},
             {"LOGICAL_XOR", INTEGER},
             {"BITWISE_AND", INTEGER | BYTE},
             {"BITWISE_OR", INTEGER | BYTE},
             {"BITWISE_XOR", INTEGER | BYTE},
             {"MINLOC", REAL | INTEGER},
             {"MAXLOC", REAL | INTEGER}};
  if ((uint32_t)op >= (uint32_t)SS_LENGTH(ops))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%d is not an operation; give a STARSOLVE_OP_ value",
                    (int)op);
  if (!(ops[op].types >> scalar & 1))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "STARSOLVE_OP_%s does not apply to %s values",
                    ops[op].name, ss_scalar_name(scalar));
  if (block < 1 || block > INT32_MAX)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the block size is %" PRId64 "; give from 1 to %d",
                    block, INT32_MAX);
  if (ss_op_takes_pairs((int32_t)op) && block % 2 != 0)
    return SS_ERROR(
        STARSOLVE_ERROR_ARGUMENT,
        "STARSOLVE_OP_%s takes pairs (value, location), so the block size must be even, "
        "not %" PRId64,
        ops[op].name, block);
  return STARSOLVE_SUCCESS;
}

static const char *const calls[] = {[SS_BROADCAST] = "starsolve_forest_broadcast",
                                    [SS_REDUCE] = "starsolve_forest_reduce",
                                    [SS_FETCH] = "starsolve_forest_fetch",
                                    [SS_GATHER] = "starsolve_forest_gather",
                                    [SS_SCATTER] = "starsolve_forest_scatter"};

static bool has_slots(ss_forest_call kind) {
  return kind == SS_GATHER || kind == SS_SCATTER;
}

static const char *roots_name(ss_forest_call kind) {
  return has_slots(kind) ? "gathered" : "roots";
}

static starsolve_status describe(const starsolve_vector *roots, const starsolve_vector *leaves,
                                 const starsolve_vector *fetched, ss_forest_operation *operation) {
  const char *missing = !roots                                    ? roots_name(operation->kind)
                        : !leaves                                 ? "leaves"
                        : !fetched && operation->kind == SS_FETCH ? "fetched"
                                                                  : NULL;
  if (missing)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s: %s is NULL", calls[operation->kind], missing);
  operation->roots = *roots;
  operation->leaves = *leaves;
  if (fetched) {
    operation->fetched = *fetched;
    SS_CHECK(ss_vector_check_free(fetched, "fetched", true));
  }
  if (ss_goes_to_leaves(operation))
    return ss_vector_check_free(leaves, "leaves", true);
  return ss_vector_check_free(roots, roots_name(operation->kind), true);
}

static starsolve_status check_vector(const starsolve_context *context,
                                     const ss_forest_operation *operation,
                                     const starsolve_vector *vector, const char *name,
                                     int64_t count, bool may_be_longer) {
  if (vector->context != context && vector->context != context->self)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s belongs to another context than the forest",
                    name);
  const int64_t rows = count * operation->block;
  return ss_vector_check_shape(vector, name, operation->roots.scalar,
                               may_be_longer ? SS_MAX(rows, vector->rows) : rows,
                               operation->roots.columns);
}

/* Columns go one by one, so one that is written must not be read as another. */
static starsolve_status check_columns(const starsolve_vector *a, const starsolve_vector *b) {
  const int64_t size = ss_scalar_size(a->scalar);
  for (int64_t j = 0, k = 0; a->slab == b->slab && j < a->columns && k < b->columns;) {
    const int64_t first = ss_vector_span(a, j).offset, end = first + a->rows * size;
    const int64_t other_first = ss_vector_span(b, k).offset,
                  other_end = other_first + b->rows * size;
    if (j != k && SS_MAX(first, other_first) < SS_MIN(end, other_end))
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "column %" PRId64 " of one vector overlaps column %" PRId64
                      " of another; views that overlap must start in the same column",
                      j, k);
    ++*(end <= other_end ? &j : &k);
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status check(const ss_forest_graph *graph, const ss_forest_operation *operation,
                              bool is_one_vector) {
  const int64_t places = graph->sides[SS_LEAVES].size;
  const int64_t roots =
      has_slots(operation->kind) ? ss_graph_edges(graph, SS_ROOTS) : graph->sides[SS_ROOTS].size;
  SS_CHECK(ss_op_check(operation->op, operation->roots.scalar, operation->block));
  SS_CHECK(check_vector(graph->context, operation, &operation->roots, roots_name(operation->kind),
                        roots, is_one_vector));
  SS_CHECK(
      check_vector(graph->context, operation, &operation->leaves, "leaves", places, is_one_vector));
  SS_CHECK(check_columns(&operation->roots, &operation->leaves));
  if (operation->kind != SS_FETCH)
    return STARSOLVE_SUCCESS;
  SS_CHECK(check_vector(graph->context, operation, &operation->fetched, "fetched", places,
                        operation->fetched.rows == operation->leaves.rows));
  if (ss_vectors_overlap(&operation->fetched, &operation->roots))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "fetched overlaps roots; give it rows of its own");
  return check_columns(&operation->fetched, &operation->leaves);
}

static starsolve_status begin(starsolve_forest *forest, ss_forest_call kind, starsolve_op op,
                              int64_t block, const starsolve_vector *roots,
                              const starsolve_vector *leaves, const starsolve_vector *fetched) {
  if (!forest)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s_begin: forest is NULL", calls[kind]);
  ss_forest_operation operation = {.kind = kind, .op = op, .block = block};
  const starsolve_status status = describe(roots, leaves, fetched, &operation);
  return ss_forest_begin(
      forest, status ? status : check(forest->graph, &operation, roots == leaves), &operation);
}

static starsolve_status end(starsolve_forest *forest, ss_forest_call kind,
                            const starsolve_vector *roots, const starsolve_vector *leaves,
                            const starsolve_vector *fetched) {
  if (!forest)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s_end: forest is NULL", calls[kind]);
  ss_forest_operation operation = {.kind = kind};
  return ss_forest_end(forest, describe(roots, leaves, fetched, &operation), &operation,
                       calls[kind]);
}

starsolve_status starsolve_forest_broadcast_begin(starsolve_forest *forest, starsolve_op op,
                                                  int64_t block, const starsolve_vector *roots,
                                                  starsolve_vector *leaves) {
  return begin(forest, SS_BROADCAST, op, block, roots, leaves, NULL);
}

starsolve_status starsolve_forest_broadcast_end(starsolve_forest *forest,
                                                const starsolve_vector *roots,
                                                starsolve_vector *leaves) {
  return end(forest, SS_BROADCAST, roots, leaves, NULL);
}

starsolve_status starsolve_forest_reduce_begin(starsolve_forest *forest, starsolve_op op,
                                               int64_t block, const starsolve_vector *leaves,
                                               starsolve_vector *roots) {
  return begin(forest, SS_REDUCE, op, block, roots, leaves, NULL);
}

starsolve_status starsolve_forest_reduce_end(starsolve_forest *forest,
                                             const starsolve_vector *leaves,
                                             starsolve_vector *roots) {
  return end(forest, SS_REDUCE, roots, leaves, NULL);
}

starsolve_status starsolve_forest_fetch_begin(starsolve_forest *forest, starsolve_op op,
                                              int64_t block, const starsolve_vector *leaves,
                                              starsolve_vector *roots, starsolve_vector *fetched) {
  return begin(forest, SS_FETCH, op, block, roots, leaves, fetched);
}

starsolve_status starsolve_forest_fetch_end(starsolve_forest *forest,
                                            const starsolve_vector *leaves, starsolve_vector *roots,
                                            starsolve_vector *fetched) {
  return end(forest, SS_FETCH, roots, leaves, fetched);
}

starsolve_status starsolve_forest_gather_begin(starsolve_forest *forest, int64_t block,
                                               const starsolve_vector *leaves,
                                               starsolve_vector *gathered) {
  return begin(forest, SS_GATHER, STARSOLVE_OP_REPLACE, block, gathered, leaves, NULL);
}

starsolve_status starsolve_forest_gather_end(starsolve_forest *forest,
                                             const starsolve_vector *leaves,
                                             starsolve_vector *gathered) {
  return end(forest, SS_GATHER, gathered, leaves, NULL);
}

starsolve_status starsolve_forest_scatter_begin(starsolve_forest *forest, int64_t block,
                                                const starsolve_vector *gathered,
                                                starsolve_vector *leaves) {
  return begin(forest, SS_SCATTER, STARSOLVE_OP_REPLACE, block, gathered, leaves, NULL);
}

starsolve_status starsolve_forest_scatter_end(starsolve_forest *forest,
                                              const starsolve_vector *gathered,
                                              starsolve_vector *leaves) {
  return end(forest, SS_SCATTER, gathered, leaves, NULL);
}
