#include "src/direct/analysis.h"

#include "src/direct/placement.h"
#include "src/order/order.h"
#include "src/runtime/clock.h"
#include "src/runtime/memory.h"

typedef struct {
  const starsolve_matrix *matrix;
  starsolve_scalar scalar;
  const ss_options *options;
  ss_place allowed;
  ss_pattern pattern;
  const int32_t *order; /* the one being tried */
  ss_elimination trial, best;
  ss_analysis *result;
} analyser;

static starsolve_status run(analyser *work, ss_job job) {
  return ss_jobs_run(work->matrix->context, "analyse", ss_jobs_pay_off(work->matrix->csr.shape.nnz),
                     job, work);
}

static starsolve_status build_pattern(ss_jobs *jobs, void *argument) {
  analyser *work = argument;
  return ss_pattern_build(jobs, work->matrix, &work->pattern);
}

static starsolve_status eliminate(ss_jobs *jobs, void *argument) {
  analyser *work = argument;
  return ss_elimination_build(jobs, &work->pattern.graph, work->order, &work->trial);
}

static double seconds_to_factor(const analyser *work, const ss_elimination *elimination) {
  const starsolve_scalar scalar = work->scalar;
  return ss_placement_seconds(
      elimination, scalar, ss_placement_prefer(elimination, scalar, work->options, work->allowed));
}

/* Keeps the order if it is the first or the best. */
static starsolve_status try_order(analyser *work, const int32_t *order, const char *name) {
  work->order = order;
  const starsolve_status status = run(work, eliminate);
  if (!status && (!work->best.vertex ||
                  seconds_to_factor(work, &work->trial) < seconds_to_factor(work, &work->best))) {
    const ss_elimination worse = work->best;
    work->best = work->trial;
    work->trial = worse;
    work->result->ordering = name;
  }
  ss_elimination_free(&work->trial);
  return status;
}

static starsolve_status try_method(analyser *work, int32_t method) {
  const ss_graph *graph = &work->pattern.graph;
  const double start = ss_clock_seconds();
  int32_t *order = NULL;
  SS_CHECK(SS_NEW(order, graph->vertices));
  ss_context_report(work->matrix->context, "analyse", -1);
  starsolve_status status = ss_order(work->matrix->context, graph, method, order);
  work->result->order_seconds += ss_clock_seconds() - start;
  if (!status)
    status = try_order(work, order, ss_order_name(method));
  ss_free(order);
  return status;
}

/* The quicker of minimum degree and dissection goes first. The other gets a turn only if the
 * factorization would take long enough to repay it; minimum degree seldom does, on a large graph.
 */
static starsolve_status choose_order(analyser *work) {
  const ss_graph *graph = &work->pattern.graph;
  const double amd = ss_order_seconds(graph, SS_ORDERING_AMD);
  const double dissection = ss_order_seconds(graph, SS_ORDERING_DISSECTION);
  const double small = 0.01;
  if (amd < small || ss_order_suits_minimum_degree(graph)) {
    SS_CHECK(try_method(work, SS_ORDERING_AMD));
    return seconds_to_factor(work, &work->best) > dissection
               ? try_method(work, SS_ORDERING_DISSECTION)
               : STARSOLVE_SUCCESS;
  }
  SS_CHECK(try_method(work, SS_ORDERING_DISSECTION));
  return seconds_to_factor(work, &work->best) > 20 * amd ? try_method(work, SS_ORDERING_AMD)
                                                         : STARSOLVE_SUCCESS;
}

/* Plans as far as the sizes. */
static starsolve_status shape(analyser *work, ss_place place, const ss_supernodes *supernodes,
                              int32_t *front_of) {
  ss_plan *plan = &work->result->plan;
  ss_plan_free(plan);
  *plan = (ss_plan){
      .scalar = work->scalar, .group = work->matrix->context, .place = place, .n = work->best.n};
  const ss_grain grain = ss_placement_grain(&work->best, work->options, plan);
  SS_CHECK(ss_plan_partition(plan, supernodes, &grain, front_of));
  SS_CHECK(ss_plan_lay_out(plan));
  work->result->memory_bytes = ss_placement_bytes(plan, work->matrix->csr.shape);
  return STARSOLVE_SUCCESS;
}

static starsolve_status make_plan(ss_jobs *jobs, void *argument) {
  analyser *work = argument;
  ss_analysis *result = work->result;
  ss_plan *plan = &result->plan;
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_supernodes supernodes = {0};
  int32_t *front_of = NULL;
  const ss_place preferred =
      ss_placement_prefer(&work->best, work->scalar, work->options, work->allowed);
  SS_TRY(ss_supernodes_build(&work->best, &supernodes));
  SS_TRY(SS_NEW(front_of, supernodes.count));
  SS_TRY(shape(work, preferred, &supernodes, front_of));
  if (preferred != SS_ON_CPU && (work->allowed & SS_ON_CPU) &&
      ss_placement_check_fits(preferred, result->memory_bytes))
    SS_TRY(shape(work, SS_ON_CPU, &supernodes, front_of));
  int32_t *front_of_column = supernodes.of_column;
  for (int32_t j = 0; j < plan->n; j++)
    front_of_column[j] = front_of[front_of_column[j]];
  /* The maps of a factor that cannot fit may not fit either. */
  SS_TRY(ss_memory_check_fits(4 * (double)plan->map_count, "the analysis"));
  SS_TRY(ss_plan_group_sweeps(plan));
  SS_TRY(ss_plan_map(plan, jobs, &work->pattern, &work->best, front_of_column));
  SS_TRY(ss_plan_link(plan));
  SS_TRY(ss_plan_list_launches(plan));
  SS_TRY(ss_plan_list_sweeps(plan));
done:
  ss_free(front_of);
  ss_supernodes_free(&supernodes);
  return status;
}

starsolve_status ss_analyse(const starsolve_matrix *matrix, starsolve_scalar scalar,
                            const ss_options *options, const int32_t *given_order,
                            ss_analysis *analysis) {
  starsolve_status status = STARSOLVE_SUCCESS;
  analyser work = {.matrix = matrix, .scalar = scalar, .options = options, .result = analysis};
  *analysis = (ss_analysis){0};
  SS_TRY(ss_context_allowed_place(options, &work.allowed));
  SS_TRY(run(&work, build_pattern));
  if (given_order)
    SS_TRY(try_order(&work, given_order, "user"));
  else
    SS_TRY(options->ordering == SS_ORDERING_AUTO ? choose_order(&work)
                                                 : try_method(&work, options->ordering));
  analysis->factor_nnz = work.best.nnz;
  analysis->factor_flops = work.best.flops * ss_scalar_flops(scalar);
  SS_TRY(run(&work, make_plan));
done:
  if (status)
    ss_plan_free(&analysis->plan);
  ss_pattern_free(&work.pattern);
  ss_elimination_free(&work.best);
  ss_context_report(matrix->context, "analyse", 1);
  return status;
}

void ss_plan_free(ss_plan *plan) {
  void *const arrays[] = {plan->fronts,  plan->kin,         plan->pieces, plan->children,
                          plan->sweeps,  plan->first_pivot, plan->parts,  plan->inputs,
                          plan->sources, plan->links,       plan->order,  plan->maps,
                          plan->entries, plan->launches,    plan->items,  plan->row_order,
                          plan->scales};
  for (int32_t i = 0; i < SS_LENGTH(arrays); i++)
    ss_free(arrays[i]);
  *plan = (ss_plan){0};
}
