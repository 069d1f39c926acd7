/* Follows pointers from the runtimes' globals, as far as the objects seem to be theirs. */
#include "core/checks/leaks/runtime_objects.h"

#include "core/base/ranges.h"
#include "core/checks/leaks/frontier.h"
#include "core/checks/leaks/roots.h"
#include "core/heap/heap.h"
#include "core/heap/survey.h"
#include "core/host/address_space.h"
#include "core/host/host_malloc.h"
#include "core/host/modules.h"
#include "core/interface/operations.h"
#include "core/model/resources.h"

enum { EVIDENCE_BYTES = 4096, SMALL_OBJECT = 128 };

static bool is_handle(uintptr_t word)
{
    return resources_find((struct handle){.value = word});
}

static bool is_runtimes(struct runtime_objects *runtime, uintptr_t word)
{
    struct object object = survey_object_at(runtime->frontier->heap, word);
    return object.mark && *object.mark & MARK_RUNTIME && word - object.start < MALLOC_ALIGNMENT;
}

/* Whether the object begins with the address of a runtime's table of virtual functions. */
static bool has_runtimes_class(struct runtime_objects *runtime, struct object object)
{
    struct heap *heap = runtime->frontier->heap;
    uintptr_t table = heap_read(heap, object.start);
    const struct range *module = ranges_containing(&runtime->modules, table);
    /* The first entry of such a table is a function, and a module has its code before its data. */
    return module && span_contains((struct span){module->start, table}, heap_read(heap, table));
}

static void claim(struct runtime_objects *runtime, struct object object)
{
    *object.mark |= MARK_RUNTIME;
    if (!object.is_pool)
        frontier_push(runtime->frontier, (struct scan){{object.start, object.start + object.size}});
}

/*
 * An object is the runtime's if the runtime points to it and it points back. One direction proves
 * nothing: the runtime keeps stale pointers and the program's, and the program keeps handles.
 * A pointer into the middle is more often stale, so the way back must then lead to the same object.
 */
static void claim_if_it_points_back(void *data, const struct scan *in, uintptr_t at, uintptr_t word)
{
    (void)at;
    struct runtime_objects *runtime = data;
    struct object object = survey_object_at(runtime->frontier->heap, word);
    if (!object.mark || *object.mark & MARK_RUNTIME)
        return;
    bool is_interior = word - object.start >= MALLOC_ALIGNMENT,
         points_back = object.is_pool || has_runtimes_class(runtime, object);
    for (size_t offset = 0; !points_back && offset < object.size && offset < EVIDENCE_BYTES;
         offset += WORD) {
        uintptr_t back = heap_read(runtime->frontier->heap, object.start + offset);
        points_back =
            back &&
            (span_contains(in->span, back) || (!is_interior && is_runtimes(runtime, back))) &&
            !is_handle(back);
    }
    if (points_back)
        claim(runtime, object);
}

/* jemalloc and tcmalloc map memory for their tables, which looks like a pool of the program's. */
static void claim_pool(void *data, const struct scan *in, uintptr_t at, uintptr_t word)
{
    (void)in, (void)at;
    struct runtime_objects *runtime = data;
    struct object object = survey_object_at(runtime->frontier->heap, word);
    if (object.is_pool)
        claim(runtime, object);
}

void runtime_objects_mark(struct runtime_objects *runtime)
{
    CONTEXTS_FOR_EACH(context) {
        struct object object = survey_object_at(runtime->frontier->heap, context->handle);
        if (object.mark)
            claim(runtime, object);
    }
    LOADED_MODULES_FOR_EACH(module) {
        enum module_role role = roots_role(module);
        if (role == ROLE_RUNTIME) {
            heap_add_to_set(runtime->frontier->heap, &runtime->modules, module->extent.start,
                            span_size(module->extent));
            frontier_push(runtime->frontier, (struct scan){module->globals});
        } else if (role == ROLE_SYSTEM && host_malloc() == MALLOC_OTHER) {
            frontier_scan(runtime->frontier, &(struct scan){module->globals}, claim_pool, runtime);
        }
    }
    for (struct scan scan; frontier_pop(runtime->frontier, &scan, true);)
        frontier_scan(runtime->frontier, &scan, claim_if_it_points_back, runtime);
}

/*
 * Stale bytes in reused memory can make an object of the program's look like the runtime's, and to
 * skip it would report a false leak. So a pointer to the start of such an object is still followed
 * if it lies in a root, and from elsewhere as far as the evidence is weak.
 */
enum passage runtime_objects_passage(struct runtime_objects *runtime, const struct scan *from,
                                     struct object object, uintptr_t word)
{
    bool has_class = has_runtimes_class(runtime, object);
    if (!has_class && !(*object.mark & MARK_RUNTIME))
        return PASSAGE_OPEN;
    if (word - object.start >= MALLOC_ALIGNMENT || context_exists(object.start))
        return PASSAGE_CLOSED;
    bool is_from_thread = from->origin == HELD_BY_THREAD,
         is_uncertain = !has_class && !object.is_pool;
    if (from->is_root && (!is_from_thread || is_uncertain))
        return PASSAGE_OPEN;
    if (!is_uncertain || !runtime->is_lenient)
        return PASSAGE_CLOSED;
    return object.size < SMALL_OBJECT && !is_from_thread ? PASSAGE_OPEN : PASSAGE_DEAD_END;
}
