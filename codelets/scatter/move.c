/* pack, unpack, scatter, fetch: target(to(q)) = target(to(q)) op source(from(q)), for q in order.
 * Buffers: source (R; RW in a fetch), target (W or RW); with a listed end also the list (R). */
#include "codelets/scatter/move.h"

#include "src/task/parallel.h"

#define SS_TEMPLATE "codelets/scatter/combine.h"
#include "codelets/scatter/words.h"
#define SS_TEMPLATE "codelets/scatter/move_cpu.h"
#include "codelets/scatter/words.h"

typedef struct {
  const ss_move_arguments *task;
  void *const *buffers;
  const int32_t *list;
  int32_t parts;
} moving;

static bool has_list(ss_edges edges) {
  return edges.from.listed || edges.to.listed;
}

static double bytes_of(const ss_move_arguments *task) {
  const int64_t passes = task->op == STARSOLVE_OP_REPLACE ? 2 : 3;
  const int64_t indices = task->edges.from.listed + task->edges.to.listed;
  return (double)task->edges.count *
         (double)(passes * task->width * ss_scalar_size(task->word) + 4 * indices);
}

/* The edges of one target stay in one part. */
static int64_t start_of(const moving *work, int32_t part) {
  const ss_edges edges = work->task->edges;
  const int64_t start = ss_parallel_start(edges.count, work->parts, part);
  if (!edges.repeats || start == 0)
    return start;
  const int32_t *to = work->list + edges.to.first;
  int64_t low = start, high = start;
  for (int64_t step = 1; high < edges.count && to[high] == to[start - 1]; step *= 2) {
    low = high + 1;
    high = high + step < edges.count ? high + step : edges.count;
  }
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    if (to[middle] == to[start - 1])
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void move_part(void *argument, int32_t part) {
  static void (*const typed[])(const ss_move_arguments *, void *const *, const int32_t *, int64_t,
                               int64_t) = {[STARSOLVE_F32] = move_f32,
                                           [STARSOLVE_F64] = move_f64,
                                           [STARSOLVE_I32] = move_i32,
                                           [STARSOLVE_I64] = move_i64,
                                           [STARSOLVE_BYTE] = move_byte};
  const moving *work = argument;
  typed[work->task->word](work->task, work->buffers, work->list, start_of(work, part),
                          start_of(work, part + 1));
}

static void move_cpu(const void *arguments, void *const *buffers) {
  const ss_move_arguments *task = arguments;
  moving work = {task, buffers, has_list(task->edges) ? buffers[2] : NULL,
                 ss_parallel_parts(bytes_of(task))};
  ss_parallel_for(work.parts, move_part, &work);
}

#define CODELET(title, shade)                                                                      \
  {                                                                                                \
    .name = (title), .colour = (shade), .cpu = move_cpu, .cuda = SS_IF_CUDA(ss_move_cuda),         \
    .teamed = true                                                                                 \
  }

static ss_codelet pack = CODELET("pack", 0xe0a040), unpack = CODELET("unpack", 0xc07020);
static ss_codelet local = CODELET("scatter", 0xe0c080), fetch = CODELET("fetch", 0xa05010);
static ss_codelet *const codelets[] = {[SS_MOVE_PACK] = &pack,
                                       [SS_MOVE_UNPACK] = &unpack,
                                       [SS_MOVE_LOCAL] = &local,
                                       [SS_MOVE_FETCH] = &fetch};

starsolve_status ss_move_submit(ss_queue queue, const ss_move *move, ss_span source,
                                ss_span target) {
  ss_move_arguments arguments = {move->edges, move->scalar, (int32_t)move->op, move->block,
                                 move->role == SS_MOVE_FETCH};
  if (ss_scalar_is_complex(move->scalar)) {
    arguments.word = ss_scalar_is_single(move->scalar) ? STARSOLVE_F32 : STARSOLVE_F64;
    arguments.width *= 2;
    if (move->op == STARSOLVE_OP_PRODUCT)
      arguments.op = SS_OP_COMPLEX_PRODUCT;
  }
  const bool replaces = move->op == STARSOLVE_OP_REPLACE;
  ss_task *task = ss_task_create(codelets[move->role], &arguments, sizeof arguments, 3);
  ss_task_use_span(task, source, arguments.fetches ? STARPU_RW : STARPU_R);
  ss_task_use_span(task, target, replaces && !arguments.fetches ? STARPU_W : STARPU_RW);
  if (has_list(move->edges))
    ss_task_use(task, move->list, STARPU_R);
  const double flops = replaces ? 0 : (double)move->edges.count * (double)arguments.width;
  return ss_task_submit(task, queue, (ss_cost){flops, bytes_of(&arguments), 1});
}
