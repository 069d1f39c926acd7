/*
 * Each side of a copy is first looked up among the live blocks, which settles nearly all. If it
 * lies in none, the runtime is asked. Memory that the runtime owns was allocated unseen, and its
 * bounds count only if the runtime then refuses the copy. An address that the runtime disowns is
 * pageable memory, a freed block or a stray pointer, and the system's map of the process tells
 * which.
 */
#include "core/checks/access/copy_bounds.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/ranges.h"
#include "core/findings/findings.h"
#include "core/host/address_space.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/copy_geometry.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/devices.h"
#include "core/model/innermost.h"
#include "core/model/paddings.h"
#include "core/model/readable.h"
#include "core/model/resources.h"
#include "core/queries/device_traits.h"
#include "core/queries/locate.h"
#include "core/queries/padding_lookups.h"

/* A copy that begins this near to a block's end is taken to have been meant for that block. */
enum { NEAR = 4096 };

/* One side of a copy, and the bytes from its first to its last. */
struct access {
    struct call *call;
    const struct copy *copy;
    struct side *side;
    uintptr_t start;
    size_t size;
};

static struct access access_of(struct call *call, const struct copy *copy, struct side *side)
{
    struct copied_bytes bytes = copy_side_bytes(copy, side);
    return (struct access){
        .call = call, .copy = copy, .side = side, .start = bytes.start, .size = bytes.size};
}

static struct finding finding_for(const struct access *access, enum finding_reason reason,
                                  const struct block *block)
{
    struct finding finding = finding_in_call(access->call, reason, block);
    bool writes = access->side == &access->copy->to;
    finding_add_detail(&finding, DETAIL_TEXT("side", writes ? "destination" : "source"));
    if (!block)
        finding.bytes = access->size;
    return finding;
}

/* `excess` is how many of the bytes lie outside the block, or 0 if that is not the trouble. */
COLD static void report(const struct access *access, enum finding_reason reason,
                        const struct block *block, size_t excess)
{
    struct finding finding = finding_for(access, reason, block);
    finding_add_detail(&finding, DETAIL_ADDRESS("address", access->start));
    finding_add_detail(&finding, DETAIL_NUMBER("length", access->size));
    if (block && access->start >= block->range.start)
        finding_add_detail(&finding, DETAIL_NUMBER("offset", access->start - block->range.start));
    if (excess)
        finding_add_detail(&finding, DETAIL_NUMBER("excess", excess));
    if (block && finding.key.kind != FINDING_COPY_DIRECTION)
        padding_spoil(block->range.start);
    findings_add(&finding);
}

/* The excess of an access that begins this far behind a block. The sum saturates. */
static size_t excess_behind(const struct access *access, size_t behind)
{
    return multiply_add(behind, 1, access->size);
}

static void check_direction(const struct access *access, const struct block *block)
{
    const struct side *side = access->side;
    if (side->stated == STATED_NOTHING)
        return;
    enum space stated = side->stated == STATED_HOST ? SPACE_HOST : SPACE_DEVICE;
    if (!space_allows(stated, MAY_ACCESS, side->place.space))
        report(access,
               stated == SPACE_HOST ? REASON_COPY_DIRECTION_NOT_HOST
                                    : REASON_COPY_DIRECTION_NOT_DEVICE,
               block, 0);
}

/* The bytes from `start` to the end of the block, and of mappings that follow it end to end. */
static size_t room_from(const struct block *block, uintptr_t start, size_t wanted)
{
    size_t room = range_end(&block->range) - start;
    while (room < wanted && allocation_kind_has(block_kind(block), TRAIT_JOINS)) {
        block = blocks_live_at(start + room);
        if (!block || !allocation_kind_has(block_kind(block), TRAIT_JOINS))
            break;
        room += block->range.size;
    }
    return room;
}

/* A pool may work on all of its range, or all of one of its blocks. */
static bool covers_pool(const struct access *access, const struct block *suballocation,
                        const struct block *block)
{
    const struct pool *pool = suballocation->pool;
    if (!pool)
        return false;
    if (pool->range.size)
        return access->start == pool->range.start && access->size >= pool->range.size;
    return block && access->start == block->range.start && access->size == block->range.size;
}

