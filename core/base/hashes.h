/* Hashes of host memory. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { HASH_SAMPLE_BYTES = 1 << 18 };

uint64_t hash_whole(const void *bytes, size_t size);
/* The same up to HASH_SAMPLE_BYTES. Beyond, it reads that much in pieces that are spread over the
 * bytes. */
uint64_t hash_sample(const void *bytes, size_t size);
