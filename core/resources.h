/* Things that a program must give back and that have a handle, not an address. */
#pragma once

#include "core/blocks.h"
#include "core/order.h"

struct extent {
    size_t width, height, depth; /* bytes, rows, slices */
};

struct handle {
    uintptr_t value;
    /* 0 for a handle that is unique like a pointer. A small number needs a scope to be unique. */
    uintptr_t scope;
};

struct resource {
    struct entry entry;
    struct handle handle;
    struct site *site;
    struct ownership ownership;
    size_t bytes;
    struct extent extent; /* of an array; zero if unknown */
    size_t element_size;  /* of an array */
    struct event_state event;
    int device;        /* of a stream */
    uintptr_t context; /* of a stream, as in struct call */
    bool is_non_blocking;
    uintptr_t subject;             /* the memory or array that a texture or surface shows */
    unsigned references, mappings; /* physical memory lives until both are gone */
    bool shown_by_mapping;         /* the leak check has dealt with it through a mapping */
};

struct creation {
    enum make make;
    struct handle handle;
    uintptr_t context, subject;
    struct place place;
    size_t bytes;
    struct extent extent;
    size_t element_size;
    bool is_non_blocking; /* a stream that does not wait for the legacy stream */
};

/* Events. A second creation of physical memory with the same handle adds a reference. */
void resource_created(struct call *call, const struct creation *creation, enum outcome outcome);
/*
 * A handle can be given out again as soon as the runtime has it back. So it is taken off the
 * books before the call, and put back if the call fails.
 */
struct resource *resource_destroying(struct handle handle);
void resource_destroyed(struct resource *resource, enum outcome outcome);

/* Bytes in an element of the array, or 0 if unknown. */
size_t resource_element_size(uintptr_t array);

/* The runtime's object that owns blocks and resources. See also leaks_context_destroyed. */
struct context {
    struct entry entry;
    uintptr_t handle;
};
void context_created(uintptr_t handle);

/* These need the engine's lock. */
extern struct table resources, contexts;
struct resource *resources_find(struct handle handle);
void context_forget(uintptr_t handle);
void resource_unmapped(struct resource *resource);
void resource_forget(struct resource *resource);
