/* Computes target = target op source along the edges of a star forest. A begin packs, starts the
 * messages and moves what stays on the rank; an end unpacks. */
#include "src/comm/forest/scatter.h"

#include "src/base/memory.h"
#include "src/comm/channel.h"
#include "src/comm/forest/plan.h"

#include <inttypes.h>

enum { LONGEST_MESSAGE = 1 << 30, MOST_PINNED = 1 << 26 };

typedef struct {
  void *home; /* so that a message can leave even if its packing could not be submitted */
  bool pinned;
  ss_slab slab;
  ss_slab *stages; /* one for each local route to this side */
} buffers;

struct ss_scatter {
  ss_forest_plan *plan, *other_plan; /* that of the place it was moved from */
  starsolve_scalar scalar;
  int64_t block, unit; /* the values and the bytes of an edge */
  ss_place place;
  buffers sides[2];
  ss_channel *channel;
  ss_transfer *transfers;
  /* The operation in progress. */
  int32_t to;
  starsolve_op op;
  bool unpacks;
  ss_column target; /* a span is not partial while its slab's value can be dropped */
};

static starsolve_status cut_in_units(const ss_cut *values, int64_t block, int64_t size,
                                     const char *name, ss_cut *cut) {
  *cut = (ss_cut){.blocks = values->blocks};
  bool fits = true;
  for (int32_t b = 0; b <= values->blocks; b++) {
    cut->start[b] = values->start[b] / block;
    fits &= values->start[b] % block == 0;
  }
  if (!fits || cut->start[cut->blocks] < size)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "blocks of %" PRId64 " values in all do not hold %" PRId64
                    " whole %s of %" PRId64,
                    values->start[values->blocks], size, name, block);
  return STARSOLVE_SUCCESS;
}

static starsolve_status create_buffers(ss_scatter *scatter, int32_t side) {
  const ss_side_plan *plan = &scatter->plan->sides[side];
  ss_pool *pool = scatter->plan->graph->context->pool;
  buffers *own = &scatter->sides[side];
  SS_CHECK(SS_ALLOCATE(own->stages, plan->local.count, sizeof(ss_slab), false));
  for (int32_t r = 0; r < plan->local.count; r++)
    own->stages[r] = ss_slab_create(pool, plan->local.routes[r].edges.count * scatter->unit, NULL);
  const int64_t bytes = plan->shared * scatter->unit;
  if (bytes == 0)
    return STARSOLVE_SUCCESS;
  own->pinned = scatter->place == SS_ON_CUDA && bytes <= MOST_PINNED;
  if (own->pinned)
    SS_CHECK(ss_device_allocate_shared(bytes, &own->home));
  else
    SS_CHECK(SS_ALLOCATE(own->home, bytes, 1, true));
  own->slab = ss_slab_create(pool, bytes, own->home);
  return STARSOLVE_SUCCESS;
}

static starsolve_status prepare(ss_scatter *scatter, ss_forest_graph *graph, const ss_cut *roots,
                                const ss_cut *leaves, int32_t *messages) {
  ss_cut cuts[2];
  SS_CHECK(cut_in_units(roots, scatter->block, graph->sides[SS_ROOTS].size, "roots", &cuts[0]));
  SS_CHECK(cut_in_units(leaves, scatter->block, graph->sides[SS_LEAVES].size, "places", &cuts[1]));
  SS_CHECK(ss_plan_take(graph, cuts, scatter->place == SS_ON_CPU, &scatter->plan));
  for (int32_t side = 0; side < 2; side++) {
    const ss_side_plan *plan = &scatter->plan->sides[side];
    SS_CHECK(
        ss_memory_check_fits((double)plan->shared * (double)scatter->unit, "a forest's buffer"));
    SS_CHECK(create_buffers(scatter, side));
    for (int32_t p = 0; p < plan->peer_count; p++)
      *messages += (int32_t)((plan->peers[p].count * scatter->unit - 1) / LONGEST_MESSAGE + 1);
  }
  return SS_NEW(scatter->transfers, *messages);
}

starsolve_status ss_scatter_open_graph(ss_forest_graph *graph, starsolve_status status,
                                       starsolve_scalar scalar, int64_t block, ss_place place,
                                       const ss_cut *roots, const ss_cut *leaves,
                                       ss_scatter **scatter) {
  ss_scatter *made = *scatter = NULL;
  ss_channel *channel = NULL;
  int32_t messages = 0;
  if (!status)
    status = SS_NEW(made, 1);
  if (!status) {
    *made = (ss_scatter){
        .scalar = scalar, .block = block, .unit = block * ss_scalar_size(scalar), .place = place};
    status = prepare(made, graph, roots, leaves, &messages);
  }
  status = ss_channel_create(graph->context, status, messages, &channel);
  if (status || !made) {
    ss_scatter_close(made);
    return status;
  }
  made->channel = channel;
  *scatter = made;
  return STARSOLVE_SUCCESS;
}

