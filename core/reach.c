/*
 * A short, breadth-first search from the program's globals through the heap. A runtime's own
 * tables name every block, and any handle leads into them, so they are fenced off first.
 */
#include "core/reach.h"

#include "core/engine.h"
#include "core/heap.h"
#include "core/kernels.h"
#include "core/modules.h"
#include "core/owners.h"
#include "core/resources.h"

enum {
    MOST_HOPS = 6,
    MOST_OBJECTS = 1 << 18,       /* and a few more for each live block or resource */
    OBJECTS_PER_MODULE = 1 << 15, /* likewise, so that one framework cannot use them all up */
    LARGEST_TABLE = 1 << 16,      /* pinned or managed memory that is searched for addresses */
    EVIDENCE_BYTES = 4096,
    SMALLEST_FENCED = 128,
    MALLOC_SLACK = 16, /* chunks for one size of request differ by this much */
};

struct search {
    struct walk *runtime, *program;
    size_t unheld;
    bool in_likely_module;
};

static bool is_runtime(const struct module *module)
{
    BACKENDS_FOR_EACH(backend) {
        if (module_is_among(module, (*backend)->runtime_modules))
            return true;
    }
    return false;
}

static bool is_program(const struct module *module)
{
    /* An allocator's globals lead to every object, and to those that were freed. */
    static const char *const system_modules[] = {
        "libc.so",    "libc-2",      "ld-",         "libunwind",   "libasan.so",   "libtsan.so",
        "liblsan.so", "libjemalloc", "libtcmalloc", "libmimalloc", "libtbbmalloc", NULL};
    uintptr_t ours = (uintptr_t)&blocks;
    return !is_runtime(module) && !module_is_among(module, system_modules) &&
           (ours < module->extent.start || ours >= module->extent.end);
}

static void add_globals(struct walk *walk, const struct module *module)
{
    const struct span spans[] = {module->globals, module->thread_locals};
    for (size_t i = 0; i < LENGTH(spans) && module_is_loaded(module); i++)
        walk_add(walk, (struct object){spans[i].start, spans[i].end - spans[i].start});
}

static bool is_handle(uintptr_t word)
{
    return resources_find((struct handle){.value = word});
}

/*
 * An object is the runtime's if the runtime points to it and it points back. One direction proves
 * nothing: the runtime keeps stale pointers and the program's, and the program keeps handles.
 */
static void claim_for_runtime(void *data, const struct object *in, uintptr_t at, uintptr_t word)
{
    (void)at;
    struct walk *walk = data;
    struct object object = {.start = walk_object_at(walk, word)};
    if (!object.start || walk_has_seen(walk, object.start))
        return;
    object.size = walk_object_size(walk, object.start);
    for (size_t offset = 0; offset < object.size && offset < EVIDENCE_BYTES; offset += WORD) {
        uintptr_t back = walk_read(walk, object.start + offset);
        if (walk_may_be_address(back) &&
            (back - in->start < in->size || walk_has_seen(walk, back)) && !is_handle(back)) {
            walk_add(walk, object);
            return;
        }
    }
}

static void fence_off_runtime(struct walk *walk, size_t allowance)
{
    walk_allow(walk, allowance);
    TABLE_FOR_EACH(struct context, context, &contexts) {
        walk_add(walk, (struct object){context->handle, walk_object_size(walk, context->handle)});
    }
    for (const struct module *module = modules_oldest(); module; module = module->newer)
        if (is_runtime(module))
            add_globals(walk, module);
    for (const struct object *object; (object = walk_next(walk));)
        walk_words(walk, object, claim_for_runtime, walk);
}

static void hold(struct search *search, struct ownership *ownership, uintptr_t global)
{
    if (!ownership->holder) {
        ownership->holder = global;
        search->unheld--;
    }
}