/* Says whether the access, which begins in the suballocation or in its slack, was reported. */
NOINLINE static bool check_suballocation(const struct access *access,
                                         const struct block *suballocation,
                                         const struct block *block)
{
    /* A graph was built with the tensors of its time, which need not be those of today. */
    if ((access->call->is_replay && block_has(suballocation, TRAIT_CACHED)) ||
        block_kind(suballocation) == SUBALLOCATION_OF_FRAMEWORK ||
        covers_pool(access, suballocation, block))
        return false;
    const struct pool *pool = suballocation->pool;
    size_t offset = access->start - suballocation->range.start;
    size_t size = pool && pool->lends_slack ? suballocation->rounded : suballocation->range.size;
    if (suballocation->freed && pool)
        report(access, REASON_USE_AFTER_FREE_COPY, suballocation, 0);
    else if (!suballocation->freed && excess_behind(access, offset) > size)
        report(access, REASON_OUT_OF_BOUNDS_OVERRUN, suballocation,
               excess_behind(access, offset) - size);
    else
        return false;
    return true;
}

static void check_in_block(const struct access *access, const struct block *block, bool is_reported)
{
    size_t room = room_from(block, access->start, access->size);
    access->side->place = block_place(block);
    access->side->is_readable = readable_by_promise(block, access->start, access->size);
    /* The memory behind a registered range is the program's too, and a runtime may copy it. */
    if (allocation_kind_has(block_kind(block), TRAIT_BORROWED))
        access->side->foreign = (struct location){.start = access->start, .size = room};
    else if (access->size > room && is_reported)
        padding_spoil(block->range.start);
    else if (access->size > room)
        report(access, REASON_OUT_OF_BOUNDS_OVERRUN, block, access->size - room);
    check_direction(access, block);
}

NOINLINE static void check_array(const struct access *access)
{
    const struct side *side = access->side;
    const struct resource *array = resources_find((struct handle){.value = side->address});
    access->side->place = array ? array->site->key.place : place_of(SPACE_DEVICE, NO_DEVICE);
    if (!array || !array->extent.width)
        return;
    struct extent wanted = access->copy->extent, have = array->extent;
    if (access->copy->wraps)
        have.width *= side->y < have.height ? have.height - side->y : 0;
    if (side->x + wanted.width <= have.width && side->y + wanted.height <= have.height &&
        side->z + wanted.depth <= have.depth)
        return;
    struct finding finding = finding_for(access, REASON_OUT_OF_BOUNDS_ARRAY, NULL);
    finding.key.site = array->site;
    finding_add_detail(&finding, DETAIL_NUMBER("width", array->extent.width));
    finding_add_detail(&finding, DETAIL_NUMBER("height", have.height));
    finding_add_detail(&finding, DETAIL_NUMBER("depth", have.depth));
    findings_add(&finding);
}

/* Where a call takes a base and an offset, the base says which block was meant. */
static bool offset_leaves_block(const struct access *access)
{
    uintptr_t base = access->side->address;
    const struct block *block = access->start > base ? blocks_live_at(base) : NULL;
    if (!block || allocation_kind_has(block_kind(block), TRAIT_BORROWED | TRAIT_JOINS) ||
        access->start < range_end(&block->range))
        return false;
    access->side->place = block_place(block);
    size_t behind = access->start - range_end(&block->range);
    report(access, REASON_OUT_OF_BOUNDS_OVERRUN, block, excess_behind(access, behind));
    return true;
}

/* Returns false if the side is no array and lies in no live block. */
static bool check_known(const struct access *access)
{
    if (access->side->stated == STATED_ARRAY) {
        check_array(access);
        return true;
    }
    if (offset_leaves_block(access))
        return true;
    const struct block *block = cached_block_at(access->start);
    const struct block *inner = innermost_around(block, access->start);
    bool is_reported = inner && check_suballocation(access, inner, block);
    if (block)
        check_in_block(access, block, is_reported);
    return block;
}

/* Blames the nearest block, if the access begins just behind it or runs into it. */
static void report_stray(const struct access *access)
{
    const struct block *before = blocks_live_up_to(access->start);
    const struct block *after = blocks_live_from(access->start);
    size_t behind = before ? access->start - range_end(&before->range) : SIZE_MAX;
    size_t ahead = after ? after->range.start - access->start : SIZE_MAX;
    if (ahead < access->size && ahead < behind)
        report(access, REASON_OUT_OF_BOUNDS_UNDERRUN, after, ahead);
    else if (behind < NEAR)
        report(access, REASON_OUT_OF_BOUNDS_OVERRUN, before, excess_behind(access, behind));
    else
        report(access, REASON_OUT_OF_BOUNDS_WILD, NULL, 0);
}

/* What the model knows of an address that lies in no live block. */
struct surroundings {
    bool was_freed, freed_by_this_call;
    bool is_behind_device_block;
};

