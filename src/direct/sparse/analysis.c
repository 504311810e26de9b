/* The analysis phase of a sparse factorization: the symmetric pattern, a fill-reducing ordering,
 * the elimination tree and column counts, relaxed supernodes, and the plan. For LU the pattern may
 * be that of the diagonal blocks of a block triangular form. Each rank computes all but the
 * ordering in full. */
#include "src/direct/sparse/analysis.h"

#include "src/base/clock.h"
#include "src/base/memory.h"
#include "src/direct/blocks/substitution.h"
#include "src/direct/plan/agreement.h"
#include "src/direct/plan/build.h"
#include "src/direct/plan/placement.h"
#include "src/order/order.h"

#include <string.h>

typedef struct {
  const starsolve_matrix *matrix;
  starsolve_scalar scalar;
  const ss_options *options;
  starsolve_context *group;
  ss_pivoting *pivoting;
  ss_place allowed;
  ss_block_form blocks;
  bool is_for_gpu;  /* as far as can be told before the ordering */
  bool tries_whole; /* the first pattern may ignore the blocks; afterwards, whether it has */
  ss_pattern pattern;
  ss_graph graph;       /* to be ordered: the pattern's, without kept unknowns or small blocks */
  int32_t *constrained; /* workspace of a pivoted form */
  const int32_t *order; /* the one being tried */
  ss_elimination trial, best;
  const ss_plan_parameters *imposed;
  ss_analysis *result;
} analyser;

static starsolve_status run(analyser *work, ss_job job) {
  const bool parallel = ss_jobs_pay_off(work->matrix->csr.shape.nnz);
  return ss_ranks_agree(work->group,
                        ss_jobs_run(work->matrix->context, "analyse", parallel, job, work));
}

static starsolve_status build_pattern(ss_jobs *jobs, void *argument) {
  analyser *work = argument;
  const ss_pivoting *pivoting = work->pivoting;
  if (!pivoting || (pivoting->form != SS_LU && pivoting->kept == 0))
    return ss_pattern_build(jobs, work->matrix, &work->pattern);
  if (pivoting->form == SS_LU && pivoting->kept == 0 && !work->result->is_whole)
    SS_CHECK(ss_block_form_find(work->matrix, pivoting->partner, work->allowed == SS_ON_CUDA,
                                &work->blocks));
  work->tries_whole = work->tries_whole && ss_block_form_has_giant(&work->blocks);
  if (work->tries_whole)
    ss_block_form_free(&work->blocks);
  return ss_pattern_build_union(
      jobs, work->matrix, pivoting->form == SS_LU ? pivoting->partner : NULL, work->blocks.block_of,
      pivoting->order + pivoting->n - pivoting->kept, pivoting->kept, &work->pattern);
}

static starsolve_status eliminate(ss_jobs *jobs, void *argument) {
  analyser *work = argument;
  if (work->blocks.couplings == 0)
    return ss_elimination_build(jobs, &work->pattern.graph, work->order, &work->trial);
  starsolve_status status = STARSOLVE_SUCCESS;
  int32_t *arranged = NULL;
  SS_TRY(SS_NEW(arranged, work->blocks.n));
  SS_TRY(ss_block_form_arrange(&work->blocks, work->order, arranged));
  SS_TRY(ss_elimination_build(jobs, &work->pattern.graph, arranged, &work->trial));
  ss_block_form_fill_small(&work->blocks, &work->trial);
done:
  ss_free(arranged);
  return status;
}

static double seconds_to_factor(const analyser *work, const ss_elimination *elimination) {
  const starsolve_scalar scalar = work->scalar;
  const ss_place place = ss_placement_prefer(elimination, scalar, work->options, work->allowed);
  return ss_placement_seconds(elimination, scalar, place) / work->group->ranks;
}

