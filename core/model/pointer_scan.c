/* Scans arguments and uploads, a word at a time. */
#include "core/model/pointer_scan.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/host/address_space.h"
#include "core/host/arch.h"
#include "core/host/modules.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"

#include <string.h>

enum { LANES = 4 };

/* Addresses lie in or above the mappings, or else in a program that is linked to a low address. */
struct sieve {
    uintptr_t lowest, highest, program, heap_end;
};

static struct sieve sieve_for(enum candidate_origin origin)
{
    uintptr_t program = modules_lowest_address(), end = (uintptr_t)1 << 48;
    uintptr_t mappings = (uintptr_t)&totals / 2, heap_end = (uintptr_t)__curbrk;
    uintptr_t before_blocks =
        blocks_lowest_address() > LARGEST_SHIFT ? blocks_lowest_address() - LARGEST_SHIFT : 0;
    uintptr_t lowest = blocks_lowest_address() && blocks_lowest_address() < program
                           ? blocks_lowest_address()
                           : program;
    uintptr_t high = blocks_lowest_address() && before_blocks < mappings ? before_blocks : mappings;
    /* A struct is full of pairs of small numbers, which look like addresses in between. */
    return (struct sieve){origin != ORIGIN_ARGUMENT && high > lowest ? high : lowest,
                          blocks_highest_address() < end ? end : blocks_highest_address(), program,
                          heap_end > program ? heap_end : program};
}

/* Its top bit is set for a value that the sieve drops. It serves one word, or a vector of them. */
#define DROPPED(value, sieve)                                     \
    ((((value) - (sieve).lowest) | ((sieve).highest - (value))) & \
     (((value) - (sieve).program) | ((sieve).heap_end - (value))))

static bool passes(uintptr_t value, struct sieve sieve)
{
    return value && !(DROPPED(value, sieve) >> 63);
}

static uintptr_t value_at(const char *bytes, size_t at)
{
    uintptr_t value = 0;
    memcpy(&value, bytes + at, sizeof value);
    return value;
}

static void add_from(struct pointer_candidates *words, const char *bytes, size_t at,
                     struct pointer_candidate first)
{
    candidates_add(words, (struct pointer_candidate){value_at(bytes, at), first.offset + at,
                                                     first.argument, first.origin, first.kind});
}

/* A bit for each word that passes, of 4 to 64. A branch for each could not be predicted. */
static uint64_t sift(const char *bytes, size_t count, struct sieve sieve)
{
    __attribute__((vector_size(LANES * WORD))) uint64_t some, passed = {0};
    for (size_t i = 0; i < count; i += LANES) {
        memcpy(&some, bytes + i * WORD, sizeof some);
        passed = passed >> LANES | (~DROPPED(some, sieve) & 1UL << 63);
    }
    return (passed[0] >> 3 | passed[1] >> 2 | passed[2] >> 1 | passed[3]) >> (64 - count);
}

static void scan(struct pointer_candidates *words, const char *bytes, size_t size,
                 struct pointer_candidate first, struct sieve sieve)
{
    struct pointer_candidates found = *words; /* which the compiler can keep in registers */
    size_t at = 0;
    for (size_t count; (count = (size - at) / WORD / LANES * LANES); at += count * WORD) {
        count = count < 64 ? count : 64;
        for (uint64_t passed = sift(bytes + at, count, sieve); passed; passed &= passed - 1)
            add_from(&found, bytes, at + __builtin_ctzl(passed) * WORD, first);
    }
    for (; size - at >= WORD; at += WORD)
        if (passes(value_at(bytes, at), sieve))
            add_from(&found, bytes, at, first);
    *words = found;
}

void candidates_scan(struct pointer_candidates *words, const void *bytes, size_t size,
                     struct pointer_candidate first)
{
    scan(words, bytes, size, first, sieve_for(first.origin));
}

/* NULL unless a word of it is there. */
static const char *bytes_of(const struct launch *launch, uint32_t index, size_t *size)
{
    struct parameter parameter = launch->kernel->parameters[index];
    *size = parameter.size;
    if (launch->arguments)
        return *size >= WORD ? launch->arguments[index] : NULL;
    if (parameter.offset + WORD > launch->packed_size || *size < WORD)
        return NULL;
    if (parameter.offset + *size > launch->packed_size)
        *size = launch->packed_size - parameter.offset;
    return (const char *)launch->packed + parameter.offset;
}

HOT ARCH_WIDE_VECTORS void candidates_of_arguments(struct pointer_candidates *words,
                                                   const struct launch *launch)
{
    const struct kernel *kernel = launch->kernel;
    if (!kernel || !kernel->has_layout ||
        (kernel->count && !launch->arguments && !launch->packed)) {
        words->is_partial = true;
        if (launch->packed)
            candidates_scan(words, launch->packed, launch->packed_size,
                            (struct pointer_candidate){.origin = ORIGIN_MEMBER});
        return;
    }
    struct sieve for_arguments = sieve_for(ORIGIN_ARGUMENT), for_members = sieve_for(ORIGIN_MEMBER);
    for (uint32_t i = 0; i < kernel->count; i++) {
        size_t size = 0;
        const char *bytes = bytes_of(launch, i, &size);
        if (!bytes)
            continue;
        struct pointer_candidate word = {value_at(bytes, 0), 0, i, ORIGIN_ARGUMENT,
                                         kernel->parameters[i].kind};
        if (kernel->parameters[i].size > WORD || word.kind == PARAMETER_VALUE) {
            word.origin = ORIGIN_MEMBER;
            scan(words, bytes, size, word, for_members);
        } else if (passes(word.value, for_arguments) ||
                   (word.kind == PARAMETER_POINTER && word.value >> 63)) {
            candidates_add(words,
                           word); /* OpenMP's stand-ins for device addresses have the top bit */
        }
    }
}
