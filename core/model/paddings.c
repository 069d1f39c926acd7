/* The index of paddings, by address. */
#include "core/model/paddings.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/ranges.h"
#include "core/interface/backend.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

PER_PROCESS atomic_bool has_paddings;
PER_PROCESS struct ranges paddings;

size_t poison_length(const void *bytes, size_t size, uintptr_t address)
{
    const uint16_t poison = POISON;
    const char *next = bytes;
    /* It repeats, so if its first bytes are right, libc can hold the rest against those. */
    size_t doubtful = size > 2 && memcmp(next, next + 2, size - 2) == 0 ? 2 : size;
    for (size_t at = 0; at < doubtful; at++)
        if (next[at] != ((const char *)&poison)[(address + at) % 2])
            return at;
    return size;
}

bool padding_hides(uintptr_t address)
{
    if (!has_paddings)
        return false;
    core_lock();
    const struct padding *padding = padding_at(address);
    bool hides = padding && (padding->is_freed || address < padding->user.start ||
                             address >= padding->user.end);
    core_unlock();
    return hides;
}

bool padding_user_range(uintptr_t address, uintptr_t *start, size_t *size)
{
    if (!has_paddings)
        return false;
    core_lock();
    const struct padding *padding = padding_at(address);
    if (padding) {
        *start = padding->user.start;
        *size = padding->user.end - padding->user.start;
    }
    core_unlock();
    return padding;
}

uintptr_t padding_runtime_start(uintptr_t address)
{
    core_lock();
    const struct padding *padding = padding_at(address);
    uintptr_t start = padding && padding->user.start == address ? padding->memory.start : 0;
    core_unlock();
    return start;
}

bool padding_next(const struct backend *backend, struct padding *copy)
{
    core_lock();
    const struct padding *padding = padding_from(range_end(&copy->range));
    while (padding && padding->backend != backend)
        padding = padding_from(range_end(&padding->range));
    if (padding)
        *copy = *padding;
    core_unlock();
    return padding;
}

void padding_spoil(uintptr_t address)
{
    struct padding *padding = padding_at(address);
    if (padding)
        padding->is_spoiled = true;
}