/* Keeps the order if it is the first or the best. */
static starsolve_status try_order(analyser *work, const int32_t *order, const char *name) {
  ss_pivoting *pivoting = work->pivoting;
  const bool is_free = pivoting && !pivoting->is_settled;
  if (is_free)
    SS_CHECK(
        ss_ranks_agree(work->group, ss_pivoting_constrain(pivoting, order, work->constrained)));
  work->order = is_free ? work->constrained : order;
  const starsolve_status status = run(work, eliminate);
  if (!status && (!work->best.vertex ||
                  ss_agree_on_answer(work->group, seconds_to_factor(work, &work->trial) <
                                                      seconds_to_factor(work, &work->best)))) {
    const ss_elimination worse = work->best;
    work->best = work->trial;
    work->trial = worse;
    work->result->ordering = name;
    if (is_free) {
      memmove(pivoting->found, order, (size_t)pivoting->n * sizeof *order);
      pivoting->ordering = name;
    }
  }
  ss_elimination_free(&work->trial);
  return status;
}

static starsolve_status try_method(analyser *work, int32_t method) {
  const ss_graph *graph = &work->graph;
  const double start = ss_clock_seconds();
  int32_t *order = NULL;
  ss_context_report(work->group, "analyse", -1);
  starsolve_status status = SS_NEW(order, graph->vertices);
  status = ss_order_together(work->group, status, graph, method, order);
  work->result->order_seconds += ss_clock_seconds() - start;
  if (!status)
    status = try_order(work, order, ss_order_name(method));
  ss_free(order);
  return status;
}

/* The quicker of minimum degree and dissection goes first. The other gets a turn only if the
 * factorization would take long enough to repay it; minimum degree seldom does, on a large graph.
 * On a GPU the height of the tree counts, in each of many solves, and dissection keeps it low. */
static starsolve_status choose_order(analyser *work) {
  const ss_graph *graph = &work->graph;
  const double amd = ss_order_seconds(graph, SS_ORDERING_AMD);
  const double dissection = ss_order_seconds(graph, SS_ORDERING_DISSECTION);
  const double small = work->is_for_gpu ? 0 : 0.01, uses = work->is_for_gpu ? 20 : 1;
  if (amd < small || ss_order_prefers_minimum_degree(graph)) {
    SS_CHECK(try_method(work, SS_ORDERING_AMD));
    return ss_agree_on_answer(work->group, uses * seconds_to_factor(work, &work->best) > dissection)
               ? try_method(work, SS_ORDERING_DISSECTION)
               : STARSOLVE_SUCCESS;
  }
  SS_CHECK(try_method(work, SS_ORDERING_DISSECTION));
  return ss_agree_on_answer(work->group, seconds_to_factor(work, &work->best) > 20 * amd)
             ? try_method(work, SS_ORDERING_AMD)
             : STARSOLVE_SUCCESS;
}

static starsolve_status find_order(analyser *work, const int32_t *given) {
  const ss_pivoting *pivoting = work->pivoting;
  const int32_t method = work->options->ordering, kept = pivoting ? pivoting->kept : 0;
  if (pivoting && pivoting->ordering)
    return try_order(work, pivoting->is_settled ? pivoting->order : pivoting->found,
                     pivoting->ordering);
  if (given)
    return try_order(work, given, "user");
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_graph rest = {0};
  const int32_t *unordered = kept > 0 ? pivoting->order + pivoting->n - kept : work->blocks.order;
  const int32_t count = kept > 0 ? kept : work->blocks.small;
  if (count > 0)
    SS_TRY(ss_ranks_agree(work->group,
                          ss_graph_without(&work->pattern.graph, unordered, count, &rest)));
  work->graph = count > 0 ? rest : work->pattern.graph;
  SS_TRY(method == SS_ORDERING_AUTO ? choose_order(work) : try_method(work, method));
done:
  ss_free(rest.start);
  ss_free(rest.adjacent);
  return status;
}

/* Beside a giant block, the block form's further launches cost a GPU more than a small factor's
 * fill. So it tries the whole matrix first. Later analyses keep to the result. */
