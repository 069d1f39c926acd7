/* The creation and destruction of streams, events, graphs, arrays, pools and physical memory. */
#include "core/model/resources.h"
#include "core/base/lock.h"
#include "core/base/tracking_state.h"
#include "core/checks/access/out_of_memory.h"
#include "core/checks/waste/unused.h"
#include "core/events/events.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/totals.h"
#include "core/stacks/stacks.h"

static bool counts_as_allocation(const struct resource *resource)
{
    return resource->site->usage && resource->bytes;
}

static void add(const struct call *call, const struct creation *creation)
{
    SCOPED_LOCK;
    struct resource *resource = resources_find(creation->handle);
    if (resource && creation->kind == RESOURCE_PHYSICAL) {
        resource->references++;
        return;
    }
    if (resource) /* it was destroyed unseen, along with something that owned it */
        resource_forget(resource);
    resource = resource_add(call, creation);
    if (!resource)
        return;
    if (creation->kind == RESOURCE_TEXTURE)
        unused_note_texture();
    totals.resources++;
    if (counts_as_allocation(resource))
        totals.allocations++;
}

void resource_created(struct call *call, const struct creation *creation, enum outcome outcome)
{
    if (outcome == OUTCOME_NO_MEMORY && creation->bytes && creation->kind != RESOURCE_ADDRESSES)
        out_of_memory_report(call, creation->place, creation->bytes);
    if (outcome != OUTCOME_DONE)
        return;
    stack_of(call);
    tracking_note_use();
    add(call, creation);
}

struct resource *resource_destroying(struct handle handle)
{
    SCOPED_LOCK;
    struct resource *resource = resources_find(handle);
    if (resource && resource->references > 1) {
        resource->references--;
        return NULL;
    }
    if (resource)
        resource_detach(resource);
    return resource;
}

void resource_destroyed(struct resource *resource, enum outcome outcome)
{
    if (!resource)
        return;
    SCOPED_LOCK;
    /* If the handle has been given out again, the resource is gone whatever the runtime said. */
    if (!outcome_releases(outcome) && !resources_find(resource->handle)) {
        resource_attach(resource);
        return;
    }
    if (outcome == OUTCOME_DONE && counts_as_allocation(resource))
        totals.frees++;
    resource->references = 0;
    resource_free_if_unused(resource);
}

size_t resource_element_size(uintptr_t array)
{
    SCOPED_LOCK;
    const struct resource *resource = resources_find((struct handle){.value = array});
    return resource ? resource->element_size : 0;
}
