/*
 * The kinds of memory and of resource that a program can make, and what checks may assume of each.
 * A new kind is one row of ALLOCATION_KINDS.
 */
#pragma once

#include <stdbool.h>

enum allocation_trait {
    /* What is left of it is a leak. What is left of any other kind is a resource leak. */
    TRAIT_MEMORY = 1 << 0,
    /* It counts towards the peak. Mappings and imports show memory that is counted elsewhere. */
    TRAIT_TAKES_MEMORY = 1 << 1,
    /* No GPU runtime made it. It lies inside a block, or in host memory. */
    TRAIT_SUBALLOCATION = 1 << 2,
    /* It begins unwritten and has no other address, so its uses can be followed. */
    TRAIT_FOLLOWED = 1 << 3,
    /* Strict mode may put red zones around it. */
    TRAIT_PADDED = 1 << 4,
    /* Its owner is not the program, which therefore cannot leak it. */
    TRAIT_NEVER_LEAKS = 1 << 5,
    /* The memory is the program's own, and stays usable around it and after its release. */
    TRAIT_BORROWED = 1 << 6,
    /* The same memory may be reached under another address. */
    TRAIT_ALIASED = 1 << 7,
    /* Neighbours that lie end to end are one buffer. */
    TRAIT_JOINS = 1 << 8,
    /* The runtime made it for the device, so its pages may be closed to the host. */
    TRAIT_PROTECTABLE = 1 << 9,
    /* A framework's pool made it. That costs nothing, and the framework sees to its free. */
    TRAIT_CACHED = 1 << 10,

    TRAITS_OF_BLOCK = TRAIT_MEMORY | TRAIT_TAKES_MEMORY | TRAIT_PADDED,
    TRAITS_OF_SUBALLOCATION = TRAIT_MEMORY | TRAIT_SUBALLOCATION,
    TRAITS_OF_TENSOR = TRAITS_OF_SUBALLOCATION | TRAIT_CACHED | TRAIT_FOLLOWED | TRAIT_NEVER_LEAKS,
};

/* enumerator, its name in records and reports, traits */
#define ALLOCATION_KINDS(X)                                                                        \
    X(BLOCK_DEVICE, "memory", TRAITS_OF_BLOCK | TRAIT_FOLLOWED | TRAIT_PROTECTABLE)                \
    X(BLOCK_POOLED, "stream-ordered memory", TRAITS_OF_BLOCK | TRAIT_FOLLOWED | TRAIT_PROTECTABLE) \
    X(BLOCK_PINNED, "memory", TRAITS_OF_BLOCK)                                                     \
    X(BLOCK_REGISTERED, "registered memory", TRAIT_MEMORY | TRAIT_TAKES_MEMORY | TRAIT_BORROWED)   \
    X(BLOCK_IMPORTED, "imported memory", TRAIT_MEMORY | TRAIT_ALIASED)                             \
    X(BLOCK_MAPPED, "mapped memory", TRAIT_MEMORY | TRAIT_ALIASED | TRAIT_JOINS)                   \
    X(BLOCK_VARIABLE, "mapped device memory", TRAITS_OF_BLOCK | TRAIT_FOLLOWED)                    \
    X(BLOCK_GLOBAL, "global variable", TRAIT_MEMORY | TRAIT_NEVER_LEAKS)                           \
    X(SUBALLOCATION_OF_POOL, "pool memory", TRAITS_OF_SUBALLOCATION)                               \
    X(SUBALLOCATION_OF_HEAP, "memory", TRAITS_OF_SUBALLOCATION)                                    \
    X(SUBALLOCATION_OF_FRAMEWORK, "memory", TRAITS_OF_SUBALLOCATION | TRAIT_NEVER_LEAKS)           \
    X(SUBALLOCATION_TENSOR, "tensor", TRAITS_OF_TENSOR)                                            \
    X(RESOURCE_PHYSICAL, "physical memory", TRAIT_MEMORY | TRAIT_TAKES_MEMORY)                     \
    X(RESOURCE_ADDRESSES, "address range", 0)                                                      \
    X(RESOURCE_ARRAY, "array", TRAIT_TAKES_MEMORY)                                                 \
    X(RESOURCE_STREAM, "stream", 0)                                                                \
    X(RESOURCE_EVENT, "event", 0)                                                                  \
    X(RESOURCE_GRAPH, "graph", 0)                                                                  \
    X(RESOURCE_EXECUTABLE, "executable graph", 0)                                                  \
    X(RESOURCE_TEXTURE, "texture object", 0)                                                       \
    X(RESOURCE_SURFACE, "surface object", 0)                                                       \
    X(RESOURCE_POOL, "memory pool", 0)

enum allocation_kind {
#define ENUMERATOR(kind, ...) kind,
    ALLOCATION_KINDS(ENUMERATOR)
#undef ENUMERATOR
        ALLOCATION_KIND_COUNT
};

/* Whether the kind has any of these traits. */
static inline bool allocation_kind_has(enum allocation_kind kind, unsigned traits)
{
#define TRAITS(kind, name, traits) traits,
    static const unsigned table[] = {ALLOCATION_KINDS(TRAITS)};
#undef TRAITS
    return table[kind] & traits;
}

static inline const char *allocation_kind_name(enum allocation_kind kind)
{
#define NAME(kind, name, traits) name,
    static const char *const names[] = {ALLOCATION_KINDS(NAME)};
#undef NAME
    return names[kind];
}
