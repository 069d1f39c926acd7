/* Things that a program must give back and that have a handle, not an address. */
#pragma once

#include "core/base/table.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"
#include "core/model/order.h"
#include "core/model/sites.h"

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

/* The runtime's object that owns blocks and resources. See also context_destroyed. */
struct context {
    struct entry entry;
    uintptr_t handle;
};

/* These need the lock. */
extern struct table resources, contexts;
struct resource *resources_find(struct handle handle);
void context_forget(uintptr_t handle);
void resource_unmapped(struct resource *resource);
void resource_forget(struct resource *resource);

/* Takes it out of the table, and leaves it alive. */
void resource_detach(struct resource *resource);
void resource_free_if_unused(struct resource *resource);
