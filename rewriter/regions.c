/*
 * A branch for each access would keep the assembler from issuing loads together. So the arithmetic
 * that leads to a region's addresses is repeated at its start, where one branch serves them all.
 *
 * A region is read once, forwards. Each instruction gives the register that it writes a new
 * early_value, which points to the values of its operands. A value is known if its register has
 * held it since the start, or if integer arithmetic makes it of known values. The result of a load
 * from memory is not known, so an access that depends on one begins the next region.
 *
 * Only the values that a check asks for are emitted, into new registers. The original instructions
 * stay in place, and the assembler merges the duplicates.
 */
#include "rewriter/regions.h"

#include "rewriter/bounds.h"
#include "rewriter/synchronisation.h"

bool ends_region(const struct statement *statement)
{
    return statement->label || barrier_of(statement) == BARRIER_OF_BLOCK ||
           token_begins_any(statement->opcode, "bra brx call ret exit trap st.param");
}

struct early_value *region_value(struct output *output, struct region region, struct symbol *symbol)
{
    if (!symbol->early || symbol->early->region != region.first) {
        symbol->early = NEW(output->workspace, struct early_value);
        *symbol->early = (struct early_value){.region = region.first,
                                              .symbol = symbol,
                                              .is_known = true,
                                              .bounded_by = symbol,
                                              .name = symbol->alias};
    }
    return symbol->early;
}

/* Whether the result follows from the operands alone. */
static bool is_repeatable(const struct statement *statement)
{
    const struct token *opcode = statement->opcode;
    const struct symbol *target = operand_symbol(statement->written);
    if (statement->guard || !target || width_of_bits(target->bits) == REGISTER_WIDTHS)
        return false;
    if (token_begins(opcode, "ld.param")) {
        const struct symbol *source = operand_address(statement->operands[1]).base;
        return source && source->argument >= 0;
    }
    /* Other special registers, such as %clock, change while a thread runs. */
    EACH(token, statement->tokens) {
        if (!token->symbol && token->text[0] == '%' &&
            !token_begins_any(token, "%tid %ntid %ctaid %nctaid %laneid"))
            return false;
    }
    return (token_begins_any(opcode, "mov cvt cvta add sub mul mad neg min max abs div rem") ||
            token_begins_any(opcode, "not and or xor lop3 shl shr bfe bfi prmt selp setp")) &&
           !token_has(opcode, "cc") && !token_has(opcode, "f32") && !token_has(opcode, "f64");
}

/* Where the parts of a repeatable instruction are among its tokens. */
enum { TARGET_TOKEN = 1, FIRST_SOURCE_TOKEN };

static struct early_value *defined_value(struct output *output, struct region region,
                                         const struct statement *statement,
                                         const struct symbol *target)
{
    struct early_value *value = NEW(output->workspace, struct early_value);
    *value = (struct early_value){.region = region.first,
                                  .symbol = target,
                                  .definition = statement,
                                  .is_known = is_repeatable(statement)};
    if (!value->is_known)
        return value;
    value->operands =
        workspace_allocate(output->workspace, statement->tokens.count, sizeof(void *));
    for (size_t i = FIRST_SOURCE_TOKEN; i < statement->tokens.count; i++) {
        if (is_register(statement->tokens.items[i].symbol)) {
            value->operands[i] = region_value(output, region, statement->tokens.items[i].symbol);
            value->is_known &= value->operands[i]->is_known;
        }
    }
    struct symbol *source = derivation_source(derivation_of(statement));
    if (!has_companions(target))
        value->bounded_by = target;
    else if (source)
        value->bounded_by = region_value(output, region, source)->bounded_by;
    return value;
}

void region_pass(struct output *output, struct region region, const struct statement *statement)
{
    EACH(token, statement->written) {
        if (is_register(token->symbol))
            token->symbol->early = defined_value(output, region, statement, token->symbol);
    }
}

/* A chain of operands can be as long as the region, so a list takes the place of recursion. */
const char *region_compute(struct output *output, struct region region, struct early_value *value)
{
    struct step {
        struct early_value *value;
        struct step *waiting;
    };
    for (struct step *step = &(struct step){value}; step && !value->name;) {
        const struct statement *definition = step->value->definition;
        const char **names =
            workspace_allocate(output->workspace, definition->tokens.count, sizeof *names);
        struct early_value *missing = NULL;
        for (size_t i = 0; i < definition->tokens.count; i++) {
            struct early_value *operand = step->value->operands[i];
            names[i] = operand ? operand->name : NULL;
            missing = operand && !operand->name ? operand : missing;
        }
        if (missing) {
            struct step *next = NEW(output->workspace, struct step);
            *next = (struct step){missing, step};
            step = next;
        } else {
            names[TARGET_TOKEN] = step->value->name =
                new_register(output, width_of_bits(step->value->symbol->bits));
            emit_instruction(output, region.function, definition, names);
            step = step->waiting;
        }
    }
    return value->name;
}
