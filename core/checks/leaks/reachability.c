/*
 * Marks what the program can reach, as a conservative garbage collector does:
 *
 * 1. The roots are the program's globals, and the stacks, registers and thread-locals of its
 * threads.
 * 2. Any word that points into a live heap object leads to all of that object, to any depth.
 * 3. A word that points into a block, or equals a handle, holds it. What nothing holds is lost.
 * 4. A runtime's own tables name every block, and any handle leads into them. So they are marked
 *    first, from the runtime's globals, and the program's search stops at that fence.
 * 5. Most programs hold all that they left, and the search ends as soon as that is shown. Only if
 *    it is not, and the program has other threads, are they stopped for a second search.
 *
 * Each object is read once on either side of the fence, so the cost grows as the heap does.
 */
#include "core/checks/leaks/reachability.h"

#include "core/base/ranges.h"
#include "core/base/table.h"
#include "core/checks/leaks/owners.h"
#include "core/checks/leaks/roots.h"
#include "core/checks/leaks/runtime_objects.h"
#include "core/heap/heap.h"
#include "core/heap/walk.h"
#include "core/host/address_space.h"
#include "core/host/helper_process.h"
#include "core/host/host_malloc.h"
#include "core/host/modules.h"
#include "core/host/scratch.h"
#include "core/host/thread_list.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/blocks.h"
#include "core/model/kernels.h"
#include "core/model/resources.h"
#include "core/model/sites.h"
#include "core/stacks/stacks.h"

enum { PATIENCE_SECONDS = 120 };

struct search {
    const struct reach_request *request;
    struct scratch scratch;
    struct thread_list threads;
    struct walk walk;
    struct fence fence;
    struct ranges read_blocks;
    size_t unheld;
    bool has_registrations, stops_threads, needs_permission;
    enum reach_result result;
};

static bool is_sought(const struct search *search, const struct ownership *ownership)
{
    uintptr_t context = search->request->context;
    return !ownership->holder && (!context || ownership->context == context);
}

static void hold(struct search *search, struct ownership *ownership, uintptr_t holder)
{
    if (is_sought(search, ownership)) {
        ownership->holder = holder;
        search->walk.is_over = --search->unheld == 0;
    }
}

/* Whoever holds an object can work out the address of a part of it that is registered. */
static void hold_registrations(struct search *search, const struct walk_step *step)
{
    for (struct block *block = blocks_live_from(step->span.start);
         block && block->range.start < step->span.end; block = blocks_after(block)) {
        if (block_kind(block) == BLOCK_REGISTERED)
            hold(search, &block->ownership, step->origin ? step->origin : block->range.start);
    }
}

static void enter_object(struct search *search, const struct walk_step *from, uintptr_t origin,
                         uintptr_t word)
{
    struct object object = heap_object_at(search->walk.heap, word);
    if (!object.mark || *object.mark & MARK_REACHED ||
        kernel_is_bound(word) || /* which leads to its last arguments */
        (object.is_pool && blocks_freed_at(word)))
        return;
    enum passage passage = fence_passage(&search->fence, from, object, word);
    bool is_dead_end = passage == PASSAGE_DEAD_END;
    if (passage == PASSAGE_CLOSED || (is_dead_end && *object.mark & MARK_READ))
        return;
    *object.mark |= is_dead_end ? MARK_READ : MARK_REACHED;
    walk_add(&search->walk, (struct walk_step){{object.start, object.start + object.size},
                                               origin,
                                               .is_pool = object.is_pool,
                                               .only_holds = is_dead_end});
}

static void follow(void *data, const struct walk_step *in, uintptr_t at, uintptr_t word)
{
    struct search *search = data;
    uintptr_t origin = in->origin ? in->origin : at;
    struct block *block = blocks_may_lie_at(word) ? blocks_live_at(word) : NULL;
    struct resource *resource = resources_find((struct handle){.value = word});
    if ((block || resource) && in->only_leads)
        return;
    if (resource && !resource->handle.scope)
        hold(search, &resource->ownership, origin);
    if (block) {
        hold(search, &block->ownership, origin);
        if (space_allows(SPACE_HOST, MAY_ACCESS, block_place(block).space) &&
            heap_add_to_set(search->walk.heap, &search->read_blocks, block->range.start,
                            block->range.size))
            walk_add(&search->walk,
                     (struct walk_step){
                         {block->range.start, range_end(&block->range)}, origin, .is_block = true});
    }
    if (!resource && (!block || block_kind(block) == BLOCK_REGISTERED) && !in->only_holds)
        enter_object(search, in, origin, word);
}

static void spread(struct search *search, bool through_large)
{
    for (struct walk_step step; walk_next(&search->walk, &step, through_large);) {
        if (search->has_registrations && !step.is_pool)
            hold_registrations(search, &step);
        walk_words(&search->walk, &step, follow, search);
    }
}

static void search_span(void *data, struct span span)
{
    struct search *search = data;
    walk_words(&search->walk, &(struct walk_step){span, HELD_BY_THREAD, .is_root = true}, follow,
               search);
}

static void search_callers_stack(void *data, struct span span)
{
    struct search *search = data;
    uintptr_t border = search->request->holding_frames;
    border = border < span.start ? span.start : border > span.end ? span.end : border;
    walk_words(&search->walk,
               &(struct walk_step){
                   {span.start, border}, HELD_BY_THREAD, .is_root = true, .only_leads = true},
               follow, search);
    search_span(search, (struct span){border, span.end});
}

