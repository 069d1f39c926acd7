/* A hash table with open addressing. Nothing is ever removed, so readers need no lock. */
#include "core/base/memo.h"

#include "core/base/lock.h"
#include <stdatomic.h>
#include <stddef.h>

/* Most programs fit into the first table, whose few pages stay in the processor's caches. */
enum { FEW = 1 << 11, MANY = 1 << 15 };

static struct slot {
    _Atomic uint64_t
        key; /* stored after the answer, and with bit 0 set, since 0 is an empty slot */
    const void *answer;
} few[FEW], many[MANY];
static atomic_uint used;

static struct slot *slot_in(struct slot *slots, size_t count, uint64_t key)
{
    size_t at = (key >> 32) % count;
    for (uint64_t seen; (seen = slots[at].key) && seen != key;)
        at = (at + 1) % count;
    return &slots[at];
}

static struct slot *slot_for(uint64_t key)
{
    struct slot *slot = slot_in(few, FEW, key);
    return slot->key == key || used < FEW / 2 ? slot : slot_in(many, MANY, key);
}

const void *memo_find(uint64_t key)
{
    const struct slot *slot = slot_for(key | 1);
    return slot->key == (key | 1) ? slot->answer : NULL;
}

bool memo_has_room(void)
{
    return used < MANY / 2;
}

void memo_add(uint64_t key, const void *answer)
{
    ASSERT_LOCKED();
    struct slot *slot = slot_for(key | 1);
    if (answer && !slot->key && memo_has_room()) {
        slot->answer = answer;
        slot->key = key | 1;
        used++;
    }
}
