/* The list of stories, and how one is played. Each public function must occur in one. */
#ifndef TESTS_FAULTS_STORIES_H
#define TESTS_FAULTS_STORIES_H

#include "tests/faults/elements.h"
#include "tests/faults/factors.h"

#include <dirent.h>
#include <sys/stat.h>

#define TIGHT " rtol=1e-10"

static const story stories[] = {
    {"a context", play_context, "", false},
    {"vectors", play_storage, "", false},
    {"arithmetic", play_arithmetic, "", false},
    {"forests", play_forests, "", false},
    {"moves and ghosts", play_moves, "", false},
    {"assembly", play_assembly, "", false},
    {"a sparse matrix", play_sparse, "", false},
    {"a dense matrix", play_dense, "", true},
    {"a solver's steps", play_steps, "method=cholesky ordering=amd", true},
    {"solver", play_solver, "method=cholesky", false},
    {"solver", play_solver, "method=cholesky precision=mixed ordering=dissection", false},
    {"dense solver", play_dense_solver, "method=cholesky", true},
    {"dense solver", play_dense_solver, "method=lu precision=mixed", true},
    {"a saddle point", play_saddle, "method=auto task_flops=1e4", false},
    {"convection", play_flow, "method=lu", false},
    {"convection", play_flow, "method=auto precision=mixed", false},
    {"delayed pivots", play_delays, "method=ldlt ordering=natural pivot_threshold=0.1", false},
    {"a singular matrix", play_singular, "method=auto", false},
    {"a null space", play_null_space, "method=lu singular=solve", false},
    {"queries", play_queries, "method=cholesky precision=mixed", false},
    {"queries", play_queries, "method=lu", false},
    {"dense queries", play_dense_queries, "method=lu", true},
    {"dense queries", play_dense_queries, "method=ldlt", true},
    {"solver", play_solver, "method=cg precond=ic" TIGHT, false},
    {"solver", play_solver, "method=cg precond=amg amg_coarsest=8" TIGHT, false},
    {"solver", play_solver, "method=minres precond=chebyshev blocks=2" TIGHT, false},
    {"solver", play_solver, "method=gmres precond=ilu restart=8" TIGHT, false},
    {"solver", play_solver, "method=bicgstab precond=jacobi fuse=no" TIGHT, false},
    {"solver", play_solver, "method=fgmres precond=block_jacobi subdomains=2" TIGHT, false},
    {"a saddle point", play_saddle, "method=gmres precond=ilu fill_level=1" TIGHT, false},
    {"given fields", play_fields, "method=minres precond=field_split" TIGHT, false},
    {"a declared null space", play_declared_null_space,
     "precond=amg amg_coarsest=30 null_space=constant inconsistency=1", false},
    {"own preconditioners", play_own_preconditioners, "method=cg" TIGHT, false},
    {"own source", play_own_source, "method=cg precond=amg amg_coarsest=8" TIGHT, false},
    {"bases and restrictions", play_parts, "", false},
    {"operators", play_operators, "kernel=auto", false},
    {"meshes", play_meshes, "", false},
    {"a space", play_space, "", false},
    {"Poisson", play_poisson, "precond=pmg" TIGHT, false},
    {"elasticity", play_elasticity, "precond=amg" TIGHT, false}};

static char folder[256];
static bool sweeps;

/* The same on all ranks. */
static void make_folder(void) {
  double process = rank == 0 ? getpid() : 0;
  ranks_sum(&process, 1);
  const char *parent = getenv("TMPDIR");
  snprintf(folder, sizeof folder, "%s/starsolve-faults-%.0f", parent ? parent : "/tmp", process);
  if (rank == 0 && mkdir(folder, 0700) != 0)
    abort();
  ranks_sum(&process, 1);
}

/* False if a temporary file was left in it. */
static bool remove_folder(void) {
  bool tidy = true;
  ranks_sum(&(double){0}, 1);
  DIR *entries = rank == 0 ? opendir(folder) : NULL;
  for (const struct dirent *entry; entries && (entry = readdir(entries));)
    tidy &= unlinkat(dirfd(entries), entry->d_name, 0) != 0 || *entry->d_name != '.';
  if (entries)
    closedir(entries);
  return tidy && (rank > 0 || rmdir(folder) == 0);
}

static starsolve_status create_context(const char *device, starsolve_context **context) {
  char options[64];
  snprintf(options, sizeof options, "%s kernel=interpreted", device);
#ifdef STARSOLVE_HAVE_MPI
  if (ranks > 1)
    return starsolve_context_create_mpi(MPI_COMM_WORLD, options, context);
#endif
  return starsolve_context_create(options, context);
}

/* Plays a story on `shared` or, if that is NULL, on a context of its own, and destroys what it has
 * made. `thread_number` tells threads' files apart. */
static stage perform(const story *plot, manner how, const char *device, starsolve_context *shared,
                     int32_t thread_number) {
  stage result = {.how = how, .options = plot->options, .context = shared, .refused = "no call"};
  stage *s = &result;
  snprintf(s->path, sizeof s->path, "%s/%d", folder, thread_number);
  if (!shared)
    CALL(create_context(device, &s->context));
  plot->play(s);
  s->wrong |= !shared && starsolve_context_destroy(s->context) != 0;
  s->wrong |= !clear(s);
  return result;
}

#endif