void ss_scatter_close(ss_scatter *scatter) {
  if (!scatter)
    return;
  ss_channel_destroy(scatter->channel);
  for (int32_t side = 0; side < 2; side++) {
    const buffers *own = &scatter->sides[side];
    for (int32_t r = 0; own->stages && r < scatter->plan->sides[side].local.count; r++)
      ss_slab_destroy(own->stages[r]);
    ss_free(own->stages);
    ss_slab_destroy(own->slab);
    (own->pinned ? ss_device_free_shared : ss_free)(own->home);
  }
  ss_free(scatter->transfers);
  ss_plan_release(scatter->plan);
  ss_plan_release(scatter->other_plan);
  ss_free(scatter);
}

void ss_scatter_relocate(ss_scatter *scatter, ss_place place) {
  ss_forest_plan *old = scatter->plan;
  const ss_cut cuts[] = {old->sides[0].cut, old->sides[1].cut};
  if (old->sends_in_place != (place == SS_ON_CPU)) {
    if (!scatter->other_plan &&
        ss_plan_take(old->graph, cuts, !old->sends_in_place, &scatter->other_plan))
      return;
    scatter->plan = scatter->other_plan;
    scatter->other_plan = old;
  }
  scatter->place = place;
}

static int64_t block_bytes(const ss_scatter *scatter, int32_t side, int32_t block) {
  return ss_cut_rows(&scatter->plan->sides[side].cut, block) * scatter->unit;
}

typedef enum { APART, IN_ONE_SLAB, OVERLAPPING } aliasing;

static aliasing find_aliasing(const ss_scatter *scatter, const ss_column *source) {
  aliasing found = APART;
  for (int32_t s = 0; s < source->cut.blocks; s++)
    for (int32_t t = 0; t < scatter->target.cut.blocks; t++) {
      const ss_span a = source->spans[s], b = scatter->target.spans[t];
      if (a.slab != b.slab)
        continue;
      if (a.offset < b.offset + block_bytes(scatter, scatter->to, t) &&
          b.offset < a.offset + block_bytes(scatter, !scatter->to, s))
        return OVERLAPPING;
      found = IN_ONE_SLAB;
    }
  return found;
}

static int64_t bytes_written(const ss_scatter *scatter, ss_slab slab) {
  int64_t rows = 0;
  for (int32_t b = 0; b < scatter->target.cut.blocks; b++)
    if (scatter->target.spans[b].slab == slab)
      rows += scatter->plan->sides[scatter->to].written[b];
  return rows * scatter->unit;
}

static void mark_droppable(ss_scatter *scatter, bool may_drop) {
  const int64_t *written = scatter->plan->sides[scatter->to].written;
  ss_column *target = &scatter->target;
  for (int32_t b = 0; b < target->cut.blocks; b++) {
    ss_span *span = &target->spans[b];
    const int64_t bytes = ss_cut_rows(&target->cut, b) * ss_scalar_size(scatter->scalar);
    span->partial =
        !may_drop || written[b] == 0 ||
        bytes_written(scatter, span->slab) != (span->partial ? ss_slab_bytes(span->slab) : bytes);
  }
}

/* A block of the target, for a writer. Later ones must keep what it leaves in the slab. */
static ss_span claim(ss_scatter *scatter, int32_t block) {
  const ss_span span = scatter->target.spans[block];
  for (int32_t b = 0; b < scatter->target.cut.blocks; b++)
    scatter->target.spans[b].partial |= scatter->target.spans[b].slab == span.slab;
  return span;
}

static ss_move move_along(const ss_scatter *scatter, const ss_forest_route *route,
                          ss_move_role role) {
  return (ss_move){role,
                   role == SS_MOVE_PACK ? STARSOLVE_OP_REPLACE : scatter->op,
                   scatter->scalar,
                   scatter->block,
                   route->edges,
                   route->slab};
}

static starsolve_status pack(const ss_scatter *scatter, ss_queue queue, const ss_column *source) {
  const ss_routes *routes = &scatter->plan->sides[!scatter->to].pack;
  for (int32_t r = 0; r < routes->count; r++) {
    const ss_forest_route *route = &routes->routes[r];
    const ss_move move = move_along(scatter, route, SS_MOVE_PACK);
    SS_CHECK(ss_move_submit(ss_queue_for(queue, route->source), &move, source->spans[route->source],
                            (ss_span){scatter->sides[!scatter->to].slab, 0, r > 0}));
  }
  return STARSOLVE_SUCCESS;
}

/* Values pass through a staging buffer on their way to another block, so that no block leaves its
 * GPU, and where they could be overwritten before they are read. */
