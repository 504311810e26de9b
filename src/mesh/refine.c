/* Uniform (red) refinement. A tetrahedron's inner octahedron is cut along its shortest diagonal.
 * A child's corners are nodes of degree 2 of its parent, and its map is the parent's own, so the
 * domain stays the same. Children follow each other, on their parent's rank. */
#include "src/mesh/build.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_CHILDREN = 8, MOST_DIAGONALS = 3 };

typedef struct {
  int32_t corners[SS_MOST_CORNERS];  /* as the parent's nodes of degree 2 */
  uint8_t supports[SS_MOST_CORNERS]; /* the parent's parts that they are the middles of */
  double weights[SS_MOST_GEOMETRY_NODES][SS_MOST_GEOMETRY_NODES]; /* [own node][parent's node] */
  uint32_t sources[SS_MOST_GEOMETRY_NODES]; /* for each own node, the weights that are not 0 */
} child;

/* The octahedron inside a tetrahedron can be cut along any of its three diagonals. */
typedef struct {
  child children[MOST_DIAGONALS][MOST_CHILDREN];
} pattern;

/* The node midway between two corners of a simplex, which may be the same. */
static int32_t between(starsolve_cell shape, int32_t a, int32_t b) {
  int32_t steps[4] = {0};
  steps[a]++;
  steps[b]++;
  return ss_shape_node(shape, 2, steps + 1);
}

static void list_corners(starsolve_cell shape, int32_t diagonal, int32_t number, int32_t *corners) {
  const int32_t count = ss_shape_corners(shape);
  if (shape == STARSOLVE_CELL_TETRAHEDRON && number >= count) {
    const int32_t b = diagonal + 1, c = b % 3 + 1, d = c % 3 + 1;
    const int32_t ring[] = {between(shape, 0, c), between(shape, 0, d), between(shape, b, d),
                            between(shape, b, c)};
    corners[0] = between(shape, 0, b);
    corners[1] = between(shape, c, d);
    corners[2] = ring[number % 4];
    corners[3] = ring[(number + 1) % 4];
    return;
  }
  for (int32_t k = 0; k < count; k++)
    if (ss_shape_is_simplex(shape))
      corners[k] =
          number < count ? between(shape, number, k) : between(shape, (k + 1) % 3, (k + 2) % 3);
    else
      corners[k] =
          ss_shape_node(shape, 2,
                        (int32_t[]){(number & 1) + (k & 1), (number >> 1 & 1) + (k >> 1 & 1),
                                    (number >> 2) + (k >> 2)});
}

static void describe_child(starsolve_cell shape, int32_t degree, child *c) {
  int32_t steps[SS_MOST_CORNERS][3] = {{0}};
  for (int32_t k = 0; k < ss_shape_corners(shape); k++) {
    ss_shape_steps(shape, 2, c->corners[k], steps[k]);
    c->supports[k] = ss_shape_support(shape, 2, c->corners[k]);
  }
  for (int32_t node = 0; node < ss_shape_nodes(shape, degree); node++) {
    const uint8_t part = ss_shape_support(shape, degree, node);
    double point[3] = {0};
    for (int32_t k = 0; k < ss_shape_corners(shape); k++)
      for (int32_t axis = 0; axis < 3 && part >> k & 1; axis++)
        point[axis] += steps[k][axis] / (2.0 * __builtin_popcount(part));
    ss_shape_evaluate(shape, degree, point, c->weights[node], NULL);
    for (int32_t k = 0; k < ss_shape_nodes(shape, degree); k++)
      c->sources[node] |= (uint32_t)(c->weights[node][k] != 0) << k;
  }
}

static void make_pattern(starsolve_cell shape, int32_t degree, pattern *p) {
  for (int32_t diagonal = 0; diagonal < (shape == STARSOLVE_CELL_TETRAHEDRON ? MOST_DIAGONALS : 1);
       diagonal++)
    for (int32_t number = 0; number < 1 << ss_shape_dimension(shape); number++) {
      list_corners(shape, diagonal, number, p->children[diagonal][number].corners);
      describe_child(shape, degree, &p->children[diagonal][number]);
    }
}

/* The shortest diagonal keeps the children's shapes from getting worse. */
static const child *children_of(const starsolve_mesh *mesh, const pattern *p,
                                ss_group_member cell) {
  const ss_cells *cells = &mesh->cells[cell.list];
  const double *x = ss_member_coordinates(mesh, cell);
  int32_t best = 0;
  double shortest = INFINITY;
  for (int32_t diagonal = 0;
       diagonal < MOST_DIAGONALS && cells->shape == STARSOLVE_CELL_TETRAHEDRON; diagonal++) {
    const child *inner = &p->children[diagonal][4];
    const double *from = inner->weights[0], *to = inner->weights[mesh->degree];
    double square = 0;
    for (int32_t axis = 0; axis < 3; axis++) {
      double length = 0;
      for (int32_t node = 0; node < cells->nodes; node++)
        length += (to[node] - from[node]) * x[3 * node + axis];
      square += length * length;
    }
    best = square < shortest ? diagonal : best;
    shortest = SS_MIN(shortest, square);
  }
  return p->children[best];
}

