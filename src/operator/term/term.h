/* A term is one point function with its fields. An operator is a sum of terms, which it may share
 * with others. */
#ifndef SS_OPERATOR_TERM_TERM_H
#define SS_OPERATOR_TERM_TERM_H

#include "codelets/operator/operator.h"
#include "src/operator/element/basis.h"
#include "src/operator/element/function.h"
#include "src/operator/element/restriction.h"
#include "src/operator/term/host.h"

/* A field as an input or as an output, and its places in `in` or `out`. */
typedef struct ss_binding {
  const char *name;
  starsolve_restriction *restriction;
  starsolve_basis *basis;   /* may be NULL */
  starsolve_vector *vector; /* NULL if it is active */
  int32_t value_at, derivative_at;
} ss_binding;

typedef struct ss_geometry {
  starsolve_basis *basis; /* NULL if there is no geometry */
  int32_t space;
  double *coordinates; /* by cell, then by axis, then by node */
  double *gradients;   /* of the basis at its first point: by reference axis, then by node */
  bool *affine;        /* for each cell: its Jacobian is the same at all points */
} ss_geometry;

/* The inputs of a term's point function under one way of keeping the geometry. After the fields,
 * `in` has those of these parts that are not at -1. */
typedef struct ss_point_layout {
  int32_t factors_at, factor_count; /* the geometric inputs, for each point or for a whole cell */
  int32_t jacobian_at, position_at;
  int32_t factor_at[STARSOLVE_NORMAL + 1]; /* among the factors, or -1 */
  ss_qfunction qfunction;
  char *source; /* of ss_point(); NULL if the function has none */
  ss_module *module;
} ss_point_layout;

typedef struct ss_term {
  atomic_int references;
  starsolve_context *context;
  starsolve_function *function;
  ss_signature signature;
  ss_options options;
  starsolve_scalar scalar;
  int32_t cells, points;
  const starsolve_basis *rule; /* the first of its bases, or NULL */
  int32_t counts[2], sizes[2]; /* of the bindings, and of their places in `in` and `out` */
  ss_binding bindings[2][SS_MOST_ARGUMENTS];
  const ss_binding *pair[2]; /* its only active input and output if they are one space, or NULL */
  ss_geometry geometry;
  ss_point_layout point_layouts[SS_GEOMETRY_STORED + 1]; /* from SS_GEOMETRY_AFFINE on */
  double parameters[SS_PARAMETERS];
  ss_host_array parameter_array;

  pthread_mutex_t mutex; /* over the rest, and over the layouts' modules */
  struct ss_cached_backend *backends;
  starsolve_matrix **users; /* the operators that it is in, without references */
  int64_t user_count, user_capacity;
} ss_term;

/* Collective. After a failure `term` is still to be released. */
starsolve_status ss_term_create(const starsolve_function *function, starsolve_scalar scalar,
                                int64_t field_count, const starsolve_field *fields,
                                const char *options, ss_term **term);
void ss_term_release(ss_term *term);

/* Copies `parameters` to where tasks read them. */
void ss_term_publish_parameters(ss_term *term);

/* bind.c: checks the fields against the function, and fills in all up to `pair`. `geometry` is set
 * to that field, or to NULL. */
starsolve_status ss_term_bind(ss_term *term, int64_t count, const starsolve_field *fields,
                              const starsolve_field **geometry);

/* The binding of an argument that is of a field. */
const ss_binding *ss_term_binding(const ss_term *term, ss_side side, const char *name);

/* For the host's loops; it says nothing of the access. */
ss_kernel_operand ss_binding_operand(const ss_binding *binding);

/* point_layout.c: after the geometry is known. */
starsolve_status ss_term_lay_out_points(ss_term *term);
bool ss_term_gives_dot(const ss_term *term);

/* A layout's QFunction, with the function compiled if there is no other way to run it. */
starsolve_status ss_term_qfunction(ss_term *term, int32_t geometry, const ss_qfunction **qfunction);

/* geometry.c: copies the cells' coordinates and checks them. Collective. */
starsolve_status ss_geometry_create(ss_term *term, const starsolve_field *field);
void ss_geometry_free(ss_geometry *geometry);

/* How `count` cells keep their geometry, by the option or by their shapes. */
int32_t ss_geometry_choose(const ss_term *term, const int32_t *cells, int32_t count);

int64_t ss_geometry_scratch(const ss_term *term);

/* A cell's geometric factors, each for all points or, if the geometry is affine, just once and
 * without the weight; it then needs no `scratch`. */
void ss_geometry_factors(const ss_term *term, int32_t geometry, int32_t cell, double *factors,
                         double *scratch);

/* A cell's coordinates, less those of its first node if they are to be `centred`, which keeps the
 * digits of a small cell's Jacobian. */
void ss_geometry_nodes(const ss_geometry *geometry, int32_t cell, bool centred, double *nodal);

/* backend.c: a backend for a kernel whose operands are described, but for their bases. The term
 * keeps it. Unless it is wanted `on_gpu` and can be, it is for the cores. */
starsolve_status ss_term_backend(ss_term *term, int32_t geometry, const ss_kernel *kernel,
                                 bool on_gpu, const ss_kernel_backend **backend);
void ss_term_free_backends(ss_term *term);

#endif