static void search_threads(struct search *search)
{
    struct heap *heap = search->walk.heap;
    const struct thread *caller = &search->threads.caller;
    search_span(search, search->request->registers);
    if (caller->stack_pointer)
        roots_visit_stack(heap, caller, search_callers_stack, search);
    roots_visit_thread_locals(heap, caller, search_span, search);
    for (const struct thread *thread = search->threads.others; thread; thread = thread->next) {
        if (thread->is_foreign || !search->stops_threads)
            continue;
        uintptr_t registers = (uintptr_t)thread->registers;
        search_span(search, (struct span){registers, registers + sizeof thread->registers});
        roots_visit_stack(heap, thread, search_span, search);
        roots_visit_thread_locals(heap, thread, search_span, search);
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

static void search_globals(struct search *search, bool likely)
{
    search->fence.is_lenient = likely;
    for (const struct module *module = modules_oldest(); module && search->unheld;
         module = module->newer) {
        if (!module_is_loaded(module) || roots_role(module) != MODULE_OF_PROGRAM ||
            made_something_live(module) != likely)
            continue;
        struct walk_step globals = {module->globals, .is_root = true};
        hold_registrations(search, &globals);
        walk_words(&search->walk, &globals, follow, search);
        spread(search, false);
    }
}

static void expect_sought(struct search *search)
{
    BLOCKS_FOR_EACH(block) {
        heap_expect(search->walk.heap, block->range.start, block->range.size);
    }
    RESOURCES_FOR_EACH(resource) {
        heap_expect(search->walk.heap, resource->handle.value, 1);
    }
}

/* The likeliest holders go first, oldest first: their globals are the ones to name. */
static void mark(struct search *search, bool may_fault)
{
    struct heap *heap = heap_survey(&search->scratch, may_fault);
    if (!heap)
        return;
    search->walk = (struct walk){heap};
    search->read_blocks.root = NULL;
    roots_exclude_thread(heap, &search->threads.caller);
    for (const struct thread *thread = search->threads.others; thread; thread = thread->next)
        roots_exclude_thread(heap, thread);
    expect_sought(search);
    search->fence = (struct fence){&search->walk};
    fence_build(&search->fence);
    search_globals(search, true);
    search_threads(search);
    spread(search, false);
    search_globals(search, false);
    spread(search, true);
    search->result = heap->guesses_sizes ? REACH_GUESSED : REACH_COMPLETE;
}

static void mark_quickly(void *search)
{
    mark(search, true);
}

static void search_in_helper(void *data)
{
    struct search *search = data;
    if (!thread_list_update(&search->threads))
        return;
    if (search->stops_threads)
        thread_list_stop(&search->threads);
    /* A sanitizer takes locks to answer, which a stopped thread may hold. */
    if (host_malloc() == MALLOC_SANITIZER)
        thread_list_resume(&search->threads);
    bool is_put_off = search->threads.was_refused && search->needs_permission;
    /* A thread that runs on can unmap what we read. Reading through the kernel is safe, but slow.
     */
    if (!is_put_off && !helper_process_try(mark_quickly, search))
        mark(search, false);
    thread_list_resume(&search->threads);
}

static void search_once(struct search *search, bool stops_threads)
{
    search->stops_threads = stops_threads;
    search->result = REACH_FAILED;
    search->threads.was_refused = false;
    /* A process that has changed its user tells only its own threads about one another. */
    thread_list_update(&search->threads);
    if (!helper_process_run(search_in_helper, search, &search->scratch, PATIENCE_SECONDS) ||
        search->scratch.ran_out)
        search->result = REACH_FAILED;
}

static void count_unheld(struct search *search)
{
    bool keeps_holders = search->request->keeps_holders;
    BLOCKS_FOR_EACH(block) {
        if (block_kind(block) == BLOCK_GLOBAL || block_kind(block) == BLOCK_VARIABLE)
            block->ownership.holder = block->range.start; /* it needs none */
        else if (!keeps_holders)
            block->ownership.holder = 0;
        search->unheld += is_sought(search, &block->ownership);
        search->has_registrations |= block_kind(block) == BLOCK_REGISTERED;
    }
    RESOURCES_FOR_EACH(resource) {
        if (!keeps_holders)
            resource->ownership.holder = 0;
        search->unheld += !resource->handle.scope && is_sought(search, &resource->ownership);
    }
}

/* Then nothing is a leak, whoever holds it, and a framework's heap takes seconds to search. */
static bool owners_keep_all(void)
{
    TABLE_FOR_EACH(struct site, site, sites_all()) {
        if (site->count && site->key.kind != BLOCK_GLOBAL && !owners_include(site))
            return false;
    }
    return true;
}

enum reach_result reach_mark_held(const struct reach_request *request)
{
    static struct search search; /* a signal handler's stack may be small */
    search = (struct search){request};
    count_unheld(&search);
    if (!search.unheld || owners_keep_all())
        return REACH_COMPLETE;
    search.threads = thread_list_begin(&search.scratch, roots_thread_is_foreign);
    search.threads.caller.stack_pointer = request->stack_pointer;
    search_once(&search, false);
    search.needs_permission = request->is_last;
    if (search.unheld && search.result && thread_list_has_others(&search.threads))
        search_once(&search, true);
    if (search.threads.was_refused && search.needs_permission) {
        thread_list_permit_tracing();
        search.needs_permission = false;
        search_once(&search, true);
    }
    scratch_release(&search.scratch);
    return search.unheld ? search.result : REACH_COMPLETE;
}
