/* xxHash, compiled in so that the library needs no other. */
#include "core/base/hashes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { PIECES = 256, PIECE = HASH_SAMPLE_BYTES / PIECES };

uint64_t hash_whole(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

uint64_t hash_sample(const void *bytes, size_t size)
{
    if (size <= PIECES * PIECE)
        return hash_whole(bytes, size);
    uint64_t hash = XXH3_64bits((const char *)bytes + size - PIECE, PIECE);
    for (size_t i = 0; i < PIECES; i++)
        hash = XXH3_64bits_withSeed((const char *)bytes + size / PIECES * i, PIECE, hash);
    return hash;
}
