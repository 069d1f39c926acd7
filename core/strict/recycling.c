/*
 * To map, poison, read back and unmap a block takes some ten calls of the driver and three waits. A
 * loop that allocates would pay that in every turn. So once a line has freed many blocks of one
 * size, its blocks stay as they are, and go round in a ring of their own:
 *
 *  1. At the free, a scrub looks at the block's red zones and poisons its body.
 *  2. The block rests while DEPTH more are freed. That is its quarantine.
 *  3. A later free's scrub also makes sure that all its poison is still there.
 *  4. When that is known to be over, the next request gets the block, with no call at all.
 *
 * A scrub is one launch that nobody waits for, and it only raises a flag. A flagged block is read
 * back and reported as any other. Scrubs are left out while the GPU has been given no work that
 * could write.
 *
 * A block that stays mapped does not trap a late read. So a line's first blocks, and its 128th,
 * 256th and so on, still go through the quarantine.
 */
#include "core/strict/recycling.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/rounding.h"
#include "core/base/table.h"
#include "core/checks/access/red_zones.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/counters.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/order.h"
#include "core/model/paddings.h"
#include "core/model/totals.h"
#include "core/queries/breadcrumbs.h"
#include "core/stacks/stacks.h"
#include "core/strict/budget.h"
#include "core/strict/quarantine.h"

#include <string.h>

enum {
    FIRST_FREES = 64,
    DEPTH = 32,
    LEAST_DEPTH = 3, /* where the budget is nearly spent */
    PLACES = 64, /* in a ring; those beyond DEPTH are for blocks whose last scrub is under way */
    LOOPS = 256,
    FREES_TO_OUTLIVE = 256, /* a loop is over if others have freed so many blocks since it did */
    LARGEST = 16 << 20,
    ALIGNMENT = 512,
    SHARE_OF_BUDGET = 4,
};

struct kept {
    struct padding *padding;
    moment_t scrubbed; /* when its last scrub was queued in a stream, or 0 if none is under way */
    /* The number of a scrub on our own stream that is not known to be over, or 0. */
    uint64_t awaited;
};

static PER_PROCESS struct loop {
    struct loop_key key;
    uint64_t frees, last_free;             /* how many it has had, and free_count at the last one */
    uint64_t oldest, next_to_verify, next; /* indices into the ring, modulo PLACES */
    bool is_busy;                          /* a thread is queueing a scrub */
    struct kept *ring;
} loops[LOOPS];
static PER_PROCESS uint32_t (*flags)[PLACES]; /* raised by scrubs; by loop and place */
static PER_PROCESS size_t kept_bytes;
static PER_PROCESS uint64_t free_count, scrub_count;
static PER_PROCESS bool is_crowded; /* a loop was refused for the room that others take */
static PER_PROCESS bool has_failed; /* a scrub could not be queued, so no more blocks are kept */

static struct loop *loop_for(struct loop_key key)
{
    return &loops[table_hash(&key, sizeof key) % LOOPS];
}

static bool has_key(const struct loop *loop, struct loop_key key)
{
    return memcmp(&loop->key, &key, sizeof key) == 0;
}

static bool budget_holds(size_t more)
{
    return kept_bytes + more <= budget_as_last_asked() / SHARE_OF_BUDGET;
}

static uint32_t *flag_of(const struct loop *loop, uint64_t index)
{
    return &flags[loop - loops][index % PLACES];
}

struct loop_key recycling_key(struct call *call, const struct allocation *allocation)
{
    bool is_pooled = allocation->kind == BLOCK_POOLED;
    if (!call->backend->device_ops->scrub || allocation->size > LARGEST ||
        allocation->place.space != SPACE_DEVICE ||
        !(is_pooled || allocation->kind == BLOCK_DEVICE) || call->stream == STREAM_PER_THREAD ||
        !FEATURE_IS_ON(poison) || !FEATURE_IS_ON(red_zones) || !FEATURE_IS_ON(quarantine) ||
        options.exact_end || options.fence)
        return (struct loop_key){0};
    uintptr_t context = allocation->context ? allocation->context : allocation->made_in;
    return (struct loop_key){.stack = stack_of(call),
                             .size = round_up(allocation->size, ALIGNMENT),
                             .context = context,
                             .stream = call->stream,
                             .pool = allocation->owner};
}

/* ---- Handing out ---- */

static bool is_ready(const struct kept *kept)
{
    return !kept->awaited && (!kept->scrubbed || order_is_finished(kept->scrubbed) ||
                              breadcrumb_was_reached(kept->scrubbed));
}

