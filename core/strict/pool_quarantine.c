/*
 * A framework frees a tensor where we cannot step in, so the quarantine acts at the reuse. If the
 * pool hands out bytes where a tensor began that was freed only a few allocations ago, the back end
 * withholds that block and asks the pool again. The freed tensor's record then stays in place, so a
 * stale pointer to it is known for what it is. The block goes back to the pool once the free is old
 * enough, or as soon as memory runs short.
 */
#include "core/strict/pool_quarantine.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/ranges.h"
#include "core/checks/access/conflicts.h"
#include "core/interface/counters.h"
#include "core/interface/operations.h"
#include "core/model/block.h"
#include "core/model/order.h"
#include "core/model/suballocations.h"
#include "core/strict/budget.h"

#include <string.h>

enum {
    TERM = 128, /* allocations, for which a freed address stays out of use */
    MOST_WITHHELD = 256,
    SHARE_OF_BUDGET = 4,
};

struct withheld {
    struct range range;
    pool_give_back *give_back;
    moment_t freed_at;
    int device;
};

static PER_PROCESS struct {
    struct withheld blocks[MOST_WITHHELD];
    size_t count, bytes;
    moment_t allocations[TERM]; /* when the latest were made; a ring */
    size_t oldest;              /* its index of the earliest */
} state;

/* What was freed before this moment may be handed out again. */
static moment_t horizon(void)
{
    return state.allocations[state.oldest];
}

/* Chooses the blocks of one pool or, with NULL for that, those of one GPU. */
struct choice {
    pool_give_back *give_back;
    int device;
    moment_t freed_before;
};

/* Removes one such block from the list. False if there is none. */
static bool take(struct choice choice, struct withheld *taken)
{
    SCOPED_LOCK;
    for (struct withheld *each = state.blocks; each < state.blocks + state.count; each++) {
        if (each->freed_at < choice.freed_before &&
            (choice.give_back ? each->give_back == choice.give_back
                              : each->device == choice.device)) {
            *taken = *each;
            *each = state.blocks[--state.count];
            state.bytes -= taken->range.size;
            return true;
        }
    }
    return false;
}

static void give_back_all(struct choice choice)
{
    ASSERT_UNLOCKED();
    for (struct withheld block; take(choice, &block);)
        block.give_back(block.range.start);
}

/* Returns the new horizon. */
static moment_t note_allocation(void)
{
    SCOPED_LOCK;
    state.allocations[state.oldest] = order_now();
    state.oldest = (state.oldest + 1) % TERM;
    return horizon();
}

void pool_quarantine_advance(pool_give_back *give_back)
{
    moment_t before = budget_is_withdrawn() ? UINT64_MAX : note_allocation();
    give_back_all((struct choice){.give_back = give_back, .freed_before = before});
}

void pool_quarantine_empty(pool_give_back *give_back)
{
    give_back_all((struct choice){.give_back = give_back, .freed_before = UINT64_MAX});
}

void pool_quarantine_empty_device(int device)
{
    give_back_all((struct choice){.device = device, .freed_before = UINT64_MAX});
}

/*
 * When the youngest tensor that began in the range was freed. 0 if none did, and also if another
 * stream may still be using one: that race shows only if the memory is reused.
 */
static moment_t latest_free_in(struct range range, uintptr_t stream)
{
    moment_t latest = 0;
    for (const struct block *each = suballocation_from(range.start);
         each && each->range.start < range_end(&range);
         each = suballocation_from(range_end(&each->range))) {
        if (conflicts_is_pending_elsewhere(each, stream))
            return 0;
        latest = each->died > latest ? each->died : latest;
    }
    return latest;
}

bool pool_quarantine_admit(struct range range, uintptr_t stream, pool_give_back *give_back)
{
    SCOPED_LOCK;
    if (state.count == MOST_WITHHELD ||
        state.bytes + range.size > budget_as_last_asked() / SHARE_OF_BUDGET)
        return false;
    moment_t freed_at = latest_free_in(range, stream);
    if (freed_at <= horizon())
        return false;
    int device = block_place(suballocation_from(range.start)).device;
    state.blocks[state.count++] = (struct withheld){
        .range = range, .give_back = give_back, .freed_at = freed_at, .device = device};
    state.bytes += range.size;
    return true;
}
