/* Other host memory that a copy accepts, such as a mapping, may be closed to the CPU. */
#include "core/model/readable.h"

#include "core/base/lock.h"
#include "core/base/ranges.h"
#include "core/interface/allocation_kinds.h"
#include "core/model/blocks.h"

bool readable_by_promise(const struct block *block, uintptr_t start, size_t size)
{
    ASSERT_LOCKED();
    return block && block_kind(block) == BLOCK_PINNED && size <= range_end(&block->range) - start;
}
