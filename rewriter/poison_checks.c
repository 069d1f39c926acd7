/*
 * Strict mode fills new memory with poison, so the memory is its own shadow, and whoever writes it,
 * checked or not, takes the mark away. A loaded value is compared with the poison, and only on a
 * match does $check_poison look closer. A stored value that matches is noted, so that it is not
 * taken for unwritten memory later.
 *
 * Comparing a value at once would stall the thread until it has arrived. So the comparisons wait in
 * a list for as long as they can. Those of loads wait until the thread next writes memory, and
 * those of stores until other threads may see the value. None waits past the end of its region.
 */
#include "rewriter/poison_checks.h"

#include "rewriter/first_uses.h"
#include "rewriter/regions.h"
#include "rewriter/runtime.h"
#include "rewriter/synchronisation.h"

#include <inttypes.h>

enum { POISON_LOW_BYTE = POISON & UINT8_MAX, POISON_HIGH_BYTE = POISON >> 8 };

static bool may_meet_poison(const struct function *function, const struct statement *statement,
                            const struct access *access)
{
    /* Without optimisation, a struct's members are copied one after the other, padding too. */
    if (is_only_chosen_from(access) ||
        (function->item->unit->is_unoptimised && is_only_copied(access)))
        return false;
    struct provenance value = provenance_of(access->address.base);
    return access->space <= IN_GLOBAL && !token_has(statement->opcode, "const") &&
           !token_has(statement->opcode, "exch") &&
           (value.kind != HOLDS_ROOTED || value.root->origin.kind == FROM_ARGUMENT) &&
           (access->kind != SITE_WRITES || access->value.count);
}

/* Returns a predicate that holds if the low bits of the value are poison. */
static const char *emit_match(struct output *output, const struct pending *item, const char *value)
{
    const char *matches = new_register(output, PREDICATE);
    if (item->bits == 8) {
        emit(output, "and.b32 %s, %s, 255;\n", value, value);
        emit(output, "setp.eq.u32 %s, %s, %d;\n", matches, value, POISON_LOW_BYTE);
        emit(output, "setp.eq.or.u32 %s, %s, %d, %s;\n", matches, value, POISON_HIGH_BYTE, matches);
    } else {
        if (item->bits == 16)
            emit(output, "and.b32 %s, %s, 65535;\n", value, value);
        emit(output, "setp.eq.u32 %s, %s, %u;\n", matches, value,
             item->bits == 16 ? POISON : POISON_WORD);
    }
    return matches;
}

/* A struct is copied member by member, and is unwritten only if all of them are. */
static bool are_one_copy(const struct pending *a, const struct pending *b)
{
    return a->access.address.base == b->access.address.base && is_only_copied(&a->access) &&
           is_only_copied(&b->access);
}

/* Returns a predicate that holds if the access was made, and one of its values is poison. */
static const char *emit_suspicion(struct output *output, const struct pending *item)
{
    const char *suspect = emit_match(output, item, item->values[0]);
    for (unsigned i = 1; i < item->value_count; i++) {
        const char *other = emit_match(output, item, item->values[i]);
        emit(output, "or.pred %s, %s, %s;\n", suspect, suspect, other);
    }
    return both_conditions(output, suspect, item->condition);
}

static void emit_comparisons(struct output *output, struct pending_accesses *pending)
{
    const char *cold = new_label(output), *resume = new_label(output);
    const char *any = new_register(output, PREDICATE);
    const char *suspects[MOST_PENDING];
    for (size_t i = 0; i < pending->count; i++)
        suspects[i] = emit_suspicion(output, &pending->items[i]);
    for (size_t i = 0; i < pending->count; i++) {
        for (size_t j = 0; j < pending->count; j++)
            if (i != j && are_one_copy(&pending->items[i], &pending->items[j]))
                suspects[i] = both_conditions(output, suspects[i], suspects[j]);
        emit(output, "or.pred %s, %s, %s;\n", any, i ? any : suspects[i], suspects[i]);
    }
    emit(output, "@%s bra %s;\n", any, cold);
    emit(output, "%s:\n", resume);

    output->to = &output->cold;
    emit(output, "%s:\n", cold);
    for (size_t i = 0; i < pending->count; i++) {
        const struct pending *item = &pending->items[i];
        unsigned width = item->access.value.count ? item->access.width : item->bits / 8;
        emit(output, "@%s call $check_poison, (%s, %u, %u, %%launch);\n", suspects[i],
             item->address, width | item->access.kind << MANNER_KIND_SHIFT, item->site);
    }
    emit(output, "bra %s;\n", resume);
    output->to = &output->body;
    pending->count = 0;
}

