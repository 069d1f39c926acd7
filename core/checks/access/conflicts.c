/*
 * Each allocation keeps its last few uses: the operands of launches, and the sides of copies. A new
 * use is held against those that stream order does not put before it. Weights are read on many
 * streams, and streams share a tensor by halves, so two uses conflict only if one is known to write
 * and both are known to reach the same byte. A forgotten wait_stream looks like that.
 *
 * A pool hands freed memory out again at once, which is right for the work on its own stream. If
 * another stream may still be using the old tensor, the new one remembers it as its predecessor.
 * That is no race yet, since the program may wait before it touches the new tensor. So the first
 * use of the new one decides: it must come after the uses of the old. A forgotten record_stream
 * fails this. With record_stream, the pool has queried an event, so we know that the work is over.
 */
#include "core/checks/access/conflicts.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/checks/access/races.h"
#include "core/interface/call.h"
#include "core/interface/copy_geometry.h"
#include "core/interface/counters.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/activity.h"
#include "core/model/block.h"
#include "core/model/candidates.h"
#include "core/model/operand_rules.h"
#include "core/model/operands.h"
#include "core/model/order.h"

/* What a pool had handed out in the same memory, with the work that may still be using it. */
struct predecessor {
    struct block block; /* a copy */
    struct work work[RECENT_USES];
};

static bool is_ordered(const struct work *earlier, const struct work *later)
{
    return moment_timeline(earlier->moment) == moment_timeline(later->moment) ||
           order_precedes(earlier->moment, later->moment);
}

static bool may_be_running(const struct work *work)
{
    return !order_may_be_finished(work->moment);
}

static bool is_copy(const struct use *use)
{
    return !use->work.kernel;
}

static bool is_pinned(const struct block *block)
{
    return block_place(block).space == SPACE_PINNED;
}

/* Whether a write meets a kernel that was given the block, and may use any part of it. */
static bool meets_any_use(const struct use *write, const struct use *other,
                          const struct block *block)
{
    if (is_pinned(block))
        return false;
    if (is_copy(write))
        return write->size == block->range.size;
    return write->start == other->start && !block->activity->conflicts.is_used_in_parts;
}

static bool overwrites(const struct use *write, const struct use *other, const struct block *block)
{
    if (write->access != ACCESS_WRITES)
        return false;
    if (other->access == ACCESS_USES)
        return meets_any_use(write, other, block);
    /* Each stream may upload the same constants for itself, or clear the same flag. */
    if (is_copy(write) && is_copy(other) && other->access == ACCESS_WRITES &&
        write->source == other->source)
        return false;
    return write->start < other->start + other->size && other->start < write->start + write->size;
}

COLD static void check_pair(const struct call *call, const struct use *earlier,
                            const struct use *use, const struct block *block)
{
    bool follows_write = overwrites(earlier, use, block);
    if (follows_write || overwrites(use, earlier, block))
        races_report_once(
            call, &use->work, &earlier->work,
            follows_write ? REASON_STREAM_RACE_AFTER_WRITE : REASON_STREAM_RACE_AFTER_READ, block);
}

/* The host must have filled the source of a first upload, and no stream's order holds it back. */
static bool shows_write_by_host(const struct use *first, const struct block *block)
{
    return is_pinned(block) && is_copy(first) && first->access == ACCESS_READS &&
           !block->activity->launch_count;
}

COLD static void check_predecessor(const struct call *call, const struct use *first,
                                   const struct block *block)
{
    struct predecessor *old = block->activity->conflicts.predecessor;
    for (const struct work *work = old->work; work < old->work + RECENT_USES; work++) {
        if (shows_write_by_host(first, block) && may_be_running(work))
            races_report_once(call, &first->work, work, REASON_STREAM_RACE_REUSE_BY_HOST,
                              &old->block);
        else if (!is_ordered(work, &first->work))
            races_report_once(call, &first->work, work, REASON_STREAM_RACE_REUSE, &old->block);
    }
    arena_free(old, sizeof *old);
    block->activity->conflicts.predecessor = NULL;
}

/*
 * What it would cost to forget the earlier use for this one: nothing for a repeat, least for the
 * oldest.
 */
