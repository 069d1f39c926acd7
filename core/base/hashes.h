/* Hashes of host memory. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { HASH_SAMPLE_BYTES = 1 << 18 };

uint64_t hash_whole(const void *bytes, size_t size);
/* Hashes at most HASH_SAMPLE_BYTES, in pieces that are spread evenly over the bytes. */
uint64_t hash_sample(const void *bytes, size_t size);
