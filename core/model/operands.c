/* Picks a launch's operands from its pointer candidates. */
#include "core/model/operands.h"

#include "core/base/lock.h"
#include "core/interface/checked_kernels.h"
#include "core/interface/operations.h"
#include "core/model/argument_uses.h"
#include "core/model/block.h"
#include "core/model/candidates.h"
#include "core/model/innermost.h"
#include "core/model/operand_rules.h"
#include "core/model/suballocations.h"

struct block *operand_block_at(uintptr_t address)
{
    struct nesting nesting = nesting_at(address);
    if (!nesting.block)
        return NULL;
    if (nesting.part)
        return nesting.part;
    return nesting.owner->is_carved ? NULL : nesting.owner;
}

static void add(struct operands *operands, struct operand operand)
{
    if (operand.block && operands->count < MOST_OPERANDS)
        operands->items[operands->count++] = operand;
}

static void follow_rule(struct operands *operands, struct operand_rule rule,
                        const struct pointer_candidates *words)
{
    for (const struct pointer_candidate *word = words->items; word < words->items + words->count;
         word++)
        if (word->offset == rule.offset && word->argument == rule.argument &&
            word->origin <= ORIGIN_MEMBER) {
            add(operands, (struct operand){*word, operand_block_at(word->value), rule.access});
            return;
        }
}

/* In a pool, the end of one range is often the start of the next. An end follows its start. */
static bool may_end_a_range(const struct pointer_candidates *words, uint32_t index)
{
    const struct block *before = index ? operand_block_at(words->items[index].value - 1) : NULL;
    for (uint32_t i = 0; before && i < index; i++)
        if (words->items[i].value - before->range.start < before->range.size)
            return true;
    return false;
}

/* A pointer into the middle may be a shifted one, which belongs to a neighbour. */
static void take_arguments(struct operands *operands, const struct pointer_candidates *words)
{
    for (uint32_t i = 0; i < words->count; i++) {
        struct pointer_candidate word = words->items[i];
        struct block *block = word.origin == ORIGIN_ARGUMENT ? operand_block_at(word.value) : NULL;
        if (block && block->pool && block->range.start == word.value && !may_end_a_range(words, i))
            add(operands, (struct operand){word, block, ACCESS_USES});
    }
}

static enum access access_of(const struct kernel_origin *origin)
{
    return origin->writes_first ? ACCESS_WRITES : origin->reads_first ? ACCESS_READS : ACCESS_USES;
}

static void take_origins(struct operands *operands, const struct checked_kernel *checked,
                         const struct pointer_candidates *words, enum access access)
{
    for (uint32_t i = 0; i < words->count; i++) {
        struct pointer_candidate word = words->items[i];
        const struct kernel_origin *origin = origin_of_word(checked, word);
        struct block *block =
            origin && access_of(origin) == access ? operand_block_at(word.value) : NULL;
        if (block && (access != ACCESS_USES || (block->pool && block->range.start == word.value &&
                                                !may_end_a_range(words, i))))
            add(operands, (struct operand){word, block, access});
    }
}

void operands_find(struct operands *operands, const struct launch *launch,
                   const struct pointer_candidates *words)
{
    ASSERT_LOCKED();
    operands->count = 0;
    if (launch->checked && !launch->checked->has_other_addresses) {
        for (enum access access = ACCESS_USES; access <= ACCESS_WRITES; access++)
            take_origins(operands, launch->checked, words, access);
        return;
    }
    const struct operand_rules *rules = launch->kernel ? launch->kernel->rules : NULL;
    for (uint32_t i = 0; rules && i < rules->count; i++)
        follow_rule(operands, rules->items[i], words);
    if (!rules && suballocations_exist())
        take_arguments(operands, words);
}
