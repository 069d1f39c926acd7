/* Scans arguments and uploads, a word at a time. */
#include "core/words.h"

#include "core/arena.h"
#include "core/blocks.h"
#include "core/modules.h"

extern void *__curbrk; /* the end of the heap, as sbrk(0) gives it */

void words_add(struct words *words, struct word word)
{
    if (words->count < words->capacity)
        words->items[words->count++] = word;
    else
        words->is_partial = true;
}

enum { STRIDE = 16 * sizeof(uintptr_t) };

/* Addresses lie in or above the mappings, or else in a program that is linked to a low address. */
struct sieve {
    uintptr_t lowest, end, program, heap_size;
};

static struct sieve sieve_for(struct word model)
{
    uintptr_t program = modules_lowest_address(), end = (uintptr_t)1 << 48;
    uintptr_t mappings = (uintptr_t)&blocks / 2, heap_end = (uintptr_t)__curbrk;
    uintptr_t before_blocks = blocks.lowest > LARGEST_SHIFT ? blocks.lowest - LARGEST_SHIFT : 0;
    uintptr_t lowest = blocks.lowest && blocks.lowest < program ? blocks.lowest : program;
    uintptr_t high = blocks.lowest && before_blocks < mappings ? before_blocks : mappings;
    /* A struct is full of pairs of small numbers, which look like addresses in between. */
    return (struct sieve){model.origin != WORD_ARGUMENT && high > lowest ? high : lowest,
                          blocks.highest < end ? end : blocks.highest, program,
                          heap_end > program ? heap_end - program : 0};
}

/* Most of a large struct is numbers. Without a branch, this compiles to vector code. */
static bool all_lie_outside(const char *bytes, uintptr_t lowest, uintptr_t end)
{
    uintptr_t signs = UINTPTR_MAX, value = 0;
#pragma GCC unroll 8
    for (size_t at = 0; at < STRIDE / sizeof value; at++) {
        memcpy(&value, bytes + at * sizeof value, sizeof value);
        signs &= (value - lowest) | (end - value);
    }
    return signs >> 63;
}

void words_scan(struct words *words, const void *bytes, size_t size, struct word model)
{
    struct sieve sieve = sieve_for(model);
    uintptr_t lowest = sieve.lowest < sieve.program ? sieve.lowest : sieve.program;
    bool is_pointer = model.kind == PARAMETER_POINTER;
    struct word spare, *next = words->items + words->count, *end = words->items + words->capacity;
    for (size_t from = 0; from < size; from += STRIDE) {
        size_t until = from + STRIDE < size ? from + STRIDE : size;
        if (until - from == STRIDE && all_lie_outside((const char *)bytes + from, lowest, sieve.end))
            continue;
        for (size_t at = from; at + sizeof model.value <= until; at += sizeof model.value) {
            struct word *word = next < end ? next : &spare;
            *word = model;
            word->offset += at;
            memcpy(&word->value, (const char *)bytes + at, sizeof word->value);
            /* Kept or overwritten without a branch, which could not be predicted. */
            next += (word->value - sieve.lowest <= sieve.end - sieve.lowest) |
                    (word->value - sieve.program < sieve.heap_size) | (is_pointer & word->value >> 63);
        }
    }
    words->is_partial |= next > end;
    words->count = (next < end ? next : end) - words->items;
}

void words_of_arguments(struct words *words, const struct launch *launch)
{
    const struct kernel *kernel = launch->kernel;
    if (!kernel || !kernel->has_layout ||
        (kernel->count && !launch->arguments && !launch->packed)) {
        words->is_partial = true;
        if (launch->packed)
            words_scan(words, launch->packed, launch->packed_size,
                       (struct word){.origin = WORD_MEMBER});
        return;
    }
    for (uint32_t i = 0; i < kernel->count; i++) {
        struct parameter parameter = kernel->parameters[i];
        const char *bytes = launch->arguments ? launch->arguments[i]
                                              : (const char *)launch->packed + parameter.offset;
        size_t size = parameter.size;
        if (!launch->arguments && parameter.offset + size > launch->packed_size)
            size =
                launch->packed_size > parameter.offset ? launch->packed_size - parameter.offset : 0;
        bool is_whole = parameter.size == sizeof(uintptr_t) && parameter.kind != PARAMETER_VALUE;
        if (bytes && size >= sizeof(uintptr_t))
            words_scan(words, bytes, size,
                       (struct word){.argument = i,
                                     .origin = is_whole ? WORD_ARGUMENT : WORD_MEMBER,
                                     .kind = parameter.kind});
    }
}

struct words words_keep(const struct words *words)
{
    size_t size = words->count * sizeof *words->items;
    struct word *items = size ? arena_allocate(size) : NULL;
    if (!items)
        return (struct words){.is_partial = words->is_partial};
    return (struct words){memcpy(items, words->items, size), words->count, words->count,
                          words->is_partial};
}

void words_free(struct words *words)
{
    arena_free(words->items, words->capacity * sizeof *words->items);
    *words = (struct words){0};
}
