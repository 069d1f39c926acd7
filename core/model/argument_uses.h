/* What a checked kernel is known to do with a word among its arguments. */
#pragma once

#include "core/interface/checked_kernels.h"
#include "core/model/candidates.h"
#include "core/model/launch_targets.h"

/* NULL unless the kernel follows the word as a pointer. The kernel may be NULL. */
static inline const struct kernel_origin *origin_of_word(const struct checked_kernel *kernel,
                                                         struct pointer_candidate word)
{
    for (unsigned i = 0; kernel && word.origin <= ORIGIN_MEMBER && i < kernel->origin_count; i++) {
        const struct kernel_origin *origin = &kernel->origins[i];
        if (origin->kind == FROM_ARGUMENT && origin->argument == word.argument &&
            origin->offset == word.offset)
            return origin;
    }
    return NULL;
}

enum word_use {
    WORD_IS_READ = 1,
    WORD_IS_WRITTEN = 2,
    WORD_IS_ANYTHING = WORD_IS_READ | WORD_IS_WRITTEN
};

/* What may happen to the target's memory. 0 if nothing. */
static inline unsigned uses_of_target(const struct checked_kernel *kernel,
                                      const struct launch_target *target)
{
    struct pointer_candidate word = target->word;
    /* A pointer into the middle of a block also stands for later members of structs. */
    bool is_alone = !target->block || word.value == target->block->range.start;
    if (!kernel || kernel->has_other_addresses || word.origin > ORIGIN_MEMBER || !is_alone)
        return WORD_IS_ANYTHING;
    const struct kernel_origin *origin = origin_of_word(kernel, word);
    if (origin && !origin->escapes)
        return (origin->reads ? WORD_IS_READ : 0) | (origin->writes ? WORD_IS_WRITTEN : 0);
    bool is_untouched =
        word.argument < MOST_NAMED_ARGUMENTS && kernel->untouched_arguments >> word.argument & 1;
    return is_untouched ? 0 : WORD_IS_ANYTHING;
}