static starsolve_status find_pattern_and_order(analyser *work, const int32_t *given) {
  const double small_factor = 8e6; /* entries of L, which a GPU passes over in a stage's time */
  ss_pivoting *pivoting = work->pivoting;
  work->tries_whole = work->is_for_gpu && work->group->ranks == 1 && pivoting &&
                      pivoting->form == SS_LU && !pivoting->ordering && !given &&
                      work->matrix->csr.shape.nnz < small_factor / 2;
  SS_CHECK(run(work, build_pattern));
  SS_CHECK(find_order(work, given));
  if (!pivoting || !work->tries_whole)
    return STARSOLVE_SUCCESS;
  work->tries_whole = false;
  work->result->is_whole = work->best.nnz <= small_factor;
  if (work->result->is_whole)
    return STARSOLVE_SUCCESS;
  pivoting->ordering = NULL;
  ss_pattern_free(&work->pattern);
  ss_elimination_free(&work->best);
  SS_CHECK(run(work, build_pattern));
  return find_order(work, NULL);
}

/* All ranks take the first one's pivots, since their hosts may break a tie differently. LU's
 * pattern changes with them. */
static starsolve_status settle_order(analyser *work) {
  ss_pivoting *pivoting = work->pivoting;
  const int64_t n = pivoting->n;
  SS_CHECK(ss_ranks_agree(work->group,
                          work->group->rank > 0
                              ? STARSOLVE_SUCCESS
                              : ss_pivoting_find_stable_order(pivoting, &work->pattern, &work->best,
                                                              pivoting->threshold)));
  ss_ranks_broadcast(work->group, 0, pivoting->order, n * (int64_t)sizeof *pivoting->order);
  ss_ranks_broadcast(work->group, 0, pivoting->partner, n * (int64_t)sizeof *pivoting->partner);
  ss_ranks_broadcast(work->group, 0, pivoting->weak, n * (int64_t)sizeof *pivoting->weak);
  if (pivoting->form == SS_LU)
    ss_pivoting_find_parity(pivoting);
  pivoting->is_settled = true;
  pivoting->threshold = 0;
  ss_pattern_free(&work->pattern);
  ss_elimination_free(&work->best);
  SS_CHECK(run(work, build_pattern));
  return find_order(work, NULL);
}

/* What the solves of a pivoted form need. */
static starsolve_status copy_scaling(const ss_pivoting *pivoting, ss_factor_plan *plan) {
  SS_CHECK(SS_NEW(plan->scales, 4 * (int64_t)plan->n));
  memcpy(plan->scales, pivoting->scales, 2 * (size_t)plan->n * sizeof *plan->scales);
  if (plan->form != SS_LU)
    return STARSOLVE_SUCCESS;
  SS_CHECK(SS_NEW(plan->row_order, plan->pivots));
  for (int32_t k = 0; k < plan->pivots; k++)
    plan->row_order[k] =
        plan->order[k] < plan->n ? pivoting->partner[plan->order[k]] : plan->order[k];
  return STARSOLVE_SUCCESS;
}

/* Both kinds of worker solve with a chain of blocks one by one, and a core is quicker at that. */
static ss_place allowed_for_blocks(const analyser *work) {
  const double gpu_level = 1e-6, gpu_stage = 3e-4, cpu_stage = 5e-5, cpu_entry = 1e-8;
  const ss_block_form *blocks = &work->blocks;
  if (blocks->couplings == 0 || work->allowed != SS_ON_ANY)
    return work->allowed;
  const double gpu = ss_placement_seconds(&work->best, work->scalar, SS_ON_CUDA) +
                     gpu_level * blocks->levels + gpu_stage * blocks->stages;
  const double cpu = ss_placement_seconds(&work->best, work->scalar, SS_ON_CPU) +
                     cpu_entry * (blocks->couplings + (double)blocks->small) +
                     cpu_stage * blocks->stages;
  return cpu < gpu ? SS_ON_CPU : work->allowed;
}

