/* Steps share the records of their tensors, by serial, and the last one to go removes a record. */
#include "core/model/graph_tensors.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/copy_geometry.h"
#include "core/interface/graph_step.h"
#include "core/interface/operations.h"
#include "core/model/block.h"
#include "core/model/candidates.h"
#include "core/model/operand_rules.h"
#include "core/model/operands.h"

static PER_PROCESS struct table tensors;
static PER_PROCESS uint64_t freed_count;

/* What was made for a graph may be freed at once, and is still the graph's at each replay. */
static bool is_from_outside(const struct block *block)
{
    return block && block_has(block, TRAIT_CACHED) && !block->is_private && !block->is_of_capture;
}

static void add(struct tensor_uses *uses, struct block *block, uintptr_t address,
                enum access access)
{
    if (!is_from_outside(block))
        return;
    struct graph_tensor *tensor =
        table_obtain(&tensors, &block->serial, sizeof block->serial, sizeof *tensor);
    if (!tensor)
        return;
    if (!tensor->block.site) {
        tensor->block = *block;
        tensor->was_freed_early = block->freed;
    }
    block->is_in_graph = true;
    uses->items[uses->count++] = (struct tensor_use){tensor, address, access};
}

static void add_side(struct tensor_uses *uses, const struct copy *copy, const struct side *side,
                     enum access access)
{
    uintptr_t address = copy_side_bytes(copy, side).start;
    if (side->stated != STATED_ARRAY && copy_bytes(copy))
        add(uses, operand_block_at(address), address, access);
}

struct tensor_uses tensor_uses_of(const struct step *step, const struct pointer_candidates *words)
{
    static struct operands operands; /* both are under the lock */
    static struct tensor_use room[MOST_OPERANDS];
    ASSERT_LOCKED();
    struct tensor_uses uses = {.items = room};
    if (step->kind == STEP_LAUNCH) {
        operands_find(&operands, step->launch, words);
        for (const struct operand *each = operands.items; each < operands.items + operands.count;
             each++)
            add(&uses, each->block, each->word.value, each->access);
    } else if (step->kind == STEP_COPY) {
        if (!step->copy.is_memset)
            add_side(&uses, &step->copy, &step->copy.from, ACCESS_READS);
        add_side(&uses, &step->copy, &step->copy.to, ACCESS_WRITES);
    }
    return uses;
}

struct tensor_uses tensor_uses_copy(struct tensor_uses uses)
{
    ASSERT_LOCKED();
    struct tensor_uses copy = {.items = uses.count ? arena_allocate(uses.count * sizeof *uses.items)
                                                   : NULL};
    for (; copy.items && copy.count < uses.count; copy.count++) {
        copy.items[copy.count] = uses.items[copy.count];
        copy.items[copy.count].tensor->references++;
    }
    return copy;
}

void tensor_uses_free(struct tensor_uses uses)
{
    ASSERT_LOCKED();
    for (size_t i = 0; i < uses.count; i++)
        if (--uses.items[i].tensor->references == 0)
            table_remove(&tensors, uses.items[i].tensor, sizeof(struct graph_tensor));
    arena_free(uses.items, uses.count * sizeof *uses.items);
}

void graph_tensors_note_free(const struct block *tensor)
{
    ASSERT_LOCKED();
    freed_count++;
    struct graph_tensor *record = table_find(&tensors, &tensor->serial, sizeof tensor->serial);
    if (record) {
        record->block = *tensor;
        record->block.freed = true;
    }
}

uint64_t graph_tensors_freed_count(void)
{
    ASSERT_LOCKED();
    return freed_count;
}
