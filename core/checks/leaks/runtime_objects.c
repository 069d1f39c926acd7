/* Follows pointers from the runtimes' globals, as far as there is evidence that objects are theirs.
 */
#include "core/checks/leaks/runtime_objects.h"

#include "core/base/ranges.h"
#include "core/base/table.h"
#include "core/checks/leaks/reachability.h"
#include "core/checks/leaks/roots.h"
#include "core/heap/heap.h"
#include "core/heap/walk.h"
#include "core/host/address_space.h"
#include "core/host/host_malloc.h"
#include "core/host/modules.h"
#include "core/interface/operations.h"
#include "core/model/resources.h"

enum { EVIDENCE_BYTES = 4096, SMALLEST_FENCED = 128 };

static bool is_handle(uintptr_t word)
{
    return resources_find((struct handle){.value = word});
}

static bool is_runtimes(struct fence *fence, uintptr_t word)
{
    struct object object = heap_object_at(fence->walk->heap, word);
    return object.mark && *object.mark & MARK_RUNTIME && word - object.start < MALLOC_ALIGNMENT;
}

/* Whether the object begins with the address of a runtime's table of virtual functions. */
static bool has_runtimes_class(struct fence *fence, struct object object)
{
    struct heap *heap = fence->walk->heap;
    uintptr_t table = heap_read(heap, object.start);
    const struct range *module = ranges_containing(&fence->runtime_modules, table);
    return module && heap_read(heap, table) - module->start < table - module->start;
}

static void claim(struct fence *fence, struct object object)
{
    *object.mark |= MARK_RUNTIME;
    if (!object.is_pool)
        walk_add(fence->walk, (struct walk_step){{object.start, object.start + object.size}});
}

/*
 * An object is the runtime's if the runtime points to it and it points back. One direction proves
 * nothing: the runtime keeps stale pointers and the program's, and the program keeps handles.
 * A pointer into the middle is more often stale, so the way back must then lead to the same object.
 */
static void claim_if_it_points_back(void *data, const struct walk_step *in, uintptr_t at,
                                    uintptr_t word)
{
    (void)at;
    struct fence *fence = data;
    struct object object = heap_object_at(fence->walk->heap, word);
    if (!object.mark || *object.mark & MARK_RUNTIME)
        return;
    bool is_interior = word - object.start >= MALLOC_ALIGNMENT,
         points_back = object.is_pool || has_runtimes_class(fence, object);
    for (size_t offset = 0; !points_back && offset < object.size && offset < EVIDENCE_BYTES;
         offset += WORD) {
        uintptr_t back = heap_read(fence->walk->heap, object.start + offset);
        points_back = back &&
                      ((back >= in->span.start && back < in->span.end) ||
                       (!is_interior && is_runtimes(fence, back))) &&
                      !is_handle(back);
    }
    if (points_back)
        claim(fence, object);
}

/* jemalloc and tcmalloc map memory for their own tables, which looks like a pool of the program's.
 */
static void claim_pool(void *data, const struct walk_step *in, uintptr_t at, uintptr_t word)
{
    (void)in, (void)at;
    struct fence *fence = data;
    struct object object = heap_object_at(fence->walk->heap, word);
    if (object.is_pool)
        claim(fence, object);
}

void fence_build(struct fence *fence)
{
    CONTEXTS_FOR_EACH(context) {
        struct object object = heap_object_at(fence->walk->heap, context->handle);
        if (object.mark)
            claim(fence, object);
    }
    for (const struct module *module = modules_oldest(); module; module = module->newer) {
        enum module_role role = module_is_loaded(module) ? roots_role(module) : MODULE_OF_PROGRAM;
        if (role == MODULE_OF_RUNTIME) {
            heap_add_to_set(fence->walk->heap, &fence->runtime_modules, module->extent.start,
                            module->extent.end - module->extent.start);
            walk_add(fence->walk, (struct walk_step){module->globals});
        } else if (role == MODULE_OF_SYSTEM && host_malloc() == MALLOC_OTHER) {
            walk_words(fence->walk, &(struct walk_step){module->globals}, claim_pool, fence);
        }
    }
    for (struct walk_step step; walk_next(fence->walk, &step, true);)
        walk_words(fence->walk, &step, claim_if_it_points_back, fence);
}

/*
 * Leftover bytes in reused memory can make an object of the program's look like the runtime's, and
 * a wrong fence means a false leak. So a pointer to the start of one gets some benefit of the
 * doubt.
 */
enum passage fence_passage(struct fence *fence, const struct walk_step *from, struct object object,
                           uintptr_t word)
{
    bool has_class = has_runtimes_class(fence, object);
    if (!has_class && !(*object.mark & MARK_RUNTIME))
        return PASSAGE_OPEN;
    if (word - object.start >= MALLOC_ALIGNMENT || context_exists(object.start))
        return PASSAGE_CLOSED;
    bool is_from_thread = from->origin == HELD_BY_THREAD,
         is_doubtful = !has_class && !object.is_pool;
    if (from->is_root && (!is_from_thread || is_doubtful))
        return PASSAGE_OPEN;
    if (!is_doubtful || !fence->is_lenient)
        return PASSAGE_CLOSED;
    return object.size < SMALLEST_FENCED && !is_from_thread ? PASSAGE_OPEN : PASSAGE_DEAD_END;
}
