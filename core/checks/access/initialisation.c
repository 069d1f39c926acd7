/*
 * A read is reported only if nothing can have written the bytes. Copies and memsets are followed
 * exactly, and a launch counts as a write to all of each block that it points to. A kernel may also
 * find blocks by itself, through addresses that are stored in memory. Whenever that is possible,
 * the check gives up on all blocks that exist at the time.
 */
#include "core/checks/access/initialisation.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/findings/findings.h"
#include "core/host/modules.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/checked_kernels.h"
#include "core/interface/counters.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/activity.h"
#include "core/model/argument_uses.h"
#include "core/model/block.h"
#include "core/model/devices.h"
#include "core/model/launch_targets.h"
#include "core/model/totals.h"
#include "core/queries/host_bytes.h"

static PER_PROCESS serial_t last_unknown;   /* blocks up to this one may have been written unseen */
static PER_PROCESS serial_t last_unchecked; /* likewise, by anything but a checked store */
static bool distrusts_variables;

void initialisation_lose_track(void)
{
    ASSERT_LOCKED();
    last_unknown = last_unchecked = serial_last();
}

void initialisation_distrust_variables(void)
{
    ASSERT_LOCKED();
    distrusts_variables = true;
}

bool initialisation_is_host_supplied(const struct block *block)
{
    return block->activity->initialisation.is_host_supplied;
}

static void widen(size_t *start, size_t *end, size_t offset, size_t size)
{
    if (!*end || offset < *start)
        *start = offset;
    if (offset + size > *end)
        *end = offset + size;
}

static void note_write(struct block *block, size_t offset, size_t size, bool is_host_supplied)
{
    struct initialisation_notes *notes = &block->activity->initialisation;
    widen(&notes->written_start, &notes->written_end, offset, size);
    widen(&notes->unseen_start, &notes->unseen_end, offset, size);
    notes->is_host_supplied |= is_host_supplied;
}

/* Whether a kernel may reach other blocks from this address, which lies in `block` or in none. */
static bool may_lead_anywhere(uintptr_t value, const struct block *block, int device)
{
    if (!block)
        return device_reads_pageable(device) || is_near_blocks(value);
    return value != block->range.start ||
           space_allows(SPACE_HOST, MAY_ACCESS, block_place(block).space) || block->exported ||
           allocation_kind_has(block_kind(block), TRAIT_ALIASED) || !block->activity ||
           initialisation_is_host_supplied(block);
}

/* A checked kernel marks the poison that it stores, unless it has accesses that we do not know. */
static void note_checked_write(const struct launch_target *target,
                               const struct checked_kernel *checked, bool is_unbounded)
{
    struct initialisation_notes *notes = &target->block->activity->initialisation;
    const struct kernel_origin *origin = origin_of_word(checked, target->word);
    widen(&notes->written_start, &notes->written_end, 0, target->block->range.size);
    notes->is_host_supplied |= is_unbounded;
    notes->was_updated |= origin ? origin->updates : checked->has_atomics;
}

/* A checked kernel that follows no pointer from memory stays in the blocks that it is given. */
static bool stays_in_block(const struct launch_target *target, const struct checked_kernel *checked)
{
    unsigned uses = uses_of_target(checked, target);
    const struct kernel_origin *origin = origin_of_word(checked, target->word);
    if (!(uses & WORD_IS_WRITTEN))
        return true;
    return origin && !origin->escapes && !checked->has_other_addresses && target->block &&
           target->word.value == target->block->range.start &&
           !block_has(target->block, TRAIT_ALIASED);
}

