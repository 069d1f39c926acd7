/* A mapping, a pool's block or registered memory can be a copy's side and closed to the CPU. */
#include "core/model/readable.h"

#include "core/base/ranges.h"
#include "core/host/address_space.h"
#include "core/interface/allocation_kinds.h"
#include "core/model/blocks.h"

bool readable_by_trial(uintptr_t start, size_t size)
{
    char byte = 0;
    return host_read(&byte, start, 1) && host_read(&byte, start + size - 1, 1);
}

bool readable_by_promise(const struct block *block, uintptr_t start, size_t size)
{
    return block && block_kind(block) == BLOCK_PINNED && size <= range_end(&block->range) - start;
}
