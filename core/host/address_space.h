/* Looks at the process's own address space without any risk of a fault. Safe in a handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    WORD = sizeof(uintptr_t),
    SMALLEST_PAGE = 4096, /* so an aligned piece of this size is readable whole or not at all */
};

extern void *__curbrk; /* the end of the main heap, as sbrk(0) gives it */

struct span {
    uintptr_t start, end;
};

static inline size_t span_size(struct span span)
{
    return span.end - span.start;
}

static inline bool span_contains(struct span span, uintptr_t address)
{
    return address >= span.start && address < span.end;
}

/* Empty, with both ends at 0, if the spans have no byte in common. */
static inline struct span span_common(struct span a, struct span b)
{
    struct span common = {a.start > b.start ? a.start : b.start, a.end < b.end ? a.end : b.end};
    return common.start < common.end ? common : (struct span){0};
}

static inline bool spans_overlap(struct span a, struct span b)
{
    return span_common(a, b).end;
}

/* The smallest span that holds both. An empty one counts for nothing. */
static inline struct span span_around(struct span a, struct span b)
{
    if (!a.end || !b.end)
        return a.end ? a : b;
    return (struct span){a.start < b.start ? a.start : b.start, a.end > b.end ? a.end : b.end};
}

/* Copies up to size bytes, and returns how many could be read. */
size_t host_read(void *into, uintptr_t address, size_t size);
/* False where a sandbox forbids host_read. */
bool host_can_read(void);

/* mprotect, which says whether it succeeded. */
bool host_protect(struct span pages, int access);

/* Opens a file of /proc/self, which is empty once the main thread has left by pthread_exit. */
int host_open_own(const char *name);
void host_note_main_thread_gone(void);
bool host_main_thread_is_gone(void);

/* The first run of private pages in the span that the process may have written to. */
struct span host_first_written(struct span span);

struct mapping {
    uintptr_t start, end;
    bool readable, writable, executable, shared;
    bool heap;        /* private memory with no file behind it, and not the main stack */
    bool main_heap;   /* the one that sbrk grows */
    bool device_file; /* shared through a file in /dev, the way drivers map their memory */
};

/* Visits the lines of /proc/self/maps, each cut to fit `line`, until the visitor returns false. */
void host_visit_map_lines(char *line, size_t capacity, bool (*visit)(char *line, void *data),
                          void *data);
/* Visits the mappings by address, until the visitor returns false. */
void host_visit_mappings(bool (*visit)(const struct mapping *, void *), void *data);
/* Unreadable if there is none. Its end is 0 if /proc does not say. */
struct mapping host_mapping_at(uintptr_t address);
/* Whether the address is readable memory that the program could have got for itself. */
bool host_is_ordinary_memory(uintptr_t address);
/* A cheap test for some such memory: what the main heap has gained since spacesan was loaded. */
bool host_is_in_main_heap(uintptr_t address);
/* Where the main heap began, or 0 if /proc does not say. */
uintptr_t host_main_heap_start(void);