void initialisation_note_launch(const struct launch_targets *targets,
                                const struct checked_kernel *checked, int device)
{
    ASSERT_LOCKED();
    const struct launch_target *end = targets->items + targets->count;
    bool is_unbounded = targets->is_partial || distrusts_variables || targets->has_others_near ||
                        (targets->has_others && device_reads_pageable(device));
    for (const struct launch_target *each = targets->items; each < end && !is_unbounded; each++)
        is_unbounded = !(checked && stays_in_block(each, checked)) &&
                       may_lead_anywhere(each->word.value, each->block, device);
    bool sees_stores = checked && !(checked->partial_obstacles >> OBSTACLE_SOME_ACCESSES & 1);
    if (is_unbounded && sees_stores && !checked->has_atomics)
        last_unknown = serial_last();
    else if (is_unbounded)
        initialisation_lose_track();
    for (const struct launch_target *each = targets->items; each < end; each++) {
        if (!each->block || !each->block->activity)
            continue;
        if (!sees_stores)
            note_write(each->block, 0, each->block->range.size, is_unbounded);
        else if (uses_of_target(checked, each) & WORD_IS_WRITTEN)
            note_checked_write(each, checked, is_unbounded);
    }
}

void initialisation_note_memset(struct block *target, size_t offset, size_t size)
{
    ASSERT_LOCKED();
    note_write(target, offset, size, false);
}

void initialisation_note_copy(struct block *target, size_t offset, size_t size,
                              const struct block *source)
{
    ASSERT_LOCKED();
    note_write(target, offset, size,
               !source || space_allows(SPACE_HOST, MAY_ACCESS, block_place(source).space) ||
                   initialisation_is_host_supplied(source));
}

static void report(struct finding *finding, size_t offset, size_t size)
{
    finding_add_detail(finding, DETAIL_NUMBER("offset", offset));
    finding_add_detail(finding, DETAIL_NUMBER("length", size));
    findings_add(finding);
}

COLD static void report_unwritten(const struct call *call, const struct block *block, size_t offset,
                                  size_t size)
{
    struct finding finding = finding_in_call(call, REASON_UNINITIALIZED_READ_UNWRITTEN, block);
    report(&finding, offset, size);
}

static bool has_other_writers(const struct block *block)
{
    return !allocation_kind_has(block_kind(block), TRAIT_FOLLOWED) || block->is_carved ||
           space_allows(SPACE_HOST, MAY_ACCESS, block_place(block).space) || block->exported;
}

struct unseen_writes initialisation_unseen_writes(const struct block *block)
{
    ASSERT_LOCKED();
    if (!block || has_other_writers(block))
        return (struct unseen_writes){.end = UINTPTR_MAX};
    const struct initialisation_notes *notes =
        block->activity ? &block->activity->initialisation : &(struct initialisation_notes){0};
    return (struct unseen_writes){
        .start = block->range.start + notes->unseen_start,
        .end = notes->unseen_end ? block->range.start + notes->unseen_end : 0,
        .may_be_anywhere = notes->was_updated || block->serial <= last_unchecked ||
                           modules_include_communicator()};
}

static bool may_be_written(const struct block *block, size_t offset, size_t size)
{
    if (has_other_writers(block) || block->serial <= last_unknown || modules_include_communicator())
        return true;
    const struct initialisation_notes *notes =
        block->activity ? &block->activity->initialisation : NULL;
    return notes && offset < notes->written_end && offset + size > notes->written_start;
}

bool initialisation_check_read(const struct call *call, const struct block *block, size_t offset,
                               size_t size)
{
    ASSERT_LOCKED();
    if (may_be_written(block, offset, size))
        return false;
    report_unwritten(call, block, offset, size);
    return true;
}

NOINLINE void initialisation_check_poison(const struct work *copy, const struct block *block,
                                          size_t offset, const void *bytes, size_t size)
{
    ASSERT_LOCKED();
    enum { FEWEST_TO_PROVE = 4 };
    if (size >= FEWEST_TO_PROVE &&
        poison_length(bytes, size, block->range.start + offset) == size) {
        struct finding finding = finding_in_work(copy, REASON_UNINITIALIZED_READ_POISON, block);
        report(&finding, offset, size);
    }
}
