/*
 * Strict mode fills new memory with poison, so the memory is its own shadow, and whoever writes it,
 * checked or not, takes the mark away. A loaded value is compared with the poison, and only on a
 * match does $check_poison look closer. A stored value that matches is noted, so that it is not
 * taken for unwritten memory later.
 *
 * Comparing a value at once would stall the thread until it has arrived. So the comparisons wait as
 * long as they can: until memory is next written, or others may see what was stored.
 */
#include "rewriter/poison_checks.h"

#include "rewriter/first_uses.h"
#include "rewriter/regions.h"
#include "rewriter/runtime.h"
#include "rewriter/synchronisation.h"

#include <inttypes.h>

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
        emit(output,
             "and.b32 %s, %s, 255;\nsetp.eq.u32 %s, %s, %d;\nsetp.eq.or.u32 %s, %s, %d, %s;\n",
             value, value, matches, value, POISON & 0xff, matches, value, POISON >> 8, matches);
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

static void emit_comparisons(struct output *output, struct pending_accesses *pending)
{
    const char *cold = new_label(output), *resume = new_label(output),
               *any = new_register(output, PREDICATE);
    const char *suspects[MOST_PENDING];
    for (size_t i = 0; i < pending->count; i++) {
        const struct pending *item = &pending->items[i];
        const char *suspect = emit_match(output, item, item->values[0]);
        for (unsigned j = 1; j < item->value_count; j++) {
            const char *other = emit_match(output, item, item->values[j]);
            emit(output, "or.pred %s, %s, %s;\n", suspect, suspect, other);
        }
        suspects[i] = both_conditions(output, suspect, item->condition);
    }
    for (size_t i = 0; i < pending->count; i++) {
        for (size_t j = 0; j < pending->count; j++)
            if (i != j && are_one_copy(&pending->items[i], &pending->items[j]))
                suspects[i] = both_conditions(output, suspects[i], suspects[j]);
        emit(output, "or.pred %s, %s, %s;\n", any, i ? any : suspects[i], suspects[i]);
    }
    emit(output, "@%s bra %s;\n%s:\n", any, cold, resume);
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

void poison_settle(struct output *output, struct pending_accesses *pending,
                   const struct statement *next)
{
    bool has_reads = false, has_writes = false;
    for (size_t i = 0; i < pending->count; i++)
        *(pending->items[i].access.kind == SITE_WRITES ? &has_writes : &has_reads) = true;
    if (!pending->count)
        return;
    enum barrier barrier = next ? barrier_of(next) : NO_BARRIER;
    if (!next || ends_region(next) || pending->count == MOST_PENDING ||
        (has_writes && (barrier || token_begins_any(next->opcode, "atom red membar fence"))) ||
        (has_reads && token_begins(next->opcode, "st") &&
         space_named_by(next->opcode) <= IN_GLOBAL))
        emit_comparisons(output, pending);
}

/* Copies the low 32 bits of the elements, or of only the first. Constants cannot be the poison. */
static void copy_values(struct output *output, struct pending *item, size_t most)
{
    struct tokens elements[MOST_ELEMENTS];
    size_t count = operand_elements(item->access.value, elements, MOST_ELEMENTS);
    for (size_t i = 0; i < count && item->value_count < most; i++) {
        const struct symbol *element = operand_symbol(elements[i]);
        int64_t number = 0;
        bool is_constant = operand_number(elements[i], &number) && (number & 0xf5) == 0xf5;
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
            emit(output, "mov.b%u %s, %s;\ncvt.u32.u%u %s, %s;\n", element->bits, whole,
                 element->alias, element->bits, copy, whole);
        }
    }
}

void poison_before(struct output *output, struct pending_accesses *pending,
                   const struct function *function, const struct statement *statement,
                   const char *condition)
{
    struct access accesses[MOST_ACCESSES];
    size_t count = accesses_of(statement, accesses);
    if (!count || !may_meet_poison(function, statement,
                                   &accesses[count - 1])) /* a copy's source comes last */
        return;
    const struct access *access = &accesses[count - 1];
    struct pending *item = &pending->items[pending->count++];
    unsigned bits = access->element_bits && access->element_bits < 32 ? access->element_bits : 32;
    *item = (struct pending){.access = *access,
                             .site = statement->site + (unsigned)count - 1,
                             .bits = bits,
                             .address = new_register(output, BITS_64),
                             .condition = condition};
    emit(output, "mov.u64 %s, %s;\nadd.s64 %s, %s, %" PRId64 ";\n", item->address,
         statement->redirected ? statement->redirected : access->address.base->alias, item->address,
         item->address, access->address.offset);
    if (access->kind == SITE_WRITES) {
        copy_values(output, item, MOST_ELEMENTS);
        pending->count -= !item->value_count;
    } else if (!access->value
                    .count) { /* no register gets the value, so it is loaded here as well */
        const struct symbol *size = operand_symbol(access->source_size);
        if (access->source_size.count) {
            const char *reads = new_register(output, PREDICATE);
            const char *operand = tokens_text(output, access->source_size);
            if (size && size->bits == 1)
                emit(output, "not.pred %s, %s;\n", reads, operand);
            else
                emit(output, "setp.ge.u32 %s, %s, 4;\n", reads, operand);
            item->condition = both_conditions(output, condition, reads);
        }
        const char *value = item->values[item->value_count++] = new_register(output, BITS_32);
        emit(output, "mov.u32 %s, 0;\n%sld%s.u%u %s, [%s];\n", value, when(output, item->condition),
             access->space == IN_GLOBAL ? ".global" : "", bits, value, item->address);
    }
}

void poison_after(struct output *output, struct pending_accesses *pending)
{
    struct pending *last = pending->count ? &pending->items[pending->count - 1] : NULL;
    if (last && !last->value_count) {
        copy_values(output, last, 1);
        pending->count -= !last->value_count;
    }
}
