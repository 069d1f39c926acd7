/* Text that grows, new names, and the program's own instructions. */
#include "rewriter/output.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static char *make_room(struct output *output, size_t length)
{
    struct text *text = output->to;
    if (text->capacity - text->length <= length) {
        text->capacity = 2 * (text->capacity + length) + 1;
        char *letters = workspace_allocate(output->workspace, text->capacity, 1);
        text->letters = text->length ? memcpy(letters, text->letters, text->length) : letters;
    }
    text->length += length;
    return text->letters + text->length - length;
}

void emit(struct output *output, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    size_t length = (size_t)vsnprintf(NULL, 0, pattern, arguments);
    va_end(arguments);
    char *room = make_room(output, length);
    va_start(arguments, pattern);
    vsnprintf(room, length + 1, pattern, arguments);
    va_end(arguments);
}

void emit_text(struct output *output, struct text text)
{
    if (text.length)
        memcpy(make_room(output, text.length), text.letters, text.length);
}

static void emit_letters(struct output *output, const char *letters, size_t length)
{
    emit_text(output, (struct text){(char *)letters, length});
}

/* ---- New names ---- */

static const struct {
    const char *type, *prefix;
    unsigned bits;
} widths[] = {[PREDICATE] = {"pred", "%c", 1},
              [BITS_16] = {"b16", "%h", 16},
              [BITS_32] = {"b32", "%w", 32},
              [BITS_64] = {"b64", "%a", 64}};

const char *new_register(struct output *output, enum register_width width)
{
    return FORMAT(output, "%s%u", widths[width].prefix, output->registers[width]++);
}

enum register_width width_of_bits(unsigned bits)
{
    enum register_width width = PREDICATE;
    while (width < REGISTER_WIDTHS && widths[width].bits != bits)
        width++;
    return width;
}

const char *new_label(struct output *output)
{
    return FORMAT(output, "$l%u", output->labels++);
}

void emit_new_registers(struct output *output)
{
    for (enum register_width width = PREDICATE; width < REGISTER_WIDTHS; width++) {
        emit(output, ".reg .%s %s<%u>;\n", widths[width].type, widths[width].prefix,
             output->registers[width] + 1);
        output->registers[width] = 0;
    }
}

/* ---- The program's own text ---- */

void emit_tokens(struct output *output, struct tokens tokens, const char *const *names)
{
    for (size_t i = 0; i < tokens.count; i++) {
        const struct token *token = &tokens.items[i];
        const char *name = names && names[i] ? names[i] : token->symbol ? token->symbol->alias : "";
        size_t replaced = token->symbol ? token->symbol->name.length : 0;
        emit_letters(output, " ", i && token->follows_space);
        emit_letters(output, name, strlen(name));
        emit_letters(output, token->text + replaced, token->length - replaced);
    }
}

const char *tokens_text(struct output *output, struct tokens tokens)
{
    struct text text = {0}, *before = output->to;
    output->to = &text;
    emit_tokens(output, tokens, NULL);
    output->to = before;
    return text.length ? text.letters : "";
}

/* The assembler fuses a product and a sum into one fma, unless one of them names its rounding. */
static bool may_be_fused(const struct token *opcode)
{
    static const char *const types[] = {"f32", "f64", "f16", "f16x2", "bf16", "bf16x2"};
    static const char *const roundings[] = {"rn", "rz", "rm", "rp"};
    bool is_float = false, names_rounding = false;
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        is_float |= token_has(opcode, types[i]);
    for (size_t i = 0; i < sizeof roundings / sizeof *roundings; i++)
        names_rounding |= token_has(opcode, roundings[i]);
    return token_begins_any(opcode, "mul add sub") && is_float && !names_rounding;
}

/*
 * Two things change in an opcode. The constants of the program's module are global memory to any
 * other module. And if the program was assembled without fusion, its rounding is spelled out.
 */
static void emit_opcode(struct output *output, const struct function *function,
                        const struct token *opcode)
{
    const char *constant = memmem(opcode->text, opcode->length, ".const", strlen(".const"));
    const char *rest = opcode->text;
    if (constant) {
        emit_letters(output, rest, (size_t)(constant - rest));
        emit(output, token_begins(opcode, "ld") ? ".global.nc" : ".global");
        rest = constant + strlen(".const");
    } else if (function->item->unit->source.forbids_fusion && may_be_fused(opcode)) {
        emit(output, "%.3s.rn", rest);
        rest += strlen("mul");
    }
    emit_letters(output, rest, (size_t)(opcode->text + opcode->length - rest));
}

void emit_instruction(struct output *output, const struct function *function,
                      const struct statement *statement, const char *const *names)
{
    if (!statement->tokens.count)
        return;
    emit_opcode(output, function, statement->opcode);
    emit_letters(output, " ", 1);
    emit_tokens(output, (struct tokens){statement->tokens.items + 1, statement->tokens.count - 1},
                names ? names + 1 : NULL);
    emit_letters(output, ";\n", 2);
}

/* ---- Conditions ---- */

const char *condition_of(struct output *output, const char *predicate, bool is_negated)
{
    if (!predicate)
        return NULL;
    const char *copy = new_register(output, PREDICATE);
    emit(output, "%s.pred %s, %s;\n", is_negated ? "not" : "mov", copy, predicate);
    return copy;
}

const char *both_conditions(struct output *output, const char *first, const char *second)
{
    if (!first || !second)
        return first ? first : second;
    const char *both = new_register(output, PREDICATE);
    emit(output, "and.pred %s, %s, %s;\n", both, first, second);
    return both;
}

const char *when(struct output *output, const char *condition)
{
    return condition ? FORMAT(output, "@%s ", condition) : "";
}
