/* SHA-256 (FIPS 180-4), for the keys and checksums of the kernel cache. */
#ifndef SS_JIT_DIGEST_H
#define SS_JIT_DIGEST_H

#include <stddef.h>
#include <stdint.h>

enum { SS_DIGEST_SIZE = 32 };

typedef struct {
  uint32_t state[8];
  uint64_t length;
  uint8_t block[64];
} ss_digest;

void ss_digest_start(ss_digest *digest);
void ss_digest_add(ss_digest *digest, const void *bytes, size_t size);

/* The digest of what has been added so far. */
void ss_digest_read(const ss_digest *digest, uint8_t result[SS_DIGEST_SIZE]);

#endif
