/*
 * Each pointer among the arguments gets a range, and flags that say what an access outside it
 * means.
 *
 *  - A pointer to the start of an allocation gets strict bounds: any access outside is bad.
 *  - Any other pointer may be a shifted one, as Fortran passes a - 1, or the end of a range. It
 *    gets the likeliest allocation, so that most accesses take the fast way. The kernel may use it
 *    in any one live allocation, which takes a table to look up. Its bounds are tracked, to notice
 *    a launch that uses it in two.
 *  - A pointer to a GPU that the kernel cannot reach gets empty bounds.
 *  - If the model knows nothing of the address, the runtime is asked. Memory that may be valid gets
 *    bounds that are not sure, or all of the address space, so that it is never accused wrongly.
 *
 * The launch's record keeps what each pointer pointed to, for the words of a later finding.
 */
#include "core/checks/inside/argument_bounds.h"

#include "core/base/lock.h"
#include "core/checks/inside/bounds_tables.h"
#include "core/checks/inside/launch_records.h"
#include "core/host/address_space.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/checked_kernels.h"
#include "core/interface/operations.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/devices.h"
#include "core/model/innermost.h"
#include "core/model/paddings.h"
#include "core/model/suballocations.h"
#include "core/queries/device_traits.h"
#include "core/queries/locate.h"

#include <string.h>

/* Nothing is mapped below this, so such a value is null or a number. */
enum { LOWEST_ADDRESS = 1 << 16 };

static const struct bounds anywhere = {.size = INT64_MAX, .tag = BOUNDS_ARE_STRICT};

/* The bounds for one pointer, the table that they need, and the allocation that they are of. */
struct choice {
    struct bounds bounds;
    enum table_need need;
    const struct block *allocation;
};

static uintptr_t value_of(const struct launch *launch, const struct kernel_origin *origin)
{
    const char *argument =
        launch->arguments
            ? launch->arguments[origin->argument]
            : (const char *)launch->packed + launch->kernel->parameters[origin->argument].offset;
    uintptr_t value = 0;
    memcpy(&value, argument + origin->offset, sizeof value);
    return value;
}

/* Returns the live block or tensor at the address. NULL in a pool's unused memory. */
static const struct block *allocation_in_use(uintptr_t address)
{
    struct nesting nesting = nesting_at(address);
    if (!nesting.block)
        return NULL;
    /* The first part of a program's own pool has the address of the whole. */
    if (nesting.part && address != nesting.owner->range.start)
        return nesting.part->freed ? NULL : nesting.part;
    return nesting.owner->is_carved && !nesting.owner->is_private ? NULL : nesting.owner;
}

/* Mappings that lie end to end are one buffer. */
static struct bounds with_joined(struct bounds bounds)
{
    for (const struct block *next;
         (next = blocks_live_at(bounds.start + bounds.size)) && block_has(next, TRAIT_JOINS);)
        bounds.size += next->range.size;
    for (const struct block *next;
         (next = blocks_live_at(bounds.start - 1)) && block_has(next, TRAIT_JOINS);) {
        bounds.start = next->range.start;
        bounds.size += next->range.size;
    }
    return bounds;
}

static struct choice choose_within(const struct call *call, const struct block *allocation,
                                   uintptr_t value)
{
    const struct block *block = blocks_live_at(allocation->range.start);
    if (block && !device_reaches(call->backend, call->device, block))
        return (struct choice){{.tag = BOUNDS_ARE_SURE}, NEEDS_BLOCKS, allocation};
    struct bounds bounds = bounds_of_allocation(allocation);
    if (block_has(allocation, TRAIT_JOINS))
        bounds = with_joined(bounds);
    if (value != bounds.start)
        bounds.tag &= ~BOUNDS_ARE_STRICT;
    /* A pointer to the header of a Kokkos View may reach the header too. */
    if (value >= allocation->range.start && value < bounds.start) {
        bounds.size += bounds.start - allocation->range.start;
        bounds.start = allocation->range.start;
    }
    return (struct choice){bounds, bounds.tag & BOUNDS_ARE_STRICT ? NEEDS_NO_TABLE : NEEDS_BLOCKS,
                           allocation};
}

/* Returns the allocation that ends at the value, or else the next one if that is near. */
static const struct block *likeliest_near(uintptr_t value)
{
    enum { FARTHEST = 1 << 24 };
    const struct block *before = allocation_in_use(value - 1);
    const struct block *next =
        blocks_live_at(value) ? suballocation_from(value) : blocks_live_from(value);
    next =
        next && next->range.start - value <= FARTHEST ? allocation_in_use(next->range.start) : NULL;
    return before ? before : next;
}

