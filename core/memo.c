/* Open addressing, and nothing is ever removed. */
#include "core/memo.h"

#include <stdatomic.h>
#include <stddef.h>

enum { SLOTS = 1 << 15 };

static struct slot {
    _Atomic uint64_t key; /* set last */
    const void *answer;
} slots[SLOTS];
static atomic_uint used;

static struct slot *slot_for(uint64_t key)
{
    size_t at = (key >> 32) % SLOTS;
    for (uint64_t seen; (seen = slots[at].key) && seen != key;)
        at = (at + 1) % SLOTS;
    return &slots[at];
}

const void *memo_find(uint64_t key)
{
    const struct slot *slot = slot_for(key | 1);
    return slot->key == (key | 1) ? slot->answer : NULL;
}

bool memo_has_room(void)
{
    return used < SLOTS / 2;
}

void memo_add(uint64_t key, const void *answer)
{
    struct slot *slot = slot_for(key | 1);
    if (answer && !slot->key && memo_has_room()) {
        slot->answer = answer;
        slot->key = key | 1;
        used++;
    }
}
