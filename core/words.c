/* Scans arguments and uploads, a word at a time. */
#include "core/words.h"

#include "core/arena.h"
#include "core/blocks.h"
#include "core/modules.h"

#define WORD sizeof(uintptr_t)

extern void *__curbrk; /* the end of the heap, as sbrk(0) gives it */

void words_add(struct words *words, struct word word)
{
    if (words->count < words->capacity)
        words->items[words->count++] = word;
    else
        words->is_partial = true;
}

/* Addresses lie in or above the mappings, or else in a program that is linked to a low address. */
struct sieve {
    uintptr_t lowest, highest, program, heap_end;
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
                          heap_end > program ? heap_end : program};
}

/* Its top bit is set for a value that the sieve drops. It serves one word, or a vector of them. */
#define DROPPED(value, sieve)                                     \
    ((((value) - (sieve).lowest) | ((sieve).highest - (value))) & \
     (((value) - (sieve).program) | ((sieve).heap_end - (value))))

/* A bit for each of 2 to 64 words that passes. A branch for each could not be predicted. */
static uint64_t sift(const char *bytes, size_t pairs, struct sieve sieve)
{
    __attribute__((vector_size(2 * WORD))) uint64_t two, passed = {0};
    for (size_t i = 0; i < pairs; i++) {
        memcpy(&two, bytes + i * sizeof two, sizeof two);
        passed = passed >> 2 | (~DROPPED(two, sieve) & 1UL << 63);
    }
    return (passed[0] >> 1 | passed[1]) >> (64 - 2 * pairs);
}

static uintptr_t value_at(const char *bytes, size_t at)
{
    uintptr_t value = 0;
    memcpy(&value, bytes + at, sizeof value);
    return value;
}

static void add_from(struct words *words, const char *bytes, size_t at, struct word model)
{
    words_add(words, (struct word){value_at(bytes, at), model.offset + at, model.argument,
                                   model.origin, model.kind});
}

void words_scan(struct words *words, const void *bytes, size_t size, struct word model)
{
    struct sieve sieve = sieve_for(model);
    struct words found = *words; /* which the compiler can keep in registers */
    size_t at = 0;
    for (size_t pairs; (pairs = (size - at) / (2 * WORD)); at += pairs * 2 * WORD) {
        pairs = pairs < 32 ? pairs : 32;
        for (uint64_t passed = sift((const char *)bytes + at, pairs, sieve); passed;
             passed &= passed - 1)
            add_from(&found, bytes, at + __builtin_ctzl(passed) * WORD, model);
    }
    uintptr_t last = size - at >= WORD ? value_at(bytes, at) : 0;
    /* OpenMP's stand-ins for device addresses have the top bit. */
    if (last && (!(DROPPED(last, sieve) >> 63) || (model.kind == PARAMETER_POINTER && last >> 63)))
        add_from(&found, bytes, at, model);
    *words = found;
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