static moment_t worth(const struct use *earlier, const struct use *use)
{
    bool repeats = earlier->start == use->start && earlier->size == use->size &&
                   earlier->access == use->access;
    return repeats ? 0 : earlier->work.moment + 1;
}

/* The use replaces one that comes before it, so that the last use of each other stream stays. */
static void check_and_note(const struct call *call, const struct use *use, struct block *block)
{
    if (block->freed || !activity_of(block))
        return;
    struct conflict_notes *notes = &block->activity->conflicts;
    notes->is_used_in_parts |= use->start != block->range.start;
    if (notes->predecessor)
        check_predecessor(call, use, block);
    struct use *place = NULL;
    for (struct use *each = notes->uses; each < notes->uses + RECENT_USES; each++) {
        if (!is_ordered(&each->work, &use->work))
            check_pair(call, each, use, block);
        else if (!place || worth(each, use) < worth(place, use))
            place = each;
        if (!each->work.moment)
            break;
    }
    *(place ? place : notes->uses) = *use;
}

void conflicts_check_launch(const struct call *call, const struct work *work,
                            const struct launch *launch, const struct pointer_candidates *words)
{
    static struct operands operands; /* under the lock */
    ASSERT_LOCKED();
    operands_find(&operands, launch, words);
    for (uint32_t i = 0; work->moment && i < operands.count; i++) {
        const struct operand *operand = &operands.items[i];
        struct use use = {
            .work = *work, .start = operand->word.value, .size = 1, .access = operand->access};
        check_and_note(call, &use, operand->block);
    }
}

/* Two copies may take different columns of the same rows, so only a copy's first row is sure. */
static void check_side(const struct call *call, const struct copy *copy, const struct side *side,
                       struct copied_bytes bytes, struct use use)
{
    struct block *block = side->stated == STATED_ARRAY ? NULL : operand_block_at(bytes.start);
    /* Programs poll their own pinned memory to learn that a copy is over. */
    if (!block || (is_pinned(block) && !block->pool))
        return;
    use.work = call_work(call);
    use.start = bytes.start;
    use.size = copy_sure_size(copy, bytes);
    check_and_note(call, &use, block);
}

void conflicts_check_copy(const struct call *call, const struct copy *copy, struct copied_bytes to,
                          struct copied_bytes from)
{
    ASSERT_LOCKED();
    if (!call->moment || copy->is_replayed)
        return;
    if (!copy->is_memset)
        check_side(call, copy, &copy->from, from, (struct use){.access = ACCESS_READS});
    check_side(call, copy, &copy->to, to,
               (struct use){.access = ACCESS_WRITES, .source = copy->is_memset ? 0 : from.start});
}

static bool is_pending_elsewhere(const struct work *work, uintptr_t stream)
{
    return work->moment && !order_is_of_stream(work->moment, stream) && may_be_running(work);
}

COLD static void inherit(struct block *successor, const struct block *freed)
{
    if (!activity_of(successor) || successor->activity->conflicts.predecessor)
        return;
    struct predecessor *old = arena_allocate(sizeof *old);
    if (!old)
        return;
    const struct conflict_notes *notes = &freed->activity->conflicts;
    if (notes->predecessor) { /* the freed one was never used */
        *old = *notes->predecessor;
    } else {
        old->block = *freed;
        for (size_t i = 0; i < RECENT_USES; i++)
            if (is_pending_elsewhere(&notes->uses[i].work, successor->stream))
                old->work[i] = notes->uses[i].work;
    }
    successor->activity->conflicts.predecessor = old;
    successor->activity->conflicts.predecessor_size = sizeof *old;
}

bool conflicts_is_pending_elsewhere(const struct block *block, uintptr_t stream)
{
    ASSERT_LOCKED();
    const struct conflict_notes *notes = block->activity ? &block->activity->conflicts : NULL;
    for (size_t i = 0; notes && i < RECENT_USES; i++) {
        const struct work *work =
            notes->predecessor ? &notes->predecessor->work[i] : &notes->uses[i].work;
        if (is_pending_elsewhere(work, stream))
            return true;
    }
    return false;
}

void conflicts_note_reuse(const struct block *freed, const struct block *successor, void *record)
{
    if (conflicts_is_pending_elsewhere(freed, successor->stream))
        inherit(record, freed);
}
