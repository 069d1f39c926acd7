/*
 * Nothing says which words of a struct are pointers, so each is held against a sieve: the two
 * ranges in which this process can have addresses. Most words are numbers, and fail. A framework's
 * kernels take structs of hundreds of words, so those are sifted four at a time, without branches.
 */
#include "core/model/pointer_scan.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/host/address_space.h"
#include "core/host/arch.h"
#include "core/host/modules.h"
#include "core/interface/synthetic_addresses.h"
#include "core/model/blocks.h"

#include <string.h>

enum { LANES = 4, BATCH = 64 };

#define SIGN_BIT ((uint64_t)1 << 63)
#define END_OF_USER_SPACE ((uintptr_t)1 << 48)

/* Both ranges include their ends. */
struct sieve {
    uintptr_t lowest, highest;   /* where mmap puts libraries, stacks and device memory */
    uintptr_t program, heap_end; /* the program and its heap, which may lie far below those */
};

static uintptr_t lower(uintptr_t a, uintptr_t b)
{
    return a < b ? a : b;
}

static uintptr_t higher(uintptr_t a, uintptr_t b)
{
    return a > b ? a : b;
}

static struct sieve sieve_for(enum candidate_origin origin)
{
    uintptr_t program = modules_lowest_address(), first_block = blocks_lowest_address();
    struct sieve sieve = {.lowest = first_block ? lower(first_block, program) : program,
                          .highest = higher(blocks_highest_address(), END_OF_USER_SPACE),
                          .program = program,
                          .heap_end = higher((uintptr_t)__curbrk, program)};
    if (origin == ORIGIN_ARGUMENT)
        return sieve;
    /*
     * In a struct, a pair of small numbers looks like an address between the two ranges. So there
     * the upper one begins halfway up to this library, unless a block lies lower still.
     */
    uintptr_t mappings = (uintptr_t)&totals / 2;
    if (first_block)
        mappings = lower(mappings, first_block > LARGEST_SHIFT ? first_block - LARGEST_SHIFT : 0);
    sieve.lowest = higher(sieve.lowest, mappings);
    return sieve;
}

/*
 * These serve one word, or a vector of them. A value lies outside a range just if its distance from
 * one of the ends is negative, so the result has SIGN_BIT for such a value.
 */
#define OUTSIDE(value, first, last) (((value) - (first)) | ((last) - (value)))
#define DROPPED(value, sieve)                          \
    (OUTSIDE(value, (sieve).lowest, (sieve).highest) & \
     OUTSIDE(value, (sieve).program, (sieve).heap_end))

static bool passes(uintptr_t value, struct sieve sieve)
{
    return value && !(DROPPED(value, sieve) & SIGN_BIT);
}

static uintptr_t value_at(const char *bytes, size_t at)
{
    uintptr_t value = 0;
    memcpy(&value, bytes + at, sizeof value);
    return value;
}

static void add_word(struct pointer_candidates *list, const char *bytes, size_t at,
                     struct pointer_candidate first)
{
    candidates_add(list, (struct pointer_candidate){.value = value_at(bytes, at),
                                                    .offset = first.offset + at,
                                                    .argument = first.argument,
                                                    .origin = first.origin,
                                                    .kind = first.kind});
}

/*
 * Sets bit i if word i passes, for a multiple of LANES words up to BATCH. Each lane collects its
 * answers from the top, LANES bits apart, and at the end the four are interleaved.
 */
static uint64_t sift(const char *bytes, size_t count, struct sieve sieve)
{
    __attribute__((vector_size(LANES * WORD))) uint64_t words, passed = {0};
    for (size_t i = 0; i < count; i += LANES) {
        memcpy(&words, bytes + i * WORD, sizeof words);
        passed = passed >> LANES | (~DROPPED(words, sieve) & SIGN_BIT);
    }
    return (passed[0] >> 3 | passed[1] >> 2 | passed[2] >> 1 | passed[3]) >> (BATCH - count);
}

static void scan(struct pointer_candidates *list, const char *bytes, size_t size,
                 struct pointer_candidate first, struct sieve sieve)
{
    struct pointer_candidates found = *list; /* a copy, which the compiler can keep in registers */
    size_t at = 0;
    for (size_t count; (count = (size - at) / WORD / LANES * LANES); at += count * WORD) {
        count = lower(count, BATCH);
        /* Each turn takes the lowest bit that is set, and clears it. */
        for (uint64_t passed = sift(bytes + at, count, sieve); passed; passed &= passed - 1)
            add_word(&found, bytes, at + __builtin_ctzl(passed) * WORD, first);
    }
    for (; size - at >= WORD; at += WORD)
        if (passes(value_at(bytes, at), sieve))
            add_word(&found, bytes, at, first);
    *list = found;
}

void candidates_scan(struct pointer_candidates *list, const void *bytes, size_t size,
                     struct pointer_candidate first)
{
    ASSERT_LOCKED();
    scan(list, bytes, size, first, sieve_for(first.origin));
}

/* The bytes of an argument, or NULL if the launch has less than a word of it. */
static const char *argument_bytes(const struct launch *launch, uint32_t index, size_t *size)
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

HOT ARCH_WIDE_VECTORS void candidates_of_arguments(struct pointer_candidates *list,
                                                   const struct launch *launch)
{
    ASSERT_LOCKED();
    const struct kernel *kernel = launch->kernel;
    if (!kernel || !kernel->has_layout ||
        (kernel->count && !launch->arguments && !launch->packed)) {
        list->is_partial = true;
        if (launch->packed)
            candidates_scan(list, launch->packed, launch->packed_size,
                            (struct pointer_candidate){.origin = ORIGIN_MEMBER});
        return;
    }
    struct sieve for_arguments = sieve_for(ORIGIN_ARGUMENT), for_members = sieve_for(ORIGIN_MEMBER);
    for (uint32_t i = 0; i < kernel->count; i++) {
        size_t size = 0;
        const char *bytes = argument_bytes(launch, i, &size);
        if (!bytes)
            continue;
        struct pointer_candidate word = {.value = value_at(bytes, 0),
                                         .argument = i,
                                         .origin = ORIGIN_ARGUMENT,
                                         .kind = kernel->parameters[i].kind};
        if (kernel->parameters[i].size > WORD || word.kind == PARAMETER_VALUE) {
            word.origin = ORIGIN_MEMBER;
            scan(list, bytes, size, word, for_members);
        } else if (passes(word.value, for_arguments) ||
                   (word.kind == PARAMETER_POINTER && address_is_synthetic(word.value))) {
            candidates_add(list, word);
        }
    }
}
