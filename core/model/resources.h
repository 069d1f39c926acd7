/*
 * Resources and contexts: what a program must give back and knows by a handle, not by an address.
 * Needs the lock.
 */
#pragma once

#include "core/base/table.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/order.h"
#include "core/model/ownership.h"
#include "core/model/sites.h"

struct resource {
    struct entry entry;
    struct handle handle;
    struct site *site;
    struct ownership ownership;
    serial_t serial;
    size_t bytes;
    unsigned references, mappings; /* it lives until both are 0; only physical memory has more */
    bool shown_by_mapping;         /* the leak check has dealt with it through a mapping */

    /* Each of these is for some kinds only. */
    struct extent extent; /* of an array; zero if unknown */
    size_t element_size;  /* of an array */
    struct event_state event;
    struct stream_traits stream;
    uintptr_t subject; /* the memory or array that a texture or surface shows */
};

struct resource *resources_find(struct handle handle);
/* For a handle that is not in use. NULL when memory ran out. */
struct resource *resource_add(const struct call *call, const struct creation *creation);
void resource_forget(struct resource *resource);
/* One mapping of physical memory has ended. */
void resource_unmapped(struct resource *resource);

/* While a resource is being destroyed its handle may be reused, so it is kept out of the table. */
void resource_detach(struct resource *resource);
/* Puts it back, since the runtime refused to destroy it. */
void resource_attach(struct resource *resource);
void resource_free_if_unused(struct resource *resource);

/* The runtime's object that owns blocks and resources. */
struct context {
    struct entry entry;
    uintptr_t handle;
};

void context_add(uintptr_t handle);
bool context_exists(uintptr_t handle);
void context_forget(uintptr_t handle);

/* Visit them in the order in which they were made. The body may forget the one that it is given. */
#define RESOURCES_FOR_EACH(each) TABLE_FOR_EACH(struct resource, each, resources_all())
#define CONTEXTS_FOR_EACH(each) TABLE_FOR_EACH(struct context, each, contexts_all())
const struct table *resources_all(void);
const struct table *contexts_all(void);
