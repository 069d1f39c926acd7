/* Each takes the lock and copies its answer out, since a padding may end once the lock is free. */
#include "core/queries/padding_lookups.h"

#include "core/base/lock.h"

bool padding_hides(uintptr_t address)
{
    if (!has_paddings)
        return false;
    SCOPED_LOCK;
    const struct padding *padding = padding_at(address);
    return padding &&
           (padding->is_freed || address < padding->user.start || address >= padding->user.end);
}

bool padding_user_range(uintptr_t address, uintptr_t *start, size_t *size)
{
    if (!has_paddings)
        return false;
    SCOPED_LOCK;
    const struct padding *padding = padding_at(address);
    if (padding) {
        *start = padding->user.start;
        *size = padding->user.end - padding->user.start;
    }
    return padding;
}

uintptr_t padding_runtime_start(uintptr_t address)
{
    SCOPED_LOCK;
    const struct padding *padding = padding_at(address);
    return padding && padding->user.start == address ? padding->memory.start : 0;
}

bool padding_next(const struct backend *backend, struct padding *copy)
{
    SCOPED_LOCK;
    const struct padding *padding = padding_from(range_end(&copy->range));
    while (padding && padding->backend != backend)
        padding = padding_from(range_end(&padding->range));
    if (padding)
        *copy = *padding;
    return padding;
}
