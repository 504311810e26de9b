/* libCEED on the backend --backend. With stored geometry it runs its gallery's functions. It has no
 * CG and no dot product, so the iteration is made here, of its vector operations and cuBLAS's dot.
 * An error in it aborts.
 *
 * Its run-time compiler finds its own headers and libceed_points.h through the folders in
 * LIBCEED_INCLUDE, which colons separate. */
#include "bench/operators/driver.h"

#include <ceed.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/operators/libceed_points.h"

static Ceed ceed;
static CeedOperator op;
static CeedVector x, y, z, residual, direction, product;
static CeedInt rows;
static void *cublas;
static int (*cublas_dot)(void *, int, const double *, int, const double *, int, double *);

static void start_cublas(void) {
  int (*create)(void **) = NULL;
  *(void **)&create = dlsym(RTLD_DEFAULT, "cublasCreate_v2");
  *(void **)&cublas_dot = dlsym(RTLD_DEFAULT, "cublasDdot_v2");
  if (!create || !cublas_dot || create(&cublas) != 0)
    die("this libCEED has no CUDA");
}

void driver_start(void) {
  const char *wanted = setting("--backend", on_gpu() ? "/gpu/cuda/gen" : "/cpu/self/avx/blocked");
  const char *backend = NULL;
  CeedInit(wanted, &ceed);
  CeedGetResource(ceed, &backend);
  if (strcmp(backend, wanted) != 0)
    die("this libCEED has no backend %s; LIBCEED_ROOT names another", wanted);
  for (const char *next = getenv("LIBCEED_INCLUDE"); next && *next; next += strspn(next, ":")) {
    char folder[4096];
    const int length = (int)strcspn(next, ":");
    snprintf(folder, sizeof folder, "%.*s/", length, next);
    CeedAddJitSourceRoot(ceed, folder);
    next += length;
  }
  if (on_gpu())
    start_cublas();
  record_text("version", "libCEED %d.%d.%d%s %s", CEED_VERSION_MAJOR, CEED_VERSION_MINOR,
              CEED_VERSION_PATCH, CEED_VERSION_RELEASE ? "" : "+", backend);
}

void driver_stop(void) {
  CeedDestroy(&ceed);
}

typedef struct {
  CeedElemRestriction nodes, corners;
  CeedBasis basis, linear;
  CeedVector coordinates;
} space;

