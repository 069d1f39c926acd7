/*
 * Shuffles, votes and matrix operations promise no order of memory, but libraries rely on one, so
 * they count as barriers of the warp.
 *
 * Threads can also wait for each other through memory: by mbarrier, or by acting on the result of
 * an atomic operation or a volatile load, in a loop or beside a fence. The shadow does not model
 * such waits, so a kernel that may have one is not checked for races.
 */
#include "rewriter/synchronisation.h"

static bool is_block_barrier(const struct token *opcode)
{
    return token_begins_any(opcode, "bar barrier") && !token_has(opcode, "warp");
}

/* The compiler often moves a constant mask into a register first. */
static bool is_whole_warp(struct tokens mask)
{
    const struct symbol *holder = operand_symbol(mask);
    if (is_register(holder) && holder->definition_count == 1 && !holder->definition->guard &&
        token_begins(holder->definition->opcode, "mov"))
        mask = holder->definition->operands[1];
    int64_t lanes = 0;
    return operand_number(mask, &lanes) && (uint32_t)lanes == UINT32_MAX;
}

enum barrier barrier_of(const struct statement *statement)
{
    const struct token *opcode = statement->opcode;
    if (is_block_barrier(opcode))
        return BARRIER_OF_BLOCK;
    if (token_begins_any(opcode, "ldmatrix stmatrix movmatrix mma wmma wgmma"))
        return BARRIER_OF_WARP;
    if (!token_begins_any(opcode, "bar.warp shfl vote match redux elect"))
        return NO_BARRIER;
    size_t last = MOST_OPERANDS - 1;
    while (last && !statement->operands[last].count)
        last--;
    return token_has(opcode, "sync") && is_whole_warp(statement->operands[last])
               ? BARRIER_OF_WARP
               : BARRIER_OF_SOME_LANES;
}

/* Whether a barrier may be for only a part of the block, as when a count follows its number. */
static bool leaves_threads_out(const struct statement *statement)
{
    const struct token *opcode = statement->opcode;
    return is_block_barrier(opcode) &&
           (token_has(opcode, "arrive") || token_has(opcode, "cluster") ||
            statement->operands[token_has(opcode, "red") ? 3 : 1].count);
}

/* Whether the instruction can see what another thread has just written. */
static bool is_strong_read(const struct token *opcode)
{
    return token_begins(opcode, "atom") ||
           (token_begins(opcode, "ld") &&
            (token_has(opcode, "volatile") || token_has(opcode, "relaxed") ||
             token_has(opcode, "acquire")));
}

static bool is_fence(const struct token *opcode)
{
    return (token_begins_any(opcode, "membar fence") && !token_has(opcode, "proxy")) ||
           token_has(opcode, "acquire") || token_has(opcode, "acq_rel");
}

/* Whether a guard depends on a strong read. Sets `loops` if such a guard is within a loop. */
static bool find_polling(const struct function *function, bool *loops)
{
    const struct statement *last = NULL;
    EACH(statement, function->statements) {
        bool is_polled = is_strong_read(statement->opcode);
        if (token_begins_any(statement->opcode,
                             "mov cvt and or xor not add sub shr setp selp vote shfl")) {
            EACH(token, statement->tokens) {
                is_polled |= token->symbol && token->symbol->is_polled;
            }
        }
        EACH(token, statement->written) {
            if (is_register(token->symbol))
                token->symbol->is_polled = is_polled;
        }
        if (statement->guard && statement->guard->is_polled)
            last = statement;
        const struct symbol *label =
            token_begins(statement->opcode, "bra") ? operand_symbol(statement->operands[0]) : NULL;
        *loops |= last && label && label->target && label->target <= last;
    }
    return last != NULL;
}

bool synchronisation_is_modelled(const struct kernel_syntax *syntax)
{
    bool polls = false, loops = false, has_fence = false;
    for (const struct function *function = syntax->functions; function; function = function->next) {
        polls |= find_polling(function, &loops);
        EACH(statement, function->statements) {
            has_fence |= is_fence(statement->opcode);
            /* The loop around a lock's atomic operation may be in the function's caller. */
            bool may_lock =
                function != syntax->functions && token_begins(statement->opcode, "atom") &&
                (token_has(statement->opcode, "cas") || token_has(statement->opcode, "exch"));
            if (may_lock || leaves_threads_out(statement) ||
                token_begins(statement->opcode, "mbarrier"))
                return false;
        }
    }
    return !loops && !(polls && has_fence);
}

bool callees_have_barriers(const struct kernel_syntax *syntax)
{
    for (const struct function *callee = syntax->functions->next; callee; callee = callee->next) {
        EACH(statement, callee->statements) {
            if (barrier_of(statement))
                return true;
        }
    }
    return false;
}
