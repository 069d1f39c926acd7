/* Tracks streams, events, graphs, arrays, pools and physical memory by their handles. */
#include "core/resources.h"

#include "core/allocations.h"
#include "core/engine.h"
#include "core/unused.h"

PER_PROCESS struct table resources, contexts;

struct resource *resources_find(struct handle handle)
{
    return table_find(&resources, &handle, sizeof handle);
}

static void free_if_unused(struct resource *resource)
{
    if (resource->references || resource->mappings)
        return;
    site_lose(resource->site, resource->bytes);
    arena_free(resource, sizeof *resource);
}

void resource_unmapped(struct resource *resource)
{
    resource->mappings--;
    free_if_unused(resource);
}

static void detach(struct resource *resource)
{
    table_detach(&resources, resource);
    if (resource->site->key.make == RESOURCE_STREAM)
        order_forget_stream(resource->handle.value);
}

void resource_forget(struct resource *resource)
{
    detach(resource);
    resource->references = 0;
    free_if_unused(resource);
}

static void add(const struct call *call, const struct creation *creation)
{
    struct resource *resource = resources_find(creation->handle);
    if (resource && creation->make == RESOURCE_PHYSICAL) {
        resource->references++;
        return;
    }
    if (resource) /* destroyed unseen, along with something that owned it */
        resource_forget(resource);
    struct site *site = sites_obtain(call, creation->make, creation->place);
    resource = site ? table_obtain(&resources, &creation->handle, sizeof creation->handle,
                                   sizeof *resource)
                    : NULL;
    if (!resource)
        return;
    resource->site = site;
    resource->ownership.context = creation->context;
    resource->bytes = creation->bytes;
    resource->extent = creation->extent;
    resource->element_size = creation->element_size;
    resource->device = call->device;
    resource->context = call->context;
    resource->is_non_blocking = creation->is_non_blocking;
    resource->subject = creation->subject;
    resource->references = 1;
    if (creation->make == RESOURCE_TEXTURE)
        unused_note_texture();
    site_gain(site, creation->bytes);
    blocks.last_serial++;
    engine.totals.resources++;
    engine.totals.allocations += site->usage && creation->bytes;
}

void resource_created(struct call *call, const struct creation *creation, enum outcome outcome)
{
    if (outcome == OUTCOME_NO_MEMORY && creation->bytes && creation->make != RESOURCE_ADDRESSES)
        allocation_failed(call, creation->place, creation->bytes);
    if (outcome != OUTCOME_DONE)
        return;
    stack_of(call);
    engine_note_use();
    engine_lock();
    add(call, creation);
    engine_unlock();
}

struct resource *resource_destroying(struct handle handle)
{
    engine_lock();
    struct resource *resource = resources_find(handle);
    if (resource && resource->references > 1) {
        resource->references--;
        resource = NULL;
    } else if (resource) {
        detach(resource);
    }
    engine_unlock();
    return resource;
}

void resource_destroyed(struct resource *resource, enum outcome outcome)
{
    if (!resource)
        return;
    engine_lock();
    if (outcome_releases(outcome) || resources_find(resource->handle)) {
        engine.totals.frees += outcome == OUTCOME_DONE && resource->site->usage && resource->bytes;
        resource->references = 0;
        free_if_unused(resource);
    } else {
        table_attach(&resources, resource, sizeof resource->handle);
    }
    engine_unlock();
}

size_t resource_element_size(uintptr_t array)
{
    engine_lock();
    const struct resource *resource = resources_find((struct handle){.value = array});
    size_t size = resource ? resource->element_size : 0;
    engine_unlock();
    return size;
}

void context_created(uintptr_t handle)
{
    engine_note_use();
    engine_lock();
    table_obtain(&contexts, &handle, sizeof handle, sizeof(struct context));
    engine_unlock();
}

void context_forget(uintptr_t handle)
{
    struct context *context = table_find(&contexts, &handle, sizeof handle);
    if (context)
        table_remove(&contexts, context, sizeof *context);
}
