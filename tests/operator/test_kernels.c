/* Every kind of kernel, on bent cells. Compiling takes most of the time, so by default there is a
 * sample. STARSOLVE_TEST_SWEEP=N/M runs share N, from 0, of M shares of all bases and degrees. */
#include "tests/operator/whitney.h"

enum {
  LOBATTO = 1,    /* p + 1 such points, and not p + 2 of Gauss's */
  FEW_POINTS = 2, /* fewer than the nodes */
  CURVED = 4,     /* geometry of degree 2 */
  STRAIGHT = 8,   /* no bend */
  COEFFICIENT = 16,
  SINGLE = 32,
  APART = 64,   /* the components are not interleaved */
  RAGGED = 128, /* they are not constrained together */
  MANY_CELLS = 256,
  SHUFFLED = 512,
  VAST = 1024 /* so many rows that a GPU's kernel zeroes them itself */
};

typedef struct {
  starsolve_cell cell;
  int32_t degree;
  const char *function;
  int32_t components, traits;
  const char *options;
} example;

static const double direction[] = {0.5, 0.3, 0.2};

/* Of (direction . x)^power, over the unit box. */
static double integral(int32_t d, int32_t power) {
  long double sum = 0;
  for (int32_t corner = 0; power >= 0 && corner < 1 << d; corner++) {
    long double along = 0, factor = 1;
    for (int32_t i = 0; i < d; i++) {
      along += (corner >> i & 1) * (long double)direction[i];
      factor *= (corner >> i & 1 ? 1 : -1) / ((long double)direction[i] * (power + 1 + i));
    }
    sum += factor * powl(along, power + d);
  }
  return (double)sum;
}

/* Of u = (1, 2, ...) w^k, where w = direction . x is also the coefficient. */
static double exact_energy(const example *e, int32_t d, int32_t k) {
  const int32_t extra = e->traits & COEFFICIENT ? 1 : 0;
  double aa = 0, bb = 0, ab = 0;
  for (int32_t i = 0; i < d && i < 3; i++) {
    aa += direction[i] * direction[i];
    ab += direction[i] * (i + 1);
  }
  for (int32_t c = 1; c <= e->components; c++)
    bb += c * c;
  const double values = integral(d, 2 * k + extra), slopes = k * k * integral(d, 2 * k - 2 + extra);
  if (strcmp(e->function, "mass") == 0)
    return parameters[0] * bb * values;
  if (strcmp(e->function, "elasticity") == 0)
    return (parameters[0] * ab * ab + parameters[1] * (aa * bb + ab * ab)) * slopes;
  return parameters[0] * aa * bb * slopes +
         (strcmp(e->function, "helmholtz") == 0 ? parameters[1] * bb * values : 0);
}

/* That function at a space's nodes, which a transfer of the coordinates finds. */
static starsolve_vector *sample(const box *mesh, const starsolve_field *geometry, const space *s,
                                starsolve_scalar scalar, int32_t k) {
  const int32_t d = dimension_of(mesh);
  space nodes = make_space(mesh, like(s, s->degree, d));
  const starsolve_field to = field_of("", &nodes, NULL);
  starsolve_matrix *transfer = NULL;
  MUST(starsolve_operator_create_transfer(geometry, &to, STARSOLVE_F64,
                                          "device=cpu kernel=interpreted", &transfer, NULL));
  starsolve_vector *positions = applied(transfer, geometry->vector);
  int64_t rows = 0;
  double *x = read_vector(positions, &rows), *w = zeros(s->size, sizeof *w);
  double *values = zeros(s->size * s->components, sizeof *values);
  for (int64_t n = 0; n * d < rows; n++)
    for (int32_t i = 0; i < d && i < COUNT(direction); i++)
      w[share(s->size, rank, 1) + n] += direction[i] * x[n * d + i];
  ranks_sum(w, (int)s->size);
  for (int64_t n = 0; n < s->size; n++)
    for (int64_t c = 0; c < s->components; c++)
      values[row_of(s, n, c)] = (double)(c + 1) * pow(w[n], k);
  starsolve_vector *vector = make_vector(scalar, s->rows, values + s->first);
  free(x), free(w), free(values), free_space(&nodes);
  starsolve_vector_destroy(positions);
  starsolve_matrix_destroy(transfer);
  return vector;
}

