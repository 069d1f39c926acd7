/* Takes operands apart. */
#include "rewriter/syntax.h"

enum ptx_space space_named_by(const struct token *word)
{
    static const char *const names[] = {[IN_GLOBAL] = "global",
                                        [IN_CONSTANT] = "const",
                                        [IN_SHARED] = "shared",
                                        [IN_LOCAL] = "local",
                                        [IN_PARAMETER] = "param"};
    for (enum ptx_space space = IN_GLOBAL; space <= IN_PARAMETER; space++)
        if (token_has(word, names[space]))
            return space;
    return IN_GENERIC;
}

struct symbol *operand_symbol(struct tokens operand)
{
    struct symbol *symbol = operand.count == 1 ? operand.items->symbol : NULL;
    return symbol && symbol->name.length == operand.items->length ? symbol : NULL;
}

bool operand_number(struct tokens operand, int64_t *number)
{
    bool is_negative = false;
    for (; operand.count > 1 && (token_is(operand.items, "+") || token_is(operand.items, "-"));
         operand.count--)
        is_negative ^= token_is(operand.items++, "-");
    if (operand.count != 1 || !token_number(operand.items, number))
        return false;
    *number = is_negative ? (int64_t)(0 - (uint64_t)*number) : *number;
    return true;
}

size_t operand_elements(struct tokens operand, struct tokens *elements, size_t most)
{
    if (operand.count > 2 && token_is(operand.items, "{"))
        operand = (struct tokens){operand.items + 1, operand.count - 2};
    size_t count = 0;
    for (size_t start = 0, at = 0; at <= operand.count && count < most && operand.count; at++) {
        if (at == operand.count || token_is(&operand.items[at], ",")) {
            elements[count++] = (struct tokens){operand.items + start, at - start};
            start = at + 1;
        }
    }
    return count;
}

struct address operand_address(struct tokens operand)
{
    enum { FARTHEST = INT32_MAX };
    struct address address = {0};
    if (operand.count < 3 || !token_is(operand.items, "[") ||
        !token_is(&operand.items[operand.count - 1], "]"))
        return address;
    struct tokens rest = {operand.items + 2, operand.count - 3};
    if (!rest.count || (operand_number(rest, &address.offset) && address.offset <= FARTHEST &&
                        address.offset >= -FARTHEST))
        address.base = operand_symbol((struct tokens){operand.items + 1, 1});
    return address;
}

struct address address_in_variable(struct address address)
{
    enum { LONGEST_CHAIN = 8 };
    for (int i = 0; i < LONGEST_CHAIN && is_register(address.base); i++) {
        const struct statement *made = address.base->definition;
        int64_t step = 0;
        if (address.base->definition_count != 1 || made->guard || !operand_symbol(made->written) ||
            !(token_begins_any(made->opcode, "mov cvta") ||
              (token_begins(made->opcode, "add") && operand_number(made->operands[2], &step))))
            break;
        address = (struct address){operand_symbol(made->operands[1]),
                                   (int64_t)((uint64_t)address.offset + (uint64_t)step)};
    }
    return is_variable(address.base) ? address : (struct address){0};
}
