/* Events that make and destroy streams, events, graphs, arrays, pools and physical memory. */
#include "core/events/resources.h"

#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/base/tracking.h"
#include "core/checks/access/out_of_memory.h"
#include "core/checks/waste/unused.h"
#include "core/events/events.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"
#include "core/model/resources.h"
#include "core/model/sites.h"
#include "core/model/totals.h"
#include "core/stacks/stacks.h"

static void add(const struct call *call, const struct creation *creation)
{
    struct resource *resource = resources_find(creation->handle);
    if (resource && creation->kind == RESOURCE_PHYSICAL) {
        resource->references++;
        return;
    }
    if (resource) /* destroyed unseen, along with something that owned it */
        resource_forget(resource);
    resource = resource_add(call, creation);
    if (!resource)
        return;
    if (creation->kind == RESOURCE_TEXTURE)
        unused_note_texture();
    totals.resources++;
    totals.allocations += resource->site->usage && creation->bytes;
}

void resource_created(struct call *call, const struct creation *creation, enum outcome outcome)
{
    if (outcome == OUTCOME_NO_MEMORY && creation->bytes && creation->kind != RESOURCE_ADDRESSES)
        out_of_memory_report(call, creation->place, creation->bytes);
    if (outcome != OUTCOME_DONE)
        return;
    stack_of(call);
    tracking_note_use();
    core_lock();
    add(call, creation);
    core_unlock();
}

struct resource *resource_destroying(struct handle handle)
{
    core_lock();
    struct resource *resource = resources_find(handle);
    if (resource && resource->references > 1) {
        resource->references--;
        resource = NULL;
    } else if (resource) {
        resource_detach(resource);
    }
    core_unlock();
    return resource;
}

void resource_destroyed(struct resource *resource, enum outcome outcome)
{
    if (!resource)
        return;
    core_lock();
    if (outcome_releases(outcome) || resources_find(resource->handle)) {
        totals.frees += outcome == OUTCOME_DONE && resource->site->usage && resource->bytes;
        resource->references = 0;
        resource_free_if_unused(resource);
    } else {
        resource_attach(resource);
    }
    core_unlock();
}

size_t resource_element_size(uintptr_t array)
{
    core_lock();
    const struct resource *resource = resources_find((struct handle){.value = array});
    size_t size = resource ? resource->element_size : 0;
    core_unlock();
    return size;
}