static struct surroundings surroundings_of(const struct access *access)
{
    SCOPED_LOCK;
    const struct block *freed = blocks_freed_at(access->start);
    const struct block *before = blocks_live_up_to(access->start);
    bool was_freed = freed && !allocation_kind_has(block_kind(freed), TRAIT_BORROWED);
    return (struct surroundings){
        .was_freed = was_freed,
        /* A graph's steps are replayed in the order of their adding, so a free may come early. */
        .freed_by_this_call =
            was_freed && access->call->is_replay && freed->freed_stack == access->call->stack,
        .is_behind_device_block = before && access->start - range_end(&before->range) < NEAR &&
                                  !space_allows(SPACE_HOST, MAY_ACCESS, block_place(before).space)};
}

/* The runtime does not own the address: it is pageable memory, freed memory or a stray pointer. */
static void check_disowned(const struct access *access)
{
    struct surroundings around = surroundings_of(access);
    bool stated_device = access->side->stated == STATED_DEVICE;
    bool is_hidden = padding_hides(access->start);
    if (around.freed_by_this_call ||
        (!around.was_freed && !around.is_behind_device_block && !stated_device)) {
        /* The runtime will read pageable memory with the CPU, so the checks may too. */
        access->side->is_readable = !around.was_freed && !is_hidden;
        return;
    }

    bool is_pageable = !is_hidden && host_is_ordinary_memory(access->start);
    bool is_shared =
        stated_device && device_traits(access->call, access->call->device).reads_pageable;
    SCOPED_LOCK;
    /* With HMM or ATS, pageable memory is the device's too. */
    bool needs_device =
        stated_device && !(is_shared && device_reads_pageable(access->call->device));
    struct block *freed = around.was_freed ? blocks_freed_at(access->start) : NULL;
    if (freed && (!is_pageable || (needs_device && block_place(freed).space == SPACE_DEVICE))) {
        access->side->place = block_place(freed);
        report(access, REASON_USE_AFTER_FREE_COPY, freed, 0);
    } else if (is_pageable) {
        if (freed) /* its address has been reused */
            blocks_forget(freed);
        if (needs_device)
            check_direction(access, NULL);
    } else if (!around.was_freed && !blocks_live_at(access->start)) {
        report_stray(access);
    }
}

NOINLINE static void check_unknown(const struct access *access)
{
    struct side *side = access->side;
    side->place = place_of(SPACE_HOST, NO_DEVICE);
    struct location location = {0};
    enum whereabouts whereabouts = locate_address(access->call, access->start, &location);
    if (whereabouts == RUNTIME_OWNS_IT) {
        side->place = location.place;
        side->foreign = location;
        SCOPED_LOCK;
        check_direction(access, NULL);
    } else if (whereabouts == RUNTIME_DISOWNS_IT && !access->call->captured) {
        check_disowned(access); /* not in a capture, where a graph's own memory is yet to come */
    } else if (side->stated == STATED_DEVICE) {
        side->place = place_of(SPACE_DEVICE, NO_DEVICE);
    }
}

void copy_bounds_check(struct call *call, struct copy *copy)
{
    struct access to = access_of(call, copy, &copy->to), from = access_of(call, copy, &copy->from);
    bool to_settled = false, from_settled = false;
    {
        SCOPED_LOCK;
        to_settled = check_known(&to);
        from_settled = copy->is_memset || check_known(&from);
    }
    if (!to_settled)
        check_unknown(&to);
    if (!from_settled)
        check_unknown(&from);
}

void copy_bounds_check_side(struct call *call, const struct copy *copy, struct side *side)
{
    struct access access = access_of(call, copy, side);
    {
        SCOPED_LOCK;
        if (check_known(&access))
            return;
    }
    check_unknown(&access);
}

static void explain_refusal(struct call *call, struct copy *copy, struct side *side)
{
    struct access access = access_of(call, copy, side);
    size_t room = side->foreign.start + side->foreign.size - access.start;
    if (side->foreign.size && access.size > room) {
        const struct block *block = blocks_live_at(access.start);
        report(&access, block ? REASON_OUT_OF_BOUNDS_OVERRUN : REASON_OUT_OF_BOUNDS_UNRECORDED,
               block, access.size - room);
    }
}

COLD void copy_bounds_explain_refusal(struct call *call, struct copy *copy)
{
    SCOPED_LOCK;
    explain_refusal(call, copy, &copy->to);
    explain_refusal(call, copy, &copy->from);
}
