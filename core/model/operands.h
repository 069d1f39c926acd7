/*
 * The allocations that a launch really uses, and how. These are far fewer than its pointer
 * candidates, since structs carry stale addresses. Needs the lock.
 */
#pragma once

#include "core/interface/operations.h"
#include "core/model/block.h"
#include "core/model/candidates.h"
#include "core/model/operand_rules.h"

struct operand {
    struct pointer_candidate word;
    struct block *block; /* the innermost allocation, which may be back in its pool */
    enum access access;
};

enum { MOST_OPERANDS = 32 };

struct operands {
    uint32_t count;
    struct operand items[MOST_OPERANDS];
};

/*
 * Takes the pointers that the kernel's rules name, with those that it writes last. Of a kernel
 * without rules, it takes the whole arguments that point to the start of a suballocation. Of a
 * checked kernel, it takes what that is seen to use.
 */
void operands_find(struct operands *operands, const struct launch *launch,
                   const struct pointer_candidates *words);
/* The allocation that a use of the address belongs to. NULL in what a pool has not handed out. */
struct block *operand_block_at(uintptr_t address);