static bool can_wait_past(const struct pending_accesses *pending, const struct statement *next)
{
    if (!next || ends_region(next) || pending->count == MOST_PENDING)
        return false;
    const struct token *opcode = next->opcode;
    bool publishes = barrier_of(next) || token_begins_any(opcode, "atom red membar fence");
    bool overwrites = token_begins(opcode, "st") && space_named_by(opcode) <= IN_GLOBAL;
    for (size_t i = 0; i < pending->count; i++)
        if (pending->items[i].access.kind == SITE_WRITES ? publishes : overwrites)
            return false;
    return true;
}

void poison_settle(struct output *output, struct pending_accesses *pending,
                   const struct statement *next)
{
    if (pending->count && !can_wait_past(pending, next))
        emit_comparisons(output, pending);
}

/*
 * Copies the low 32 bits of the first `most` elements. A constant is left out unless its low byte
 * has the bits that both bytes of the poison have.
 */
static void copy_values(struct output *output, struct pending *item, size_t most)
{
    struct tokens elements[MOST_ELEMENTS];
    size_t count = operand_elements(item->access.value, elements, MOST_ELEMENTS);
    for (size_t i = 0; i < count && item->value_count < most; i++) {
        const struct symbol *element = operand_symbol(elements[i]);
        int64_t number = 0;
        bool is_constant =
            operand_number(elements[i], &number) && (number & POISON_LOW_BYTE) == POISON_LOW_BYTE;
        if (!is_constant &&
            (!is_register(element) || width_of_bits(element->bits) == REGISTER_WIDTHS))
            continue;
        const char *copy = item->values[item->value_count++] = new_register(output, BITS_32);
        if (is_constant) {
            emit(output, "mov.b32 %s, %u;\n", copy, (uint32_t)number);
        } else if (element->bits == 32) {
            emit(output, "mov.b32 %s, %s;\n", copy, element->alias);
        } else {
            const char *whole = new_register(output, width_of_bits(element->bits));
            emit(output, "mov.b%u %s, %s;\n", element->bits, whole, element->alias);
            emit(output, "cvt.u32.u%u %s, %s;\n", element->bits, copy, whole);
        }
    }
}

/* cp.async, wmma and atomic operations have no `value` to compare, so one is loaded before them. */
static void load_value(struct output *output, struct pending *item)
{
    const struct access *access = &item->access;
    if (access->source_size.count) {
        const struct symbol *size = operand_symbol(access->source_size);
        const char *reads = new_register(output, PREDICATE);
        const char *operand = tokens_text(output, access->source_size);
        if (size && size->bits == 1)
            emit(output, "not.pred %s, %s;\n", reads, operand);
        else
            emit(output, "setp.ge.u32 %s, %s, 4;\n", reads, operand);
        item->condition = both_conditions(output, item->condition, reads);
    }
    const char *value = item->values[item->value_count++] = new_register(output, BITS_32);
    emit(output, "mov.u32 %s, 0;\n", value);
    emit(output, "%sld%s.u%u %s, [%s];\n", when(output, item->condition),
         access->space == IN_GLOBAL ? ".global" : "", item->bits, value, item->address);
}

void poison_before(struct output *output, struct pending_accesses *pending,
                   const struct function *function, const struct statement *statement,
                   const char *condition)
{
    struct access accesses[MOST_ACCESSES];
    size_t count = accesses_of(statement, accesses);
    const struct access *access = count ? &accesses[count - 1] : NULL; /* of cp.async, the source */
    if (!access || !may_meet_poison(function, statement, access))
        return;
    struct pending *item = &pending->items[pending->count++];
    unsigned bits = access->element_bits && access->element_bits < 32 ? access->element_bits : 32;
    *item = (struct pending){.access = *access,
                             .site = statement->site + (unsigned)count - 1,
                             .bits = bits,
                             .address = new_register(output, BITS_64),
                             .condition = condition};
    const char *base = statement->redirected ? statement->redirected : access->address.base->alias;
    emit(output, "mov.u64 %s, %s;\n", item->address, base);
    emit(output, "add.s64 %s, %s, %" PRId64 ";\n", item->address, item->address,
         access->address.offset);
    if (access->kind == SITE_WRITES) {
        copy_values(output, item, MOST_ELEMENTS);
        pending->count -= !item->value_count;
    } else if (!access->value.count) {
        load_value(output, item);
    }
}

/* A load counts only if all of it is poison, so its first element is enough to rule that out. */
void poison_after(struct output *output, struct pending_accesses *pending)
{
    struct pending *last = pending->count ? &pending->items[pending->count - 1] : NULL;
    if (last && !last->value_count) {
        copy_values(output, last, 1);
        pending->count -= !last->value_count;
    }
}