static void create_stored(const form *problem, const box *mesh, const space *s) {
  const CeedInt points = problem->points * problem->points * problem->points;
  const CeedInt size = problem->is_mass ? 1 : 6;
  const CeedSize length = (CeedSize)mesh->cells * points * size;
  CeedElemRestriction layout = NULL;
  CeedVector data = NULL;
  CeedQFunction build = NULL, apply = NULL;
  CeedOperator setup = NULL;
  char name[64];
  if (length > INT32_MAX)
    die("libCEED cannot index %.3g stored numbers", (double)length);
  CeedElemRestrictionCreateStrided(ceed, mesh->cells, points, size, length, CEED_STRIDES_BACKEND,
                                   &layout);
  CeedVectorCreate(ceed, length, &data);
  CeedQFunctionCreateInteriorByName(ceed, problem->is_mass ? "Mass3DBuild" : "Poisson3DBuild",
                                    &build);
  CeedOperatorCreate(ceed, build, NULL, NULL, &setup);
  CeedOperatorSetField(setup, "dx", s->corners, s->linear, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(setup, "weights", CEED_ELEMRESTRICTION_NONE, s->linear, CEED_VECTOR_NONE);
  CeedOperatorSetField(setup, "qdata", layout, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
  CeedOperatorApply(setup, s->coordinates, data, CEED_REQUEST_IMMEDIATE);

  snprintf(name, sizeof name, "%s%sApply", mesh->components == 3 ? "Vector3" : "",
           problem->is_mass ? "Mass" : "Poisson3D");
  CeedQFunctionCreateInteriorByName(ceed, name, &apply);
  CeedOperatorCreate(ceed, apply, NULL, NULL, &op);
  CeedOperatorSetField(op, problem->is_mass ? "u" : "du", s->nodes, s->basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(op, "qdata", layout, CEED_BASIS_NONE, data);
  CeedOperatorSetField(op, problem->is_mass ? "v" : "dv", s->nodes, s->basis, CEED_VECTOR_ACTIVE);
  CeedOperatorDestroy(&setup);
  CeedQFunctionDestroy(&build);
  CeedQFunctionDestroy(&apply);
  CeedVectorDestroy(&data);
  CeedElemRestrictionDestroy(&layout);
}

static void create_recomputed(const form *problem, const box *mesh, const space *s) {
  const CeedQFunctionUser functions[2][2] = {{diffusion1, diffusion3}, {mass1, mass3}};
  const CeedEvalMode mode = problem->is_mass ? CEED_EVAL_INTERP : CEED_EVAL_GRAD;
  const CeedInt size = mesh->components * (problem->is_mass ? 1 : 3);
  CeedQFunction apply = NULL;
  char place[64];
  (void)diffusion1_loc, (void)diffusion3_loc, (void)mass1_loc, (void)mass3_loc;
  snprintf(place, sizeof place, "libceed_points.h:%s%d", problem->is_mass ? "mass" : "diffusion",
           mesh->components);
  CeedQFunctionCreateInterior(ceed, 1, functions[problem->is_mass][mesh->components == 3], place,
                              &apply);
  CeedQFunctionAddInput(apply, "u", size, mode);
  CeedQFunctionAddInput(apply, "dx", 9, CEED_EVAL_GRAD);
  CeedQFunctionAddInput(apply, "weights", 1, CEED_EVAL_WEIGHT);
  CeedQFunctionAddOutput(apply, "v", size, mode);
  CeedOperatorCreate(ceed, apply, NULL, NULL, &op);
  CeedOperatorSetField(op, "u", s->nodes, s->basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(op, "dx", s->corners, s->linear, s->coordinates);
  CeedOperatorSetField(op, "weights", CEED_ELEMRESTRICTION_NONE, s->basis, CEED_VECTOR_NONE);
  CeedOperatorSetField(op, "v", s->nodes, s->basis, CEED_VECTOR_ACTIVE);
  CeedQFunctionDestroy(&apply);
}

void driver_create(const form *problem, const box *mesh, const double *values) {
  const CeedQuadMode rule = problem->on_lobatto ? CEED_GAUSS_LOBATTO : CEED_GAUSS;
  space s = {0};
  rows = mesh->rows;
  CeedElemRestrictionCreate(ceed, mesh->cells, mesh->cell_nodes, mesh->components, 1, rows,
                            CEED_MEM_HOST, CEED_COPY_VALUES, mesh->offsets, &s.nodes);
  CeedElemRestrictionCreate(ceed, mesh->cells, 8, 3, 1, 3 * mesh->vertices, CEED_MEM_HOST,
                            CEED_COPY_VALUES, mesh->corners, &s.corners);
  CeedBasisCreateTensorH1Lagrange(ceed, 3, mesh->components, problem->degree + 1, problem->points,
                                  rule, &s.basis);
  CeedBasisCreateTensorH1Lagrange(ceed, 3, 3, 2, problem->points, rule, &s.linear);
  CeedVectorCreate(ceed, 3 * mesh->vertices, &s.coordinates);
  CeedVectorSetArray(s.coordinates, CEED_MEM_HOST, CEED_COPY_VALUES, mesh->coordinates);
  if (setting_is("geometry", "recomputed"))
    create_recomputed(problem, mesh, &s);
  else
    create_stored(problem, mesh, &s);
  CeedVectorDestroy(&s.coordinates);
  CeedBasisDestroy(&s.basis);
  CeedBasisDestroy(&s.linear);
  CeedElemRestrictionDestroy(&s.nodes);
  CeedElemRestrictionDestroy(&s.corners);
  CeedVector *const vectors[] = {&x, &y, &z, &residual, &direction, &product};
  for (int32_t i = 0; i < 6; i++)
    CeedVectorCreate(ceed, rows, vectors[i]);
  CeedVectorSetArray(x, CEED_MEM_HOST, CEED_COPY_VALUES, (double *)values);
}

void driver_destroy(void) {
  CeedVector *const vectors[] = {&x, &y, &z, &residual, &direction, &product};
  for (int32_t i = 0; i < 6; i++)
    CeedVectorDestroy(vectors[i]);
  CeedOperatorDestroy(&op);
}

void driver_apply(int64_t count) {
  for (int64_t i = 0; i < count; i++)
    CeedOperatorApply(op, x, y, CEED_REQUEST_IMMEDIATE);
  device_synchronize();
}

static double dot(CeedVector u, CeedVector v) {
  const double *a = NULL, *b = NULL;
  double sum = 0;
  CeedVectorGetArrayRead(u, cublas ? CEED_MEM_DEVICE : CEED_MEM_HOST, &a);
  CeedVectorGetArrayRead(v, cublas ? CEED_MEM_DEVICE : CEED_MEM_HOST, &b);
  if (cublas && cublas_dot(cublas, rows, a, 1, b, 1, &sum) != 0)
    die("cuBLAS failed");
#pragma omp simd reduction(+ : sum)
  for (CeedInt i = 0; i < (cublas ? 0 : rows); i++)
    sum += a[i] * b[i];
  CeedVectorRestoreArrayRead(u, &a);
  CeedVectorRestoreArrayRead(v, &b);
  return sum;
}

int64_t driver_iterate(int64_t count) {
  CeedVector *const zeroed[] = {&z, &residual, &direction};
  for (int32_t i = 0; i < 3; i++)
    CeedVectorSetValue(*zeroed[i], 0);
  CeedVectorAXPY(residual, 1, y);
  double square = dot(residual, residual), previous = square;
  for (int64_t i = 0; i < count; i++) {
    /* Up to 0.12.0, AXPBY also adds the old vector. */
    CeedVectorAXPBY(direction, 1, square / previous - !CEED_VERSION_GE(0, 12, 1), residual);
    CeedOperatorApply(op, direction, product, CEED_REQUEST_IMMEDIATE);
    const double step = square / dot(direction, product);
    CeedVectorAXPY(z, step, direction);
    CeedVectorAXPY(residual, -step, product);
    previous = square;
    square = dot(residual, residual);
  }
  return count;
}

void driver_read(bool solution, double *values) {
  const double *array = NULL;
  CeedVectorGetArrayRead(solution ? z : y, CEED_MEM_HOST, &array);
  memcpy(values, array, (size_t)rows * sizeof *values);
  CeedVectorRestoreArrayRead(solution ? z : y, &array);
}