static box mesh_for(const example *e) {
  box mesh = {e->cell, {1, 1, 1}, e->traits & STRAIGHT ? 0 : 0.06, e->traits & SHUFFLED};
  const int32_t d = dimension_of(&mesh), few = d == 3 && (e->degree > 4 || is_simplex(&mesh));
  for (int32_t i = 0; i < d; i++)
    mesh.boxes[i] = (d == 1   ? 37
                     : few    ? 2 + !i
                     : d == 2 ? 7 - 2 * i
                              : 5 - i) *
                    (e->traits & VAST         ? 9
                     : e->traits & MANY_CELLS ? 3
                                              : 1);
  return mesh;
}

static void check(const example *e) {
  static const char *const cells[] = {"",          "lines",     "quadrilaterals",
                                      "hexahedra", "triangles", "tetrahedra"};
  const box mesh = mesh_for(e);
  const int32_t d = dimension_of(&mesh), p = e->degree, traits = e->traits;
  const starsolve_scalar scalar = traits & SINGLE ? STARSOLVE_F32 : STARSOLVE_F64;
  space s = make_space(
      &mesh, (space){.degree = p,
                     .components = e->components,
                     .quadrature = traits & LOBATTO ? STARSOLVE_LOBATTO : STARSOLVE_GAUSS,
                     .points = traits & FEW_POINTS ? p
                               : traits & LOBATTO  ? p + 1
                                                  : p + 2 + (traits & CURVED && !is_simplex(&mesh)),
                     .apart = traits & APART});
  space nodes = make_space(&mesh, like(&s, traits & CURVED ? 2 : 1, d));
  space linear = make_space(&mesh, like(&s, nodes.degree, 1));
  const starsolve_field geometry = field_of("geometry", &nodes, make_coordinates(&mesh, &nodes));
  /* The highest power that the space holds and the rule integrates. */
  const int32_t k = traits & CURVED ? p / 2 : traits & (LOBATTO | FEW_POINTS) ? p - 2 : p;
  starsolve_vector *smooth = sample(&mesh, &geometry, &s, scalar, k > 0 ? k : 0);
  starsolve_vector *coefficient = sample(&mesh, &geometry, &linear, scalar, 1);
  starsolve_restriction *constrained = constrain(&s, s.restriction, 7, traits & RAGGED);
  const double exact = k < 0 || traits & VAST ? 0 : exact_energy(e, d, k);
  problem made = {
      .scalar = scalar,
      .field_count = traits & COEFFICIENT ? 3 : 2,
      .fields = {field_of("u", &s, NULL), geometry, field_of("coefficient", &linear, coefficient)},
      .constrained = constrained,
      .options = e->options,
      .smooth = smooth,
      .exact = exact > 0 ? exact : NAN,
      .scale = strcmp(e->function, "mass") == 0 ? (double)s.size : p,
      .assembles = !(traits & VAST) &&
                   s.nodes * s.components <= (getenv("STARSOLVE_TEST_SWEEP") ? 729 : 216)};
  snprintf(made.name, sizeof made.name, "%s of %d on %s, degree %d, traits %d %s", e->function,
           e->components, cells[e->cell], p, traits, e->options);
  MUST(starsolve_function_create_builtin(context, e->function, &made.function));
  check_agreement(&made, traits & (MANY_CELLS | VAST) ? 1 : 1 + p % 3);
  starsolve_function_destroy(made.function);
  starsolve_restriction_destroy(constrained);
  starsolve_vector_destroy(geometry.vector);
  starsolve_vector_destroy(coefficient);
  starsolve_vector_destroy(smooth);
  free_space(&s), free_space(&nodes), free_space(&linear);
}

#define LINE STARSOLVE_CELL_LINE
#define QUAD STARSOLVE_CELL_QUADRILATERAL
#define HEX STARSOLVE_CELL_HEXAHEDRON
#define TRIANGLE STARSOLVE_CELL_TRIANGLE
#define TET STARSOLVE_CELL_TETRAHEDRON

