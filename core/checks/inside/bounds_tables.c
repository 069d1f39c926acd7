/*
 * A kernel runs long after its launch, so each launch gets the allocations of its own time, in a
 * table that never changes. A new table is built only when a kernel needs one and allocations have
 * changed. Tensors change all the time, so most kernels get a table that has only the pools'
 * blocks.
 *
 * Tables fill one half of the channel's room after the other. A half is used again once all
 * launches that had a table in it are known to be over.
 */
#include "core/checks/inside/bounds_tables.h"

#include "core/base/lock.h"
#include "core/base/ranges.h"
#include "core/base/rounding.h"
#include "core/base/tracking.h"
#include "core/checks/inside/channels.h"
#include "core/host/address_space.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/checked_kernels.h"
#include "core/interface/counters.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/devices.h"
#include "core/model/innermost.h"
#include "core/model/order.h"
#include "core/model/paddings.h"
#include "core/model/suballocations.h"
#include "core/queries/breadcrumbs.h"

#include <string.h>

size_t header_of_allocation(const struct block *allocation)
{
    enum { KOKKOS_HEADER = 128 };
    return allocation->is_view && !allocation->is_internal &&
                   allocation->range.size >= KOKKOS_HEADER
               ? KOKKOS_HEADER
               : 0;
}

struct bounds bounds_of_allocation(const struct block *allocation)
{
    uintptr_t start = allocation->range.start, end = range_end(&allocation->range);
    if (block_has(allocation, TRAIT_BORROWED)) { /* the runtime has pinned whole pages */
        start -= start % SMALLEST_PAGE;
        return (struct bounds){start, round_up(end, SMALLEST_PAGE) - start};
    }
    /* Where two allocations touch, the start of one is also the end of the other. */
    const struct block *before = innermost_live_at(start - 1);
    bool is_adjacent = before && range_end(&before->range) == start;
    start += header_of_allocation(allocation);
    bool is_strict =
        !block_has(allocation, TRAIT_JOINS) && (!is_adjacent || start != allocation->range.start);
    return (struct bounds){start, end - start,
                           BOUNDS_ARE_SURE | (is_strict ? BOUNDS_ARE_STRICT : 0)};
}

struct builder {
    const struct channel *channel;
    bool has_tensors;
    struct bounds *next, *end; /* `next` is NULL once the room has run out */
};

static void add(struct builder *builder, struct bounds bounds)
{
    if (builder->next == builder->end)
        builder->next = NULL;
    if (builder->next && bounds.size)
        *builder->next++ = bounds;
}

/* Whether kernels may use all of the block. They may use only the tensors of a pool's block. */
static bool is_open(const struct builder *builder, const struct block *block)
{
    return device_reaches(builder->channel->backend, builder->channel->device, block) &&
           !(builder->has_tensors && block->is_carved && !block->is_private);
}

static void add_live(struct builder *builder, const struct block *block)
{
    if (is_open(builder, block)) {
        add(builder, (struct bounds){block->range.start, header_of_allocation(block)});
        struct bounds bounds = bounds_of_allocation(block);
        /* A pointer to a pool's block is one to a tensor, which may go on in the next block. */
        if (block->is_carved)
            bounds.tag = 0;
        add(builder, bounds);
    } else if (device_reaches(builder->channel->backend, builder->channel->device, block)) {
        for (const struct block *tensor = suballocation_from(block->range.start);
             tensor && tensor->range.start < range_end(&block->range);
             tensor = suballocation_from(tensor->range.start + 1))
            if (!tensor->freed)
                add(builder, bounds_of_allocation(tensor));
    }
}

/*
 * Lists by address what is known to be invalid: the host's heap, paddings, and blocks that are not
 * open.
 */
static void add_forbidden(struct builder *builder)
{
    const struct block *block = blocks_live_from(0);
    const struct padding *padding = padding_from(0);
    uintptr_t heap = host_main_heap_start(), heap_end = (uintptr_t)__curbrk;
    if (!device_reads_pageable(builder->channel->device) && heap && heap < heap_end &&
        (!padding || heap_end <= padding->range.start) &&
        (!block || heap_end <= block->range.start))
        add(builder, (struct bounds){heap, heap_end - heap});
    while (block || padding) {
        if (padding && (!block || padding->range.start <= block->range.start)) {
            add(builder, (struct bounds){padding->range.start, padding->range.size});
            padding = padding_from(range_end(&padding->range));
        } else {
            if (!is_open(builder, block) && !padding_at(block->range.start))
                add(builder, (struct bounds){block->range.start, block->range.size});
            block = blocks_after(block);
        }
    }
}

/* Returns NULL if the rest of the current half is too small. */
static struct bounds_table *build(struct channel *channel, bool has_tensors)
{
    char *half = channel->memory->tables[channel->tables.half];
    size_t room = TABLE_HALF_BYTES - channel->tables.used;
    if (room <= sizeof(struct bounds_table))
        return NULL;
    struct bounds_table *table = (struct bounds_table *)(half + channel->tables.used);
    struct builder builder = {channel, has_tensors, table->bounds,
                              table->bounds + (room - sizeof *table) / sizeof(struct bounds)};
    BLOCKS_FOR_EACH(block) {
        add_live(&builder, block);
    }
    const struct bounds *forbidden = builder.next;
    add_forbidden(&builder);
    if (!builder.next)
        return NULL;
    table->self = channel->on_device + (uintptr_t)((char *)table - (char *)channel->memory);
    table->live_count = (uint32_t)(forbidden - table->bounds);
    table->forbidden_count = (uint32_t)(builder.next - forbidden);
    channel->tables.used = (size_t)((char *)builder.next - half);
    return table;
}

static bool switch_halves(struct channel *channel)
{
    moment_t *uses = channel->tables.last_uses[!channel->tables.half];
    for (size_t i = 0; i < TIMELINES; i++)
        if (uses[i] && !order_is_finished(uses[i]) && !breadcrumb_was_reached(uses[i]))
            return false;
    memset(uses, 0, TIMELINES * sizeof *uses);
    channel->tables.half = !channel->tables.half;
    channel->tables.used = 0;
    channel->tables.of_blocks.table = channel->tables.of_tensors.table = NULL;
    return true;
}

const struct bounds_table *bounds_table_for(struct channel *channel, enum table_need need,
                                            moment_t moment)
{
    ASSERT_LOCKED();
    bool has_tensors = need == NEEDS_TENSORS;
    struct kept_table *kept =
        has_tensors ? &channel->tables.of_tensors : &channel->tables.of_blocks;
    uint64_t version =
        blocks_version() + device_peers_version() + (has_tensors ? suballocations_changes() : 0);
    if (!kept->table || kept->version != version) {
        *kept = (struct kept_table){build(channel, has_tensors), version};
        if (!kept->table && channel->tables.used && switch_halves(channel))
            *kept = (struct kept_table){build(channel, has_tensors), version};
    }
    if (kept->table)
        channel->tables.last_uses[channel->tables.half][moment_timeline(moment)] = moment;
    else
        tracking_notice("some kernels got no table of the allocations, "
                        "which were too many or changed too fast; "
                        "only pointers to the start of an allocation were checked there");
    return kept->table;
}