static void split_cells(const starsolve_mesh *mesh, int32_t list, const pattern *p,
                        const int64_t *numbers, const ss_cells *fine) {
  const int32_t d = mesh->dimension, lattice = ss_shape_nodes(fine->shape, 2);
  int64_t *vertices = fine->vertices, *tags = fine->tags;
  double *y = fine->coordinates;
  for (int32_t cell = 0; cell < mesh->cells[list].count; cell++, numbers += lattice) {
    const ss_group_member parent = {cell, (uint8_t)list, 0};
    const double *x = ss_member_coordinates(mesh, parent);
    const child *c = children_of(mesh, p, parent);
    for (int32_t number = 0; number < 1 << d; number++, c++) {
      *tags++ = mesh->cells[list].tags[cell];
      for (int32_t corner = 0; corner < fine->corners; corner++)
        *vertices++ = numbers[c->corners[corner]];
      for (int32_t node = 0; node < fine->nodes; node++, y += d) {
        for (int32_t axis = 0; axis < d; axis++) {
          double sum = 0;
          for (uint32_t left = c->sources[node]; left; left &= left - 1)
            sum += c->weights[node][__builtin_ctz(left)] * x[__builtin_ctz(left) * d + axis];
          y[axis] = sum;
        }
      }
    }
  }
}

/* A child has a piece of a part if as many of its corners lie on it as the part has. */
static starsolve_status split_group(const starsolve_mesh *mesh, const pattern *patterns,
                                    const ss_group *group, ss_group *fine) {
  fine->orphans = group->orphans;
  fine->orphan_tag = group->orphan_tag;
  SS_CHECK(SS_NEW(fine->members, group->count << group->dimension));
  for (int64_t k = 0; k < group->count; k++) {
    const ss_group_member member = group->members[k];
    const child *c = children_of(mesh, &patterns[member.list], member);
    for (int32_t number = 0; number < 1 << mesh->dimension; number++, c++) {
      uint8_t part = 0;
      for (int32_t corner = 0; corner < mesh->cells[member.list].corners; corner++)
        part |= (uint8_t)(!(c->supports[corner] & ~member.part) << corner);
      if (__builtin_popcount(part) == __builtin_popcount(member.part))
        fine->members[fine->count++] =
            (ss_group_member){(member.cell << mesh->dimension) + number, member.list, part};
    }
  }
  if (group->dimension < mesh->dimension)
    ss_group_sort(fine);
  return STARSOLVE_SUCCESS;
}

/* Collective. */
static starsolve_status refine_once(const starsolve_mesh *mesh, starsolve_mesh **result) {
  starsolve_mesh *fine = NULL;
  pattern *patterns = NULL;
  int64_t *numbers[SS_MOST_SHAPES] = {0}, added = 0;
  starsolve_status status = ss_mesh_begin(mesh->context, &fine);
  SS_TRY(ss_mesh_number_midpoints(mesh, status, numbers, &added));
  ss_mesh_copy_header(mesh, fine);
  fine->vertices += added;
  fine->vertex_bound += added;
  SS_TRY(SS_NEW_ZEROED(patterns, mesh->lists));
  for (int32_t list = 0; list < mesh->lists; list++) {
    const ss_cells *cells = &mesh->cells[list];
    make_pattern(cells->shape, mesh->degree, &patterns[list]);
    SS_TRY(ss_cells_allocate(cells->shape, mesh->degree, cells->count << mesh->dimension,
                             &fine->cells[list]));
    split_cells(mesh, list, &patterns[list], numbers[list], &fine->cells[list]);
  }
  for (int32_t index = -1; index < mesh->group_count; index++) {
    const ss_group *group = ss_mesh_group(mesh, index);
    if (index >= 0)
      SS_TRY(ss_mesh_append_group(fine, group->name, group->number, group->dimension));
    SS_TRY(split_group(mesh, patterns, group, ss_mesh_group(fine, index)));
  }
done:
  for (int32_t list = 0; list < SS_MOST_SHAPES; list++)
    ss_free(numbers[list]);
  ss_free(patterns);
  return ss_mesh_finish(mesh->context, status, fine, result);
}

static starsolve_status check_times(const starsolve_mesh *mesh, int64_t times) {
  if (times < 0 || times > 30)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "a mesh cannot be refined %" PRId64 " times", times);
  return ss_cells_check_count(mesh->cells[0].shape, mesh->degree,
                              ldexp(ss_mesh_own_cells(mesh), (int)times * mesh->dimension));
}

starsolve_status starsolve_mesh_create_refined(const starsolve_mesh *mesh, int64_t times,
                                               starsolve_mesh **fine) {
  starsolve_status status = ss_mesh_check_result(fine);
  SS_REQUIRE(mesh);
  status = status ? status : check_times(mesh, times);
  SS_CHECK(ss_ranks_agree_on(mesh->context, status, "how often to refine", &times, 1));
  starsolve_mesh *latest = ss_mesh_retain(mesh);
  for (int64_t k = 0; k < times && latest; k++) {
    starsolve_mesh *coarse = latest;
    latest = NULL;
    status = refine_once(coarse, &latest);
    starsolve_mesh_destroy(coarse);
  }
  *fine = latest;
  return status;
}