static struct padding *take_oldest(struct loop *loop)
{
    struct padding *padding = loop->ring[loop->oldest++ % PLACES].padding;
    loop->next_to_verify =
        loop->next_to_verify < loop->oldest ? loop->oldest : loop->next_to_verify;
    kept_bytes -= padding->memory.size;
    return padding;
}

/* These two take a padding that the quarantine expects. */
static void pass_on_unread(struct padding *padding)
{
    {
        SCOPED_LOCK;
        padding->is_freed_in_stream &= padding->is_kept; /* or the quarantine would not poison it */
        padding->is_kept = false;
    }
    quarantine_admit_expected(padding);
}

static void pass_on(struct call *call, struct padding *padding)
{
    if (padding->is_kept) /* first, since that names the launch for an overrun */
        red_zones_check(call, padding);
    red_zones_check_freed(call, padding);
    pass_on_unread(padding);
}

bool recycling_supply(struct call *call, struct allocation *allocation, struct loop_key key)
{
    ASSERT_UNLOCKED();
    struct padding *padding = NULL;
    {
        SCOPED_LOCK;
        struct loop *loop = loop_for(key);
        if (!key.stack || !has_key(loop, key) || loop->is_busy ||
            loop->oldest == loop->next_to_verify || !is_ready(&loop->ring[loop->oldest % PLACES]))
            return false;
        bool is_flagged = *(volatile uint32_t *)flag_of(loop, loop->oldest);
        padding = take_oldest(loop);
        if (!is_flagged && !padding->is_spoiled) {
            allocation->address = padding->memory.start;
            allocation->total = padding->memory.size;
            allocation->front = padding->user.start - padding->memory.start;
            allocation->guard = padding->memory.start - padding->range.start;
            allocation->is_recycled = true;
            quarantine_forget_locked(padding);
            return true;
        }
        quarantine_expect_locked(padding);
    }
    pass_on(call, padding);
    return false;
}

/* ---- Taking in ---- */

bool recycling_wants_locked(const struct call *call, struct padding *padding)
{
    ASSERT_LOCKED();
    struct loop *loop = loop_for(padding->loop);
    const struct block *block = blocks_live_at(padding->user.start);
    if (has_failed || !padding->loop.stack || padding->loop.stream != call->stream ||
        padding->is_spoiled || !block || block->exported)
        return false;
    free_count++;
    if (!has_key(loop, padding->loop)) {
        if (loop->oldest != loop->next || loop->is_busy) {
            is_crowded = true;
            return false;
        }
        loop->key = padding->loop;
        loop->frees = 0;
    }
    loop->frees++;
    loop->last_free = free_count;
    padding->scrubs_before_free = scrub_count;
    bool is_wanted = loop->frees > FIRST_FREES && !is_power_of_two(loop->frees) &&
                     loop->next - loop->oldest < PLACES;
    is_crowded |= is_wanted && !budget_holds(padding->memory.size);
    return is_wanted && budget_holds(padding->memory.size);
}

/* The scrub for a free, and the ring that waits for it. */
struct job {
    struct loop *loop;
    struct scrub scrub;
    struct kept *freed, *verified;
};

static bool has_room(struct loop *loop)
{
    if (!flags)
        flags = arena_allocate(LOOPS * sizeof *flags); /* a mapping of its own */
    if (!loop->ring)
        loop->ring = arena_allocate(PLACES * sizeof *loop->ring);
    return flags && loop->ring && !loop->is_busy && loop->next - loop->oldest < PLACES;
}

