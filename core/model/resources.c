/* Tracks streams, events, graphs, arrays, pools, physical memory and contexts by their handles. */
#include "core/model/resources.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/interface/allocation_kinds.h"
#include "core/model/totals.h"

static PER_PROCESS struct table resources, contexts;

static bool is_stream(const struct resource *resource)
{
    return resource->site->key.kind == RESOURCE_STREAM;
}

struct resource *resources_find(struct handle handle)
{
    ASSERT_LOCKED();
    return table_find(&resources, &handle, sizeof handle);
}

struct resource *resource_add(const struct call *call, const struct creation *creation)
{
    ASSERT_LOCKED();
    struct site *site = sites_obtain(call, creation->kind, creation->place);
    struct resource *resource = site ? table_obtain(&resources, &creation->handle,
                                                    sizeof creation->handle, sizeof *resource)
                                     : NULL;
    if (!resource)
        return NULL;
    resource->site = site;
    resource->ownership.context = creation->context;
    resource->bytes = creation->bytes;
    resource->references = 1;
    resource->extent = creation->extent;
    resource->element_size = creation->element_size;
    resource->subject = creation->subject;
    if (is_stream(resource)) {
        resource->stream = (struct stream_traits){.device = call->device,
                                                  .context = call->context,
                                                  .is_non_blocking = creation->is_non_blocking};
        order_add_stream(resource->handle.value, resource->stream);
    }
    site_gain(site, creation->bytes);
    resource->serial = serial_next();
    return resource;
}

void resource_free_if_unused(struct resource *resource)
{
    ASSERT_LOCKED();
    if (resource->references || resource->mappings)
        return;
    site_lose(resource->site, resource->bytes);
    arena_free(resource, sizeof *resource);
}

void resource_unmapped(struct resource *resource)
{
    ASSERT_LOCKED();
    resource->mappings--;
    resource_free_if_unused(resource);
}

void resource_detach(struct resource *resource)
{
    ASSERT_LOCKED();
    table_detach(&resources, resource);
    if (is_stream(resource))
        order_forget_stream(resource->handle.value);
}

void resource_attach(struct resource *resource)
{
    ASSERT_LOCKED();
    if (table_attach(&resources, resource, sizeof resource->handle) && is_stream(resource))
        order_add_stream(resource->handle.value, resource->stream);
}

void resource_forget(struct resource *resource)
{
    ASSERT_LOCKED();
    resource_detach(resource);
    resource->references = 0;
    resource_free_if_unused(resource);
}

const struct table *resources_all(void)
{
    ASSERT_LOCKED();
    return &resources;
}

void context_add(uintptr_t handle)
{
    ASSERT_LOCKED();
    table_obtain(&contexts, &handle, sizeof handle, sizeof(struct context));
}

bool context_exists(uintptr_t handle)
{
    ASSERT_LOCKED();
    return table_find(&contexts, &handle, sizeof handle);
}

void context_forget(uintptr_t handle)
{
    ASSERT_LOCKED();
    struct context *context = table_find(&contexts, &handle, sizeof handle);
    if (context)
        table_remove(&contexts, context, sizeof *context);
}

const struct table *contexts_all(void)
{
    ASSERT_LOCKED();
    return &contexts;
}
