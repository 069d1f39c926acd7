/*
 * A heap is a declared pool, and its regions are suballocations, just as those of spacesan.h. The
 * handle of a region is its address. Permissions are not followed. The structs are those of
 * nvToolsExtMem.h, whose arrays state the size of their elements.
 */
#include "backends/frameworks/nvtx/heaps.h"

#include "backends/common/annotations.h"
#include "backends/frameworks/nvtx/messages.h"
#include "core/base/compiler.h"
#include "core/events/events.h"

#include <stdlib.h>
#include <string.h>

enum { MODULE_MEMORY = 1, MAJOR_VERSION = 1 };
enum { USAGE_SUBALLOCATOR = 1, TYPE_VIRTUAL_ADDRESS = 1 };

struct virtual_range {
    size_t size;
    uintptr_t start;
};

struct heap_description {
    uint32_t header, reserved, usage, type;
    size_t range_size;
    const struct virtual_range *range;
    uint32_t category, message_type;
    const void *message;
};

struct array {
    size_t count, element_size;
    const char *elements;
};

struct new_regions {
    uint32_t header, type;
    const struct pool *heap;
    struct array ranges;
    uintptr_t *handles; /* may be NULL */
};

/* The argument of the calls that resize, free and name regions. */
struct batch {
    uint32_t header, type;
    struct array items;
};

struct region_name {
    uint32_t reference_type, message_type;
    uintptr_t address;
    const void *message;
};

/* The handle of a heap that is no suballocator's, and whose regions are therefore passed over. */
static struct pool other_heap;

static const void *element(struct array array, size_t index)
{
    return array.elements + index * array.element_size;
}

static struct pool *register_heap(void *domain, const struct heap_description *description)
{
    (void)domain;
    bool is_pool =
        description->usage == USAGE_SUBALLOCATOR && description->type == TYPE_VIRTUAL_ADDRESS;
    struct pool *heap = is_pool ? malloc(sizeof *heap) : NULL;
    if (!heap)
        return &other_heap;
    const char *name = nvtx_interned((int)description->message_type, description->message);
    *heap = (struct pool){.range = {description->range->start, description->range->size},
                          .name = name ? name : "NVTX heap"};
    pool_declare(*heap);
    return heap;
}

/* A pool that is declared again starts afresh. NULL is the heap of the whole process. */
static void reset_heap(void *domain, const struct pool *heap)
{
    (void)domain;
    if (heap)
        pool_declare(*heap);
}

/* NVTX lets a heap take its regions along, so they are no leaks. */
static void unregister_heap(void *domain, struct pool *heap)
{
    if (!heap || heap == &other_heap)
        return;
    reset_heap(domain, heap);
    IN_ANNOTATION("nvtxMemHeapUnregister")
    {
        pool_end(&call, heap->range.start);
    }
    free(heap);
}

static void make_regions(const char *api, struct array ranges)
{
    IN_ANNOTATION(api)
    {
        for (size_t i = 0; i < ranges.count; i++) {
            const struct virtual_range *range = element(ranges, i);
            suballocation_made(
                &call, &(struct suballocation){.address = range->start, .size = range->size});
        }
    }
}

static void register_regions(void *domain, const struct new_regions *regions)
{
    (void)domain;
    bool is_followed = regions->type == TYPE_VIRTUAL_ADDRESS && regions->heap != &other_heap;
    if (is_followed)
        make_regions("nvtxMemRegionsRegister", regions->ranges);
    for (size_t i = 0; regions->handles && i < regions->ranges.count; i++)
        regions->handles[i] =
            is_followed ? ((const struct virtual_range *)element(regions->ranges, i))->start : 0;
}

static void resize_regions(void *domain, const struct batch *batch)
{
    (void)domain;
    if (batch->type == TYPE_VIRTUAL_ADDRESS)
        make_regions("nvtxMemRegionsResize", batch->items);
}

/* A region that was empty or passed over has no record, and its free is not wrong. */
static bool begins_region(uintptr_t address)
{
    struct allocation_facts facts;
    return query_innermost(address, &facts) && facts.start == address &&
           strncmp(facts.api, "nvtxMem", strlen("nvtxMem")) == 0;
}

static void unregister_regions(void *domain, const struct batch *batch)
{
    (void)domain;
    IN_ANNOTATION("nvtxMemRegionsUnregister")
    {
        for (size_t i = 0; i < batch->items.count; i++) {
            uintptr_t address = *(const uintptr_t *)element(batch->items, i);
            if (begins_region(address))
                suballocation_freed(&call, NULL, address);
        }
    }
}

/* This batch has a reserved word where the others have their type. */
static void name_regions(void *domain, const struct batch *batch)
{
    (void)domain;
    for (size_t i = 0; i < batch->items.count; i++) {
        const struct region_name *name = element(batch->items, i);
        struct narrow room;
        label_set(name->address, nvtx_text((int)name->message_type, name->message, &room));
    }
}

bool nvtx_heaps_attach(struct nvtx_extension *extension)
{
    static void *const functions[] = {register_heap,    unregister_heap, reset_heap,
                                      register_regions, resize_regions,  unregister_regions,
                                      name_regions};
    if (extension->module != MODULE_MEMORY || extension->compatibility >> 8 != MAJOR_VERSION ||
        !extension->segment_count || extension->segments->slot_count < LENGTH(functions))
        return false;
    memcpy(extension->segments->slots, functions, sizeof functions);
    return true;
}