/* Puts the block into its loop's ring, and works out the scrub. `loop` is NULL if it cannot. */
static struct job plan(const struct call *call, uintptr_t address, bool device_is_idle)
{
    SCOPED_LOCK;
    struct padding *padding = padding_at(address);
    struct loop *loop = padding ? loop_for(padding->loop) : NULL;
    if (!loop || !has_key(loop, padding->loop) || !has_room(loop) ||
        !(call->stream || (device_is_idle && padding->context == call->context &&
                           padding->memory.place.device == call->device)))
        return (struct job){0};
    /* Another thread may have queued a scrub since this free began to wait for the device. */
    for (uint64_t i = loop->oldest; !call->stream && i < loop->next_to_verify; i++)
        if (loop->ring[i % PLACES].awaited <= padding->scrubs_before_free)
            loop->ring[i % PLACES].awaited = 0;
    struct job job = {loop,
                      {.context = padding->memory.context,
                       .in_stream = call->stream,
                       .flags = {(uintptr_t)flags, LOOPS * sizeof *flags}}};
    *flag_of(loop, loop->next) = 0;
    if (padding->clean_at != totals_of_writers()) {
        job.scrub.zones = padding_slice(padding, padding->zones.start, padding->zones.end);
        job.scrub.body = padding_slice(padding, padding->user.start, padding->user.end);
        job.scrub.flag = flag_of(loop, loop->next);
        job.freed = &loop->ring[loop->next % PLACES];
    }
    padding->clean_at = totals_of_writers();
    padding->is_kept = job.freed; /* without a scrub, an unseen write may have changed it */
    kept_bytes += padding->memory.size;
    loop->ring[loop->next++ % PLACES] = (struct kept){padding};
    if (loop->next - loop->next_to_verify >
        (budget_holds(3 * padding->memory.size) ? DEPTH : LEAST_DEPTH)) {
        uint64_t index = loop->next_to_verify++;
        const struct padding *rested = loop->ring[index % PLACES].padding;
        if (rested->clean_at != totals_of_writers()) {
            job.scrub.rested = padding_slice(rested, rested->zones.start, rested->zones.end);
            job.scrub.rested_flag = flag_of(loop, index);
            job.verified = &loop->ring[index % PLACES];
        }
    }
    loop->is_busy = job.freed || job.verified;
    return job;
}

static void note_scrub(const struct call *call, struct kept *kept)
{
    kept->scrubbed = call->stream ? call->moment : 0;
    kept->awaited = call->stream ? 0 : scrub_count;
}

static void conclude(const struct call *call, struct job job, bool is_queued)
{
    SCOPED_LOCK;
    scrub_count++;
    if (job.freed)
        note_scrub(call, job.freed);
    if (job.verified)
        note_scrub(call, job.verified);
    has_failed |= !is_queued;
    if (!is_queued && job.freed) { /* its body still has the program's data */
        job.freed->padding->is_kept = false;
        *job.scrub.flag = 1;
    }
    if (!is_queued && job.verified)
        *job.scrub.rested_flag = 1;
    job.loop->is_busy = false;
}

bool recycling_keep(struct call *call, uintptr_t address, bool device_is_idle)
{
    ASSERT_UNLOCKED();
    struct job job = plan(call, address, device_is_idle);
    if (job.freed || job.verified)
        conclude(call, job, call->backend->device_ops->scrub(call, &job.scrub));
    return job.loop;
}

/* ---- Giving up ---- */

/* A block whose scrub may be under way cannot be read back for it. */
static struct padding *take_unverified(struct loop *loop)
{
    bool may_be_pending = loop->key.stream && !is_ready(&loop->ring[loop->oldest % PLACES]);
    struct padding *padding = take_oldest(loop);
    padding->is_kept &= !may_be_pending;
    quarantine_expect_locked(padding);
    return padding;
}

static bool has_block_of(const struct loop *loop, const struct call *call)
{
    return loop->oldest != loop->next && !loop->is_busy &&
           loop->ring[loop->oldest % PLACES].padding->backend == call->backend;
}

static struct padding *take_abandoned(const struct call *call)
{
    SCOPED_LOCK;
    for (struct loop *loop = loops; is_crowded && loop < loops + LOOPS; loop++)
        if (has_block_of(loop, call) && free_count - loop->last_free > FREES_TO_OUTLIVE)
            return take_unverified(loop);
    is_crowded = false;
    return NULL;
}

void recycling_make_room(struct call *call)
{
    ASSERT_UNLOCKED();
    for (struct padding *padding; (padding = take_abandoned(call));)
        pass_on(call, padding);
}

static struct padding *take_any(const struct call *call, uintptr_t context)
{
    SCOPED_LOCK;
    for (struct loop *loop = loops; kept_bytes && loop < loops + LOOPS; loop++)
        if (has_block_of(loop, call) && (!context || loop->key.context == context))
            return take_unverified(loop);
    return NULL;
}

void recycling_empty(struct call *call, uintptr_t context)
{
    ASSERT_UNLOCKED();
    for (struct padding *padding; (padding = take_any(call, context));)
        pass_on(call, padding);
}

void recycling_drop_context(const struct call *call, uintptr_t context)
{
    ASSERT_UNLOCKED();
    for (struct padding *padding; (padding = take_any(call, context));)
        pass_on_unread(padding);
}