static starsolve_status make_plan(ss_jobs *jobs, void *argument) {
  analyser *work = argument;
  ss_analysis *result = work->result;
  ss_factor_plan *plan = &result->plan;
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_supernodes supernodes = {0};
  ss_augmented augmented = {0};
  const ss_pivoting *pivoting = work->pivoting;
  const ss_csr_shape shape = work->matrix->csr.shape;
  *plan = (ss_factor_plan){.scalar = work->scalar,
                           .form = pivoting ? pivoting->form : SS_CHOLESKY,
                           .group = work->group,
                           .n = work->best.n,
                           .schur_size = pivoting ? pivoting->kept : 0};
  SS_TRY(pivoting ? ss_pivoting_group(pivoting, &work->pattern.graph, &work->best, &supernodes)
                  : ss_supernodes_build(&work->best, NULL, &supernodes));
  for (int32_t j = work->blocks.small; j < work->blocks.n; j++)
    supernodes.nodes[supernodes.of_column[j]].stage =
        work->blocks.phase_of[work->best.vertex[j]] / 2 + 1;
  const ss_place allowed = allowed_for_blocks(work);
  const bool has_spare = pivoting && pivoting->spare;
  if (has_spare)
    SS_TRY(ss_augment(pivoting->spare, &work->pattern, &work->best, &supernodes, &augmented));
  plan->pivots = has_spare ? augmented.tree.n : plan->n;
  const ss_plan_input input = {has_spare ? &augmented.tree : &work->best,
                               has_spare ? &augmented.supernodes : &supernodes,
                               work->options,
                               allowed,
                               shape,
                               ss_budget_measure(work->matrix, allowed),
                               work->imposed};
  SS_TRY(ss_plan_build(jobs, &input, has_spare ? &augmented.pattern : &work->pattern, plan));
  ss_plan_find_spare_rows(plan);
  if (pivoting)
    SS_TRY(copy_scaling(pivoting, plan));
  if (work->blocks.couplings > 0)
    SS_TRY(ss_substitution_plan(&work->blocks, work->matrix, plan));
  result->memory_bytes = ss_plan_bytes(plan, shape);
done:
  ss_augmented_free(&augmented);
  ss_supernodes_free(&supernodes);
  return status;
}

/* If the ranks' plans differ, all plan again with the parameters of one. */
static starsolve_status make_common_plan(analyser *work) {
  ss_factor_plan *plan = &work->result->plan;
  ss_plan_parameters imposed;
  SS_CHECK(run(work, make_plan));
  if (ss_plans_agree(plan, &imposed))
    return STARSOLVE_SUCCESS;
  ss_plan_free(plan);
  work->imposed = &imposed;
  const starsolve_status status = run(work, make_plan);
  work->imposed = NULL;
  if (status || ss_plans_agree(plan, &imposed))
    return status;
  return SS_ERROR(
      STARSOLVE_ERROR_UNSUPPORTED,
      "the ranks cannot agree on a plan; give them the same options and the same build");
}

starsolve_status ss_analyse(const starsolve_solver *solver, starsolve_scalar scalar,
                            ss_pivoting *pivoting, ss_analysis *analysis) {
  const int32_t sides = pivoting ? ss_form_sides(pivoting->form) : 1;
  analyser work = {.matrix = solver->matrix,
                   .scalar = scalar,
                   .options = &solver->options,
                   .group = solver->group,
                   .pivoting = pivoting,
                   .result = analysis};
  *analysis = (ss_analysis){.is_whole = analysis->is_whole};
  starsolve_status status = ss_context_allowed_place(work.options, &work.allowed);
  SS_TRY(ss_agree_on_place(work.group, status, &work.allowed));
  if (work.pivoting)
    SS_TRY(ss_ranks_agree(work.group, SS_NEW(work.constrained, work.pivoting->n)));
  const int64_t bytes = (int64_t)ss_csr_bytes(work.matrix->csr.shape);
  work.is_for_gpu =
      ss_agree_on_answer(work.group, ss_context_place(work.options, bytes) == SS_ON_CUDA);
  SS_TRY(find_pattern_and_order(&work, solver->given_order));
  if (pivoting && pivoting->threshold > 0)
    SS_TRY(settle_order(&work));
  analysis->factor_nnz = sides * work.best.nnz - (sides - 1) * work.best.n + work.blocks.couplings;
  analysis->factor_flops = sides * work.best.flops * ss_scalar_flops(work.scalar);
  SS_TRY(make_common_plan(&work));
done:
  if (status)
    ss_plan_free(&analysis->plan);
  ss_free(work.constrained);
  ss_block_form_free(&work.blocks);
  ss_pattern_free(&work.pattern);
  ss_elimination_free(&work.best);
  ss_context_report(work.group, "analyse", 1);
  return status;
}
