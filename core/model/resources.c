/* Tracks streams, events, graphs, arrays, pools and physical memory by their handles. */
#include "core/model/resources.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/table.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/operations.h"
#include "core/model/order.h"
#include "core/model/sites.h"

PER_PROCESS struct table resources, contexts;

struct resource *resources_find(struct handle handle)
{
    return table_find(&resources, &handle, sizeof handle);
}

void resource_free_if_unused(struct resource *resource)
{
    if (resource->references || resource->mappings)
        return;
    site_lose(resource->site, resource->bytes);
    arena_free(resource, sizeof *resource);
}

void resource_unmapped(struct resource *resource)
{
    resource->mappings--;
    resource_free_if_unused(resource);
}

void resource_detach(struct resource *resource)
{
    table_detach(&resources, resource);
    if (resource->site->key.kind == RESOURCE_STREAM)
        order_forget_stream(resource->handle.value);
}

void resource_forget(struct resource *resource)
{
    resource_detach(resource);
    resource->references = 0;
    resource_free_if_unused(resource);
}

void context_forget(uintptr_t handle)
{
    struct context *context = table_find(&contexts, &handle, sizeof handle);
    if (context)
        table_remove(&contexts, context, sizeof *context);
}
