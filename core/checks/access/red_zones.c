/*
 * Red zones and freed blocks are filled with poison, and read back from the GPU later. A changed
 * byte is blamed on the launches that pointed to the block since it was last seen intact. Reading
 * costs a round trip, so a launch only marks its blocks as due, and they are read at the next wait
 * that proves the launch to be over.
 */
#include "core/checks/access/red_zones.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/ranges.h"
#include "core/base/rounding.h"
#include "core/findings/findings.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/counters.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/activity.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/order.h"
#include "core/model/paddings.h"
#include "core/model/suballocations.h"
#include "core/queries/host_bytes.h"
#include "core/stacks/stacks.h"

#include <stdlib.h>

enum { MOST_DUE = 64, LONGEST_CHECK = 1 << 20 };

static PER_PROCESS uintptr_t due[MOST_DUE];
static PER_PROCESS size_t due_count;

/* A block is due after a launch from a new site, and after its 1st, 2nd, 4th, 8th ... launch. */
void red_zones_note_launch_locked(const struct block *block, bool site_is_new)
{
    ASSERT_LOCKED();
    if (!paddings_exist() ||
        !(site_is_new || options.fence || is_power_of_two(block->activity->launch_count)))
        return;
    struct padding *padding = padding_at(block->range.start);
    if (padding && !padding->is_due && !padding->is_recycled && due_count < MOST_DUE) {
        padding->is_due = true;
        due[due_count++] = block->range.start;
    }
}

bool red_zones_take_due(const struct backend *backend, struct padding *into)
{
    SCOPED_LOCK;
    for (size_t i = due_count; i-- > 0;) {
        struct padding *padding = padding_at(due[i]);
        const struct block *block = blocks_live_at(due[i]);
        bool is_still_due =
            padding && padding->is_due && !padding->is_freed && block && block->activity;
        if (is_still_due && (padding->backend != backend ||
                             !order_is_finished(block->activity->launches[0].moment)))
            continue;
        due[i] = due[--due_count];
        if (is_still_due) {
            padding->is_due = false;
            *into = *padding;
            padding_readers++;
            return true;
        }
    }
    return false;
}

/*
 * The first address in the span that is not poison, or 0. Only a recycled block is read beyond
 * LONGEST_CHECK, since its scrub has poisoned all of it.
 */
static uintptr_t first_change(struct call *call, const struct padding *padding, uintptr_t start,
                              uintptr_t end)
{
    size_t size = padding->is_kept || end - start < LONGEST_CHECK ? end - start : LONGEST_CHECK;
    char *bytes = size ? malloc(size) : NULL;
    bool was_read = bytes && padding->backend->device_ops->read(
                                 call, padding_slice(padding, start, start + size), bytes);
    size_t length = was_read ? poison_length(bytes, size, start) : size;
    free(bytes);
    return length < size ? start + length : 0;
}

/* Blames the newest launch after `since`: the earlier ones have had more chances to be caught. */
static struct finding blame(const struct call *call, enum finding_kind kind,
                            const struct block *block, moment_t since)
{
    const struct work *launches = block->activity ? block->activity->launches : NULL;
    size_t count = 0;
    while (launches && count < RECENT_LAUNCHES && launches[count].moment > since)
        count++;
    bool is_freed = kind == FINDING_USE_AFTER_FREE;
    if (!count)
        return finding_in_work(&(struct work){call->stack, call->api},
                               is_freed ? REASON_USE_AFTER_FREE_CHANGED_UNSEEN
                                        : REASON_OUT_OF_BOUNDS_CHANGED_UNSEEN,
                               block);
    struct finding finding = finding_in_work(
        launches, is_freed ? REASON_USE_AFTER_FREE_CHANGED : REASON_OUT_OF_BOUNDS_CHANGED, block);
    for (size_t i = 1; i < count; i++)
        finding.rivals[i - 1] = launches[i];
    if (count > 1)
        finding_add_detail(&finding, DETAIL_NUMBER("rivals", count - 1));
    return finding;
}

static void report(struct call *call, const struct padding *seen, enum finding_kind kind,
                   uintptr_t changed)
{
    stack_of(call);
    SCOPED_LOCK;
    const struct block *block = blocks_live_at(seen->user.start);
    block = block ? block : blocks_freed_at(seen->user.start);
    struct padding *padding = padding_at(seen->user.start);
    if (block && padding && !padding->is_spoiled) {
        padding->is_spoiled = true;
        struct finding finding =
            blame(call, kind, block, kind == FINDING_USE_AFTER_FREE ? block->died : seen->checked);
        if (changed < seen->user.start)
            finding_add_detail(&finding, DETAIL_NUMBER("before", seen->user.start - changed));
        else if (changed >= seen->user.end)
            finding_add_detail(&finding, DETAIL_NUMBER("behind", changed - seen->user.end));
        else
            finding_add_detail(&finding, DETAIL_NUMBER("offset", changed - seen->user.start));
        findings_add(&finding);
    }
}

void red_zones_check(struct call *call, const struct padding *seen)
{
    ASSERT_UNLOCKED();
    if (seen->is_spoiled)
        return;
    uintptr_t changed = first_change(call, seen, seen->user.end, seen->zones.end);
    changed = changed ? changed : first_change(call, seen, seen->zones.start, seen->user.start);
    if (changed) {
        report(call, seen, FINDING_OUT_OF_BOUNDS, changed);
        return;
    }
    SCOPED_LOCK;
    struct padding *padding = padding_at(seen->user.start);
    const struct block *block = blocks_live_at(seen->user.start);
    if (padding && block && block->activity && activity_launches_are_finished(block->activity))
        padding->checked = block->activity->launches[0].moment;
}

bool red_zones_poison_freed(struct call *call, const struct padding *padding, bool in_stream)
{
    ASSERT_UNLOCKED();
    /* Poison is written in pairs of bytes. An odd end spills into the red zone, harmlessly. */
    struct device_span body =
        padding_slice(padding, padding->user.start, padding->user.end + padding->user.end % 2);
    if (space_allows(SPACE_HOST, MAY_ACCESS, body.place.space) && body.size > LONGEST_CHECK)
        body.size = LONGEST_CHECK;
    return padding->backend->device_ops->poison(call, body, in_stream);
}

void red_zones_check_freed(struct call *call, const struct padding *seen)
{
    ASSERT_UNLOCKED();
    bool has_poison = FEATURE_IS_ON(poison) && !seen->is_spoiled &&
                      (seen->is_kept || (seen->is_settled && !seen->is_guarded));
    uintptr_t changed = has_poison ? first_change(call, seen, seen->user.start, seen->user.end) : 0;
    if (changed)
        report(call, seen, FINDING_USE_AFTER_FREE, changed);
}

void red_zones_report_suballocation(const struct call *call, uintptr_t address, uintptr_t changed)
{
    SCOPED_LOCK;
    const struct block *block = suballocation_live_at(address);
    if (!block)
        return;
    struct finding finding = blame(call, FINDING_OUT_OF_BOUNDS, block, 0);
    finding_add_detail(&finding, DETAIL_NUMBER("behind", changed - range_end(&block->range)));
    findings_add(&finding);
}