/* For a pointer into no allocation. `is_sure` says that the memory there is known to be invalid. */
static struct choice choose_outside(const struct call *call, uintptr_t value, bool is_sure)
{
    const struct block *guess = likeliest_near(value);
    struct choice choice = guess ? choose_within(call, guess, value) : (struct choice){0};
    choice.bounds.tag = is_sure ? BOUNDS_ARE_SURE : 0;
    choice.need = blocks_live_at(value) ? NEEDS_TENSORS : NEEDS_BLOCKS;
    return choice;
}

/* Returns false if only the runtime or the system can tell what lies at the value. */
static bool choose_by_model(const struct call *call, uintptr_t value, struct choice *choice)
{
    const struct block *allocation = allocation_in_use(value);
    if (value < LOWEST_ADDRESS)
        *choice = (struct choice){0};
    else if (allocation)
        *choice = choose_within(call, allocation, value);
    else if (blocks_live_at(value) || padding_at(value))
        *choice = choose_outside(call, value, true);
    else
        return false;
    return true;
}

static void apply(struct choice choice, uintptr_t value, struct bounds *bounds,
                  struct pointee *pointee, enum table_need *need)
{
    const struct block *allocation = choice.allocation;
    *bounds = choice.bounds;
    *need = choice.need > *need ? choice.need : *need;
    if (allocation) {
        *pointee = pointee_of_allocation(allocation, allocation->range.start);
        pointee->is_guess = value - allocation->range.start > allocation->range.size;
    }
}

static void fill_one(struct call *call, struct launch_record *record, uintptr_t value,
                     struct bounds *bounds, struct pointee *pointee)
{
    struct choice choice;
    {
        SCOPED_LOCK;
        if (choose_by_model(call, value, &choice)) {
            apply(choice, value, bounds, pointee, &record->need);
            return;
        }
    }
    struct location location = {0};
    enum whereabouts whereabouts = locate_address(call, value, &location);
    bool is_on_host = whereabouts == RUNTIME_DISOWNS_IT && host_read(&(char){0}, value, 1);
    SCOPED_LOCK;
    const struct block *freed = blocks_freed_at(value);
    /* What a graph allocates is not live before its replay. */
    bool may_be_of_graph =
        record->is_of_graph && (!freed || block_kind(freed) == BLOCK_POOLED) && !is_on_host;
    bool is_freed =
        freed && (whereabouts == RUNTIME_DISOWNS_IT || block_kind(freed) == BLOCK_POOLED);
    if (may_be_of_graph || (is_on_host && device_reads_pageable(call->device)))
        choice = (struct choice){anywhere};
    else if (whereabouts == RUNTIME_OWNS_IT && !freed)
        choice = (struct choice){{location.start, location.size}, NEEDS_BLOCKS};
    else
        choice = choose_outside(call, value, is_on_host || is_freed);
    apply(choice, value, bounds, pointee, &record->need);
}

static struct launch_record *new_record(const struct checked_kernel *kernel)
{
    SCOPED_LOCK;
    return launch_record_new(kernel);
}

struct launch_record *argument_bounds_fill(struct call *call, const struct launch *launch,
                                           bool is_of_graph)
{
    ASSERT_UNLOCKED();
    const struct checked_kernel *kernel = launch->checked;
    struct launch_header *header = launch->header;
    struct launch_record *record = new_record(kernel);
    if (!record)
        return NULL;
    device_traits(call, call->device); /* so that device_reads_pageable knows the answer */
    *header = (struct launch_header){.launch = record->number,
                                     .shared_bytes = (uint32_t)launch->shared_bytes};
    record->is_of_graph = is_of_graph;
    memcpy(record->block, launch->block, sizeof record->block);
    record->need = kernel->has_other_addresses ? NEEDS_TENSORS : NEEDS_NO_TABLE;
    unsigned slot = 0, tracked = 0;
    for (unsigned i = 0; i < kernel->origin_count; i++) {
        if (kernel->origins[i].kind != FROM_ARGUMENT)
            continue;
        struct bounds *bounds = &header->bounds[slot];
        fill_one(call, record, value_of(launch, &kernel->origins[i]), bounds,
                 &record->pointees[slot]);
        if (bounds->tag == BOUNDS_ARE_SURE && bounds->size && tracked < MOST_TRACKED) {
            uint32_t bit = 1U << (BOUNDS_TRACK_SHIFT + tracked++);
            bounds->tag |= bit;
            header->tracked |= bit;
        }
        bounds->tag |= i << BOUNDS_ORIGIN_SHIFT;
        slot++;
    }
    return record;
}
