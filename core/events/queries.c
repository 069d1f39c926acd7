/* Answers to what back ends ask about an address. */
#include "core/base/lock.h"
#include "core/events/events.h"
#include "core/interface/operations.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/innermost.h"
#include "core/queries/padding_lookups.h"
#include "core/strict/guard_pages.h"

static bool describe(const struct block *block, struct allocation_facts *facts)
{
    if (block && facts)
        *facts = (struct allocation_facts){.start = block->range.start,
                                           .size = block->range.size,
                                           .place = block_place(block),
                                           .label = block->label,
                                           .api = block->site->key.api,
                                           .backend = block->site->backend,
                                           .serial = block->serial,
                                           .thread = block->thread,
                                           .is_freed = block->freed};
    return block;
}

bool query_live_block(uintptr_t address, struct allocation_facts *facts)
{
    SCOPED_LOCK;
    return describe(blocks_live_at(address), facts);
}

bool query_freed_block(uintptr_t address, struct allocation_facts *facts)
{
    SCOPED_LOCK;
    return describe(blocks_freed_at(address), facts);
}

bool query_innermost(uintptr_t address, struct allocation_facts *facts)
{
    SCOPED_LOCK;
    return describe(innermost_live_or_freed_at(address), facts);
}

bool query_program_bounds(uintptr_t address, uintptr_t *start, size_t *size)
{
    return padding_user_range(address, start ? start : &(uintptr_t){0}, size ? size : &(size_t){0});
}

uintptr_t query_runtime_start(uintptr_t address)
{
    return padding_runtime_start(address);
}

bool query_is_core_mapping(uintptr_t address)
{
    return guard_pages_surround(address);
}