static void follow(void *data, const struct object *in, uintptr_t at, uintptr_t word)
{
    struct search *search = data;
    struct object next = {
        .parent_size = in->size, .origin = in->origin ? in->origin : at, .hops = in->hops + 1};
    struct block *block = blocks_live_at(word);
    struct resource *resource = resources_find((struct handle){.value = word});
    if (resource)
        hold(search, &resource->ownership, next.origin);
    if (block) {
        hold(search, &block->ownership, next.origin);
        next.size = block->range.size;
        if (space_allows(SPACE_HOST, MAY_ACCESS, block_place(block).space) &&
            next.size <= LARGEST_TABLE)
            next.start = block->range.start;
    } else if (!resource && !kernel_is_bound(word)) { /* which leads to its last arguments */
        next.start = walk_object_at(search->program, word);
    }
    if (next.start)
        walk_add(search->program, next);
}

/*
 * Leftover bytes in reused memory can make an object of the program's look like the runtime's,
 * and a wrong fence means a false leak. So what a global points to, and small nodes, are exempt;
 * the latter only from modules that made something, since any other just has stale pointers.
 */
static bool is_fenced(const struct search *search, const struct object *object)
{
    bool exempt = object->hops <= 1 || (object->size < SMALLEST_FENCED && search->in_likely_module);
    return table_find(&contexts, &object->start, WORD) ||
           (!exempt && walk_has_seen(search->runtime, object->start));
}

static void search_from(struct search *search, const struct module *module)
{
    walk_allow(search->program, OBJECTS_PER_MODULE + 4 * search->unheld);
    add_globals(search->program, module);
    for (struct object *object; search->unheld && (object = walk_next(search->program));) {
        if (!object->size && object->hops)
            object->size = walk_object_size(search->program, object->start);
        if (is_fenced(search, object))
            continue;
        /* The nodes of a list or a tree are alike in size, and together count as one hop. */
        if (object->hops > 2 &&
            object->size + MALLOC_SLACK - object->parent_size <= 2UL * MALLOC_SLACK)
            object->hops--;
        if (object->hops <= MOST_HOPS)
            walk_words(search->program, object, follow, search);
    }
}

/* Whether code of the module made something that is still to be accounted for. */
static bool made_something_live(const struct module *module)
{
    TABLE_FOR_EACH(struct site, site, sites_all()) {
        const struct stack *stack = site->count ? site->key.stack : NULL;
        for (size_t i = 0; stack && i < stack_depth(stack); i++)
            if (stack->frames[i] >= module->extent.start && stack->frames[i] < module->extent.end)
                return true;
    }
    return false;
}

/* The likeliest holders go first, oldest first: their globals are the ones to name. */
static void search_program(struct search *search)
{
    for (int likely = 1; likely >= 0; likely--) {
        search->in_likely_module = likely;
        for (const struct module *module = modules_oldest(); module; module = module->newer)
            if (search->unheld && is_program(module) && made_something_live(module) == likely)
                search_from(search, module);
    }
}

/* Returns how many things there are to look for. */
static size_t clear_holders(void)
{
    size_t count = 0;
    BLOCKS_FOR_EACH(block) {
        bool needs_none = block_make(block) == BLOCK_GLOBAL || block_make(block) == BLOCK_VARIABLE;
        block->ownership.holder = needs_none ? block->range.start : 0;
        count += !block->ownership.holder;
    }
    TABLE_FOR_EACH(struct resource, resource, &resources) {
        resource->ownership.holder = 0;
        count += !resource->handle.scope;
    }
    return count;
}

/* Then nothing is a leak, whoever holds it, and a framework's heap takes seconds to search. */
static bool owners_keep_all(void)
{
    TABLE_FOR_EACH(struct site, site, sites_all()) {
        if (site->count && site->key.make != BLOCK_GLOBAL && !owners_include(site))
            return false;
    }
    return true;
}

bool reach_mark_held(void)
{
    struct search search = {.unheld = clear_holders()};
    if (!search.unheld || owners_keep_all())
        return true;
    size_t capacity = MOST_OBJECTS + 4 * search.unheld;
    search.runtime = walk_begin(capacity);
    search.program = walk_begin(capacity);
    bool possible = search.runtime && search.program;
    if (possible) {
        fence_off_runtime(search.runtime, capacity);
        search_program(&search);
    }
    walk_end(search.runtime);
    walk_end(search.program);
    return possible;
}
