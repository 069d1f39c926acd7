/* Who holds how much: live and peak bytes for each place, and for each line that allocates. */
#pragma once

#include "core/stacks.h"
#include "core/timeline.h"

/* What a site makes: a block of memory, by the way it was obtained, or a resource. */
#define MAKES(X)                               \
    X(BLOCK_DEVICE, "memory")                  \
    X(BLOCK_POOLED, "stream-ordered memory")   \
    X(BLOCK_PINNED, "memory")                  \
    X(BLOCK_REGISTERED, "registered memory")   \
    X(BLOCK_IMPORTED, "imported memory")       \
    X(BLOCK_MAPPED, "mapped memory")           \
    X(BLOCK_VARIABLE, "mapped device memory")  \
    X(BLOCK_GLOBAL, "global variable")         \
    X(PART_OF_POOL, "pool memory")             \
    X(PART_OF_HEAP, "memory")                  \
    X(PART_OF_FRAMEWORK, "memory")             \
    X(RESOURCE_PHYSICAL, "physical memory")    \
    X(RESOURCE_ADDRESSES, "address range")     \
    X(RESOURCE_ARRAY, "array")                 \
    X(RESOURCE_STREAM, "stream")               \
    X(RESOURCE_EVENT, "event")                 \
    X(RESOURCE_GRAPH, "graph")                 \
    X(RESOURCE_EXECUTABLE, "executable graph") \
    X(RESOURCE_TEXTURE, "texture object")      \
    X(RESOURCE_SURFACE, "surface object")      \
    X(RESOURCE_POOL, "memory pool")

enum make {
#define ENUMERATOR(name, text) name,
    MAKES(ENUMERATOR)
#undef ENUMERATOR
        MAKE_COUNT
};

/* Memory that no GPU runtime made. See parts.h. */
static inline bool make_is_part(enum make make)
{
    return make >= PART_OF_POOL && make <= PART_OF_FRAMEWORK;
}

/* What is left of these is a leak, and of the others a resource leak. */
static inline bool make_is_memory(enum make make)
{
    return make <= RESOURCE_PHYSICAL;
}

struct usage {
    struct entry entry;
    struct place place;
    uint64_t live, peak;
    uint64_t peaks; /* how many times the peak has risen */
    struct memory_timeline timeline;
};

struct site {
    struct entry entry;
    struct site_key {
        const struct stack *stack;
        const char *api;
        uintptr_t variable;
        struct place place;
        enum make make;
        int unused;
    } key;
    const struct backend *backend;
    struct usage *usage;     /* NULL if what it makes takes no memory of its own */
    const char *space_alias; /* a framework's own name for the space */
    uint64_t count, bytes;
    uint64_t made, made_bytes, nanoseconds; /* ever; only large allocations are timed */
    const char *last_label;                 /* NULL once its blocks have had different ones */
    const char *first_label;
    bool has_many_labels;
    uint64_t bytes_at_peak, peaks_seen;
    uint64_t most_count, growth_steps, work_at_growth;
    bool grew_last;
};

/* All of these need the engine's lock. */
struct site *sites_obtain(const struct call *call, enum make make, struct place place);
void site_gain(struct site *site, size_t bytes);
void site_lose(struct site *site, size_t bytes);
/* What the site held when its place was at its peak. */
uint64_t site_bytes_at_peak(const struct site *site);
/* Whether it went on adding to what it holds while the program did other work. */
bool site_keeps_growing(const struct site *site);

struct holder {
    const struct site *site;
    uint64_t bytes;
};
enum { MOST_HOLDERS = 5 };
/* The sites that hold most of a place, the largest first. Unused slots have no site. */
void sites_largest(struct place place, struct holder holders[MOST_HOLDERS]);

const struct table *sites_all(void);
const struct table *sites_usages(void);
const char *make_name(enum make make);
