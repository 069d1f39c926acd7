/*
 * A loaded value is followed forwards through the text. Each register that is computed from it gets
 * the load as its `taken_from`, until such a register is stored. Instructions that have a guard, or
 * that a branch could jump over, are left out, since they may not run.
 */
#include "rewriter/first_uses.h"

enum { FARTHEST = 1000 }; /* statements after the load */

static bool has_part_of(struct tokens operand, const struct statement *load)
{
    EACH(token, operand) {
        if (token->symbol && token->symbol->taken_from == load)
            return true;
    }
    return false;
}

static bool takes_from(const struct statement *statement, const struct statement *load)
{
    for (size_t i = first_source(statement); i < MOST_OPERANDS; i++)
        if (has_part_of(statement->operands[i], load))
            return true;
    return false;
}

bool value_is_sure_to_count(const struct function *function, const struct statement *load,
                            const struct access *access, struct symbol *value)
{
    if (!value)
        return false;
    const struct statement *end = function->statements.items + function->statements.count;
    const struct statement *sure_from = load; /* the farthest target of a branch so far */
    bool is_computed = false, is_whole_item = access->address.base->load_count == 1;
    value->taken_from = load;
    for (const struct statement *next = load + 1; next < end && next - load < FARTHEST; next++) {
        const struct token *opcode = next->opcode;
        const struct symbol *label =
            token_begins(opcode, "bra") ? operand_symbol(next->operands[0]) : NULL;
        if (label && label->target > sure_from)
            sure_from = label->target;
        if (token_begins_any(opcode, "ret exit brx"))
            return false;
        /* A scan over a warp carries the values of idle lanes only to other idle lanes. */
        if (token_begins(opcode, "shfl") && token_has(opcode, "up") && takes_from(next, load))
            return false;
        if (next < sure_from || next->guard || !takes_from(next, load))
            continue;
        /*
         * An unchanged value counts only if it is a whole item and goes to global memory. A member
         * of a struct may be padding.
         */
        if (token_begins_any(opcode, "st atom red") && space_named_by(opcode) < IN_LOCAL &&
            (is_computed || (is_whole_item && space_named_by(opcode) == IN_GLOBAL)))
            return true;
        bool computes = token_begins_any(opcode, "add sub mul mad fma div min max neg abs");
        struct symbol *result = operand_symbol(next->written);
        if (result && (computes || token_begins_any(opcode, "mov cvt")))
            result->taken_from = load;
        is_computed |= computes;
    }
    return false;
}

bool is_only_copied(const struct access *access)
{
    EACH(token, access->value) {
        if (token->symbol && token->symbol->read_count != token->symbol->stored_count)
            return false;
    }
    return access->kind == SITE_READS && access->value.count;
}

bool is_only_chosen_from(const struct access *access)
{
    EACH(token, access->value) {
        if (token->symbol && token->symbol->read_count != token->symbol->chosen_count)
            return false;
    }
    return access->kind == SITE_READS && access->value.count;
}
