/* Reads host memory on trial, and recognises poison. */
#include "core/queries/host_bytes.h"

#include "core/host/address_space.h"
#include "core/interface/backend.h"

#include <string.h>

bool readable_by_trial(uintptr_t start, size_t size)
{
    char byte = 0;
    return host_read(&byte, start, 1) && host_read(&byte, start + size - 1, 1);
}

size_t poison_length(const void *bytes, size_t size, uintptr_t address)
{
    const uint16_t poison = POISON;
    const char *next = bytes;
    /* If the bytes repeat as poison does, which memcmp tells quickly, the first two decide. */
    bool repeats =
        size > sizeof poison && !memcmp(next, next + sizeof poison, size - sizeof poison);
    for (size_t at = 0; at < (repeats ? sizeof poison : size); at++)
        if (next[at] != ((const char *)&poison)[(address + at) % sizeof poison])
            return at;
    return size;
}