static starsolve_status move_locally(ss_scatter *scatter, ss_queue queue, const ss_column *source,
                                     bool overlaps) {
  const ss_routes *routes = &scatter->plan->sides[scatter->to].local;
  const ss_slab *stages = scatter->sides[scatter->to].stages;
  for (int32_t r = 0; r < routes->count; r++) {
    const ss_forest_route *route = &routes->routes[r];
    ss_move move = move_along(scatter, route, SS_MOVE_PACK);
    move.edges.to = (ss_end){0, false};
    move.edges.repeats = false;
    if (overlaps || route->source != route->target)
      SS_CHECK(ss_move_submit(ss_queue_for(queue, route->source), &move,
                              source->spans[route->source], ss_span_of(stages[r])));
  }
  for (int32_t r = 0; r < routes->count; r++) {
    const ss_forest_route *route = &routes->routes[r];
    const bool staged = overlaps || route->source != route->target;
    ss_move move = move_along(scatter, route, staged ? SS_MOVE_UNPACK : SS_MOVE_LOCAL);
    if (staged)
      move.edges.from = (ss_end){0, false};
    SS_CHECK(ss_move_submit(ss_queue_for(queue, route->target), &move,
                            staged ? ss_span_of(stages[r]) : source->spans[route->source],
                            claim(scatter, route->target)));
  }
  return STARSOLVE_SUCCESS;
}

/* A message that arrives in place holds its slab on the host. So the slab must not have the source
 * too, which other tasks may want meanwhile, nor anything to be fetched from a GPU. */
static bool can_receive_in_place(const ss_scatter *scatter, aliasing alias) {
  const ss_side_plan *plan = &scatter->plan->sides[scatter->to];
  bool can = plan->receives_in_place && scatter->op == STARSOLVE_OP_REPLACE && alias == APART;
  for (int32_t p = 0; p < plan->peer_count && can && scatter->place != SS_ON_CPU; p++)
    can = plan->local.count == 0 && !scatter->target.spans[plan->peers[p].block].partial;
  return can;
}

static int32_t list_messages(const ss_scatter *scatter, int32_t side, const ss_column *in_place,
                             ss_transfer *transfers) {
  const ss_side_plan *plan = &scatter->plan->sides[side];
  const bool sends = side != scatter->to;
  int32_t count = 0, first = 0;
  /* Starting with the next rank keeps them from all sending to the same one at once. */
  while (first < plan->peer_count && plan->peers[first].rank < scatter->plan->graph->context->rank)
    first++;
  for (int32_t p = 0; p < plan->peer_count; p++) {
    const ss_peer *peer = &plan->peers[(first + p) % plan->peer_count];
    const bool is_direct = in_place && peer->block >= 0;
    ss_span span = is_direct ? in_place->spans[peer->block] : ss_span_of(scatter->sides[side].slab);
    span.offset += scatter->unit * (is_direct ? peer->first
                                    : sends   ? peer->packed_at
                                              : peer->received_at);
    for (int64_t left = peer->count * scatter->unit; left > 0; left -= LONGEST_MESSAGE) {
      transfers[count++] = (ss_transfer){peer->rank, sends, span, SS_MIN(left, LONGEST_MESSAGE)};
      span.offset += LONGEST_MESSAGE;
    }
  }
  return count;
}

starsolve_status ss_scatter_begin(ss_scatter *scatter, ss_queue queue, ss_direction direction,
                                  starsolve_op op, const ss_column *source,
                                  const ss_column *target) {
  queue.place = scatter->place;
  scatter->to = direction == SS_TO_LEAVES ? SS_LEAVES : SS_ROOTS;
  scatter->op = op;
  scatter->target = *target;
  const aliasing alias = find_aliasing(scatter, source);
  mark_droppable(scatter, op == STARSOLVE_OP_REPLACE && alias == APART);
  const bool in_place = can_receive_in_place(scatter, alias);
  scatter->unpacks = !in_place;

  /* Local moves overlap the messages, unless they would have to wait for them. */
  starsolve_status status = pack(scatter, queue, source);
  if (!status && in_place)
    status = move_locally(scatter, queue, source, false);
  int32_t count = list_messages(scatter, !scatter->to,
                                scatter->plan->sends_in_place ? source : NULL, scatter->transfers);
  /* After a failure the target may have no value, which a partial message would need. */
  count += list_messages(scatter, scatter->to, in_place && !status ? &scatter->target : NULL,
                         scatter->transfers + count);
  if (count > 0) {
    const starsolve_status sent =
        ss_channel_submit(scatter->channel, queue.sequence, scatter->transfers, count);
    status = status ? status : sent;
  }
  if (!status && !in_place)
    status = move_locally(scatter, queue, source, alias == OVERLAPPING);
  scatter->unpacks &= !status;
  return status;
}

starsolve_status ss_scatter_end(ss_scatter *scatter, ss_queue queue) {
  const ss_routes *routes = &scatter->plan->sides[scatter->to].unpack;
  queue.place = scatter->place;
  for (int32_t r = 0; r < routes->count && scatter->unpacks; r++) {
    const ss_forest_route *route = &routes->routes[r];
    const ss_move move = move_along(scatter, route, SS_MOVE_UNPACK);
    SS_CHECK(ss_move_submit(ss_queue_for(queue, route->target), &move,
                            ss_span_of(scatter->sides[scatter->to].slab),
                            claim(scatter, route->target)));
  }
  scatter->unpacks = false;
  return STARSOLVE_SUCCESS;
}
