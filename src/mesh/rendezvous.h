/* A rendezvous (Plimpton, Hendrickson and Stewart): ranks that share an item but do not know of
 * each other send its key to a rank that the key chooses, which replies to each with a number. */
#ifndef SS_MESH_RENDEZVOUS_H
#define SS_MESH_RENDEZVOUS_H

#include "src/comm/ranks.h"

enum { SS_RECORD_WORDS = 4 };

typedef struct ss_rendezvous {
  /* Where a record goes, or -1 if it stays and needs no reply. */
  int32_t (*rank_of)(const void *argument, const int64_t *record);
  /* Sets a reply for each record that has come. All ranks call it together. */
  starsolve_status (*reply)(void *argument, const int64_t *records, int64_t count,
                            int64_t *replies);
  void *argument;
} ss_rendezvous;

/* Sends `count` records of SS_RECORD_WORDS words, and sets replies[k * stride] for each one that
 * went. Collective; it agrees on `status` first. */
starsolve_status ss_rendezvous_run(const starsolve_context *context, starsolve_status status,
                                   ss_rendezvous how, const int64_t *records, int64_t count,
                                   int64_t *replies, int64_t stride);

#endif