static const example examples[] = {
    {HEX, 2, "diffusion", 1, 0, ""},
    {TRIANGLE, 3, "elasticity", 2, CURVED | RAGGED, ""},
    {QUAD, 4, "helmholtz", 2, COEFFICIENT | APART, "repeatable=yes"},
    /* Those above also run on several ranks. */
    {HEX, 1, "diffusion", 1, MANY_CELLS, ""},
    {HEX, 1, "diffusion", 1, SHUFFLED, "repeatable=yes"},
    {HEX, 4, "diffusion", 1, LOBATTO, "geometry=stored"},
    {HEX, 3, "mass", 3, SINGLE | COEFFICIENT, ""},
    {HEX, 2, "elasticity", 3, CURVED, "geometry=recomputed"},
    {HEX, 7, "diffusion", 1, STRAIGHT, ""},
    {QUAD, 3, "diffusion", 1, FEW_POINTS, ""},
    {LINE, 15, "helmholtz", 1, CURVED, ""},
    {TET, 2, "helmholtz", 1, COEFFICIENT, ""},
    {TET, 4, "diffusion", 1, CURVED | SINGLE, "geometry=recomputed"}};

static const example vast_examples[] = {{HEX, 4, "diffusion", 1, VAST | LOBATTO, ""},
                                        {HEX, 4, "mass", 3, VAST | SINGLE, ""}};

static int sweep_share, sweep_shares, sweep_count;

static bool is_mine(void) {
  return sweep_count++ % sweep_shares == sweep_share;
}

static void sweep_degree(starsolve_cell cell, int32_t p) {
  const int32_t d = dimension_of(&(box){.cell = cell});
  const bool tensor = cell <= HEX, tuned = p <= 8;
  const example all[] = {{cell, p, "helmholtz", 1, COEFFICIENT, "geometry=recomputed"},
                         {cell, p, "diffusion", 1, tensor ? LOBATTO : CURVED, "geometry=stored"},
                         /* These are for the degrees that are tuned. */
                         {cell, p, "elasticity", d, p % 2 ? CURVED | RAGGED : SINGLE | APART, ""},
                         {cell, p, "mass", 1, p % 2 ? SINGLE : CURVED, "repeatable=yes"},
                         /* And these for the bake-off problems. */
                         {cell, p, "diffusion", 1, 0, "geometry=stored"},
                         {cell, p, "diffusion", 1, 0, "geometry=recomputed"},
                         {cell, p, "diffusion", 3, LOBATTO, "geometry=recomputed"}};
  for (int32_t k = 0; k < (!tuned ? 2 : cell == HEX ? 7 : 4); k++)
    if (is_mine())
      check(&all[k]);
}

static void sweep(void) {
  for (int32_t k = 0; k < COUNT(vast_examples); k++)
    if (is_mine() && has_gpu())
      check(&vast_examples[k]);
  for (starsolve_cell cell = LINE; cell <= TET; cell++)
    for (int32_t p = 1; p <= (cell <= HEX ? 15 : 4); p++)
      sweep_degree(cell, p);
  for (int32_t k = 0; k < 4; k++)
    if (is_mine())
      check_whitney(k % 2, k / 2 ? STARSOLVE_F32 : STARSOLVE_F64,
                    k / 2 ? "geometry=stored" : "geometry=recomputed");
}

int main(void) {
  ranks_begin();
  context = ranks_context(NULL);
  const char *share = getenv("STARSOLVE_TEST_SWEEP");
  if (share) {
    char *end = NULL;
    sweep_share = (int)strtol(share, &end, 10);
    sweep_shares = *end == '/' ? (int)strtol(end + 1, NULL, 10) : 0;
    if (sweep_shares < 1 || sweep_share >= sweep_shares)
      sweep_share = 0, sweep_shares = 1;
    sweep();
  } else {
    for (int32_t k = 0; k < (ranks > 1 ? 3 : COUNT(examples)); k++)
      check(&examples[k]);
    check_whitney(false, STARSOLVE_F64, "");
    if (ranks == 1)
      check_whitney(true, STARSOLVE_F64, "");
  }
  if (rank == 0 && !has_gpu())
    tap_skip("the kernels for a GPU", "no GPU");
  starsolve_context_destroy(context);
  return ranks_finish();
}
