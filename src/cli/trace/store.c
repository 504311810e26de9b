/* The lists and the sets of names that a trace is read into. */
#include "src/cli/trace/trace.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory, outcome *result) {
  if (!memory)
    fail(result, STARSOLVE_ERROR_MEMORY, "out of memory for the trace; record a shorter run");
  return memory;
}

void *allocate(size_t count, size_t size, outcome *result) {
  return checked(calloc(count + 1, size), result);
}

bool grow(void *array, size_t count, size_t *capacity, size_t size, outcome *result) {
  if (count < *capacity)
    return true;
  const size_t wanted = count < 16 ? 16 : 2 * count;
  void *items = NULL;
  memcpy(&items, array, sizeof items);
  items = checked(reallocarray(items, wanted, size), result);
  if (!items)
    return false;
  memcpy(array, &items, sizeof items);
  *capacity = wanted;
  return true;
}

/* A node of a set's tree. */
typedef struct {
  const char *text;
  int32_t number;
  char storage[];
} numbered_name;

static int compare_names(const void *first, const void *second) {
  return strcmp(((const numbered_name *)first)->text, ((const numbered_name *)second)->text);
}

int32_t find_name(const names *set, const char *text) {
  numbered_name *const *found = tfind(&(numbered_name){.text = text}, &set->tree, compare_names);
  return found ? (*found)->number : -1;
}

int32_t add_name(names *set, const char *text, outcome *result) {
  const int32_t known = find_name(set, text);
  if (known >= 0 || !grow(&set->texts, set->count, &set->capacity, sizeof *set->texts, result))
    return known;
  const size_t size = strlen(text) + 1;
  numbered_name *name = checked(malloc(sizeof *name + size), result);
  if (!name)
    return -1;
  name->number = (int32_t)set->count;
  name->text = set->texts[set->count] = memcpy(name->storage, text, size);
  if (checked(tsearch(name, &set->tree, compare_names), result))
    return (int32_t)set->count++;
  free(name);
  return -1;
}

void free_names(names *set) {
  tdestroy(set->tree, free);
  free(set->texts);
}

bool add_slice(slices *list, slice item, outcome *result) {
  if (!grow(&list->items, list->count, &list->capacity, sizeof item, result))
    return false;
  list->items[list->count++] = item;
  return true;
}

void free_trace(trace *run) {
  for (size_t w = 0; w < run->worker_aliases.count; w++)
    free(run->workers[w].work.items);
  free_names(&run->codelet_names);
  free_names(&run->worker_aliases);
  free_names(&run->phase_names);
  free(run->codelets);
  free(run->workers);
  free(run->phases.items);
  free(run->transfers.items);
}

double seconds_within(const trace *run, const slice *item) {
  return fmax(fmin(item->end, run->end) - fmax(item->begin, run->begin), 0);
}
