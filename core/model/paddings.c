/* The index of paddings, by address. A padding begins with its range. */
#include "core/model/paddings.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"

PER_PROCESS atomic_bool has_paddings;
PER_PROCESS atomic_int padding_readers;
static PER_PROCESS struct ranges paddings;

void paddings_await_readers_unlocked(void)
{
    yield_until_zero(&padding_readers);
}

void paddings_insert(struct padding *padding)
{
    ASSERT_LOCKED();
    ranges_insert(&paddings, &padding->range);
    has_paddings = true;
}

void paddings_remove(struct padding *padding)
{
    ASSERT_LOCKED();
    ranges_remove(&paddings, &padding->range);
}

bool paddings_exist(void)
{
    ASSERT_LOCKED();
    return paddings.root;
}

struct padding *padding_at(uintptr_t address)
{
    ASSERT_LOCKED();
    return (struct padding *)ranges_containing(&paddings, address);
}

struct padding *padding_overlapping(uintptr_t start, size_t size)
{
    ASSERT_LOCKED();
    return (struct padding *)ranges_overlapping(&paddings, start, size);
}

struct padding *padding_from(uintptr_t address)
{
    ASSERT_LOCKED();
    return (struct padding *)ranges_ceiling(&paddings, address);
}

void padding_spoil(uintptr_t address)
{
    ASSERT_LOCKED();
    struct padding *padding = padding_at(address);
    if (padding)
        padding->is_spoiled = true;
}
