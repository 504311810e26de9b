/* The lists and the sets of names that a trace is read into. */
#include "src/cli/trace/trace.h"

#include <math.h>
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

/* The table has twice as many slots as there is room for names. */
static int32_t *slot_of(const names *set, const char *text) {
  size_t hash = 5381;
  for (const char *next = text; *next; next++)
    hash = hash * 131 + (unsigned char)*next;
  for (;; hash++) {
    int32_t *slot = &set->slots[hash % (2 * set->capacity)];
    if (*slot == 0 || strcmp(set->texts[*slot - 1], text) == 0)
      return slot;
  }
}

int32_t find_name(const names *set, const char *text) {
  return set->count == 0 ? -1 : *slot_of(set, text) - 1;
}

static bool enlarge(names *set, outcome *result) {
  size_t capacity = set->capacity;
  if (!grow(&set->texts, set->count, &capacity, sizeof *set->texts, result))
    return false;
  int32_t *slots = allocate(2 * capacity, sizeof *slots, result);
  if (!slots)
    return false;
  free(set->slots);
  set->slots = slots;
  set->capacity = capacity;
  for (size_t k = 0; k < set->count; k++)
    *slot_of(set, set->texts[k]) = (int32_t)k + 1;
  return true;
}

int32_t add_name(names *set, const char *text, outcome *result) {
  const int32_t known = find_name(set, text);
  if (known >= 0 || (set->count == set->capacity && !enlarge(set, result)))
    return known;
  set->texts[set->count] = checked(strdup(text), result);
  if (!set->texts[set->count])
    return -1;
  *slot_of(set, text) = (int32_t)set->count + 1;
  return (int32_t)set->count++;
}

void free_names(names *set) {
  for (size_t k = 0; k < set->count; k++)
    free(set->texts[k]);
  free(set->texts);
  free(set->slots);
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
