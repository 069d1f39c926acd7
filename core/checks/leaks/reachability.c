/*
 * Marks what the program can reach, as LeakSanitizer and conservative garbage collectors do:
 *
 * 1. The roots are the program's globals, and its threads' stacks, registers and thread-locals.
 *    The stacks of OpenMP's workers count only while some of them are at work (workers.c).
 * 2. A word that points anywhere into a live heap object makes that object reachable. The object
 *    joins the frontier, and is scanned in its turn, until the frontier is empty.
 * 3. A word that points into a block, or equals a handle, holds it. What nothing holds is lost.
 * 4. A GPU runtime's own tables name every block, and any handle leads into them. So the runtime's
 *    objects are marked first (runtime_objects.c), and the program's search does not enter them.
 * 5. Most programs hold all that they left, and the search ends as soon as that is shown. Only if
 *    it is not, and the program has other threads, are those stopped for a second search.
 *
 * The search runs in a helper process that shares the program's memory, so that it may fault, and
 * may stop threads by ptrace. An object is scanned at most three times, so the cost is linear.
 */
#include "core/checks/leaks/reachability.h"

#include "core/base/lock.h"
#include "core/base/ranges.h"
#include "core/base/table.h"
#include "core/checks/leaks/frontier.h"
#include "core/checks/leaks/owners.h"
#include "core/checks/leaks/roots.h"
#include "core/checks/leaks/runtime_objects.h"
#include "core/checks/leaks/workers.h"
#include "core/heap/heap.h"
#include "core/heap/survey.h"
#include "core/host/address_space.h"
#include "core/host/helper_process.h"
#include "core/host/host_malloc.h"
#include "core/host/module.h"
#include "core/host/modules.h"
#include "core/host/scratch.h"
#include "core/host/thread_list.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/blocks.h"
#include "core/model/kernels.h"
#include "core/model/ownership.h"
#include "core/model/resources.h"
#include "core/model/sites.h"
#include "core/stacks/stacks.h"

enum { PATIENCE_SECONDS = 120 };

struct search {
    const struct reachability_request *request;
    struct scratch scratch;
    struct thread_list threads;
    struct frontier frontier;
    struct runtime_objects runtime;
    struct ranges scanned_blocks;
    size_t unheld;
    bool has_registrations, stops_threads, needs_permission, workers_are_idle;
    enum reachability_result result;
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
        search->frontier.is_finished = --search->unheld == 0;
    }
}

/* Registered memory is a part of a host object, and not an allocation by itself. */
static bool is_borrowed(const struct block *block)
{
    return allocation_kind_has(block_kind(block), TRAIT_BORROWED);
}

/* Whoever holds an object can work out the address of a part of it that is registered. */
static void hold_registrations(struct search *search, const struct scan *scan)
{
    for (struct block *block = blocks_live_from(scan->span.start);
         block && block->range.start < scan->span.end; block = blocks_after(block)) {
        if (is_borrowed(block))
            hold(search, &block->ownership, scan->origin ? scan->origin : block->range.start);
    }
}

static void enter_object(struct search *search, const struct scan *from, uintptr_t origin,
                         uintptr_t word)
{
    struct object object = survey_object_at(search->frontier.heap, word);
    if (!object.mark || *object.mark & MARK_REACHABLE ||
        kernel_is_bound(word) || /* a kernel's handle leads to its last arguments */
        (object.is_pool && blocks_freed_at(word)))
        return;
    enum passage passage = runtime_objects_passage(&search->runtime, from, object, word);
    bool is_dead_end = passage == PASSAGE_DEAD_END;
    if (passage == PASSAGE_CLOSED || (is_dead_end && *object.mark & MARK_SCANNED))
        return;
    *object.mark |= is_dead_end ? MARK_SCANNED : MARK_REACHABLE;
    frontier_push(&search->frontier,
                  (struct scan){.span = {object.start, object.start + object.size},
                                .origin = origin,
                                .is_pool = object.is_pool,
                                .is_dead_end = is_dead_end});
}

/* Pinned and managed memory can hold pointers too. */
static void enter_block(struct search *search, const struct block *block, uintptr_t origin)
{
    if (space_allows(SPACE_HOST, MAY_ACCESS, block_place(block).space) &&
        heap_add_to_set(search->frontier.heap, &search->scanned_blocks, block->range.start,
                        block->range.size))
        frontier_push(&search->frontier,
                      (struct scan){.span = {block->range.start, range_end(&block->range)},
                                    .origin = origin,
                                    .is_block = true});
}

static void follow(void *data, const struct scan *in, uintptr_t at, uintptr_t word)
{
    struct search *search = data;
    uintptr_t origin = in->origin ? in->origin : at;
    struct block *block = blocks_may_lie_at(word) ? blocks_live_at(word) : NULL;
    struct resource *resource = resources_find((struct handle){.value = word});
    if ((block || resource) && in->is_indirect_only)
        return;
    if (resource && !resource->handle.scope)
        hold(search, &resource->ownership, origin);
    if (block) {
        hold(search, &block->ownership, origin);
        enter_block(search, block, origin);
    }
    if (!resource && (!block || is_borrowed(block)) && !in->is_dead_end)
        enter_object(search, in, origin, word);
}

static void drain_frontier(struct search *search, bool through_large)
{
    for (struct scan scan; frontier_pop(&search->frontier, &scan, through_large);) {
        if (search->has_registrations && !scan.is_pool)
            hold_registrations(search, &scan);
        frontier_scan(&search->frontier, &scan, follow, search);
    }
}

static void scan_thread_root(void *data, struct span span)
{
    struct search *search = data;
    frontier_scan(&search->frontier,
                  &(struct scan){.span = span, .origin = HELD_BY_THREAD, .is_root = true}, follow,
                  search);
}

static void scan_callers_stack(void *data, struct span span)
{
    struct search *search = data;
    uintptr_t border = search->request->holding_frames;
    border = border < span.start ? span.start : border > span.end ? span.end : border;
    frontier_scan(&search->frontier,
                  &(struct scan){.span = {span.start, border},
                                 .origin = HELD_BY_THREAD,
                                 .is_root = true,
                                 .is_indirect_only = true},
                  follow, search);
    scan_thread_root(search, (struct span){border, span.end});
}

static void scan_threads(struct search *search)
{
    struct heap *heap = search->frontier.heap;
    const struct thread *caller = &search->threads.caller;
    scan_thread_root(search, search->request->registers);
    if (caller->stack_pointer)
        roots_visit_stack(heap, caller, scan_callers_stack, search);
    roots_visit_thread_locals(heap, caller, scan_thread_root, search);
    for (const struct thread *thread = search->threads.others; thread; thread = thread->next) {
        if (thread->is_foreign || !search->stops_threads)
            continue;
        if (!search->workers_are_idle || !roots_thread_is_worker(thread)) {
            uintptr_t registers = (uintptr_t)thread->registers;
            scan_thread_root(search,
                             (struct span){registers, registers + sizeof thread->registers});
            roots_visit_stack(heap, thread, scan_thread_root, search);
        }
        roots_visit_thread_locals(heap, thread, scan_thread_root, search);
    }
}

/* Whether code of the module allocated something that is still to be accounted for. */
static bool allocated_something_live(const struct module *module)
{
    TABLE_FOR_EACH(struct site, site, sites_all()) {
        const struct stack *stack = site->count ? site->key.stack : NULL;
        for (size_t i = 0; stack && i < stack_depth(stack); i++)
            if (span_contains(module->extent, stack->frames[i]))
                return true;
    }
    return false;
}

/* A module is likely to hold something if it allocated it. */
static void scan_globals(struct search *search, bool likely)
{
    search->runtime.is_lenient = likely;
    LOADED_MODULES_FOR_EACH(module) {
        if (!search->unheld || roots_role(module) != ROLE_PROGRAM ||
            allocated_something_live(module) != likely)
            continue;
        struct scan globals = {module->globals, .is_root = true};
        hold_registrations(search, &globals);
        frontier_scan(&search->frontier, &globals, follow, search);
        drain_frontier(search, false);
    }
}

/*
 * The lists of glibc's malloc point to the headers of free chunks, and a header begins in the last
 * word of the object before it. A pool that libc points to is the loader's, and leads to every
 * module.
 */
static void follow_from_libc(void *data, const struct scan *in, uintptr_t at, uintptr_t word)
{
    struct search *search = data;
    struct object object = survey_object_at(search->frontier.heap, word);
    bool is_libcs_own = object.mark && (object.is_pool ? !blocks_live_at(word)
                                                       : word == object.start + object.size - WORD);
    if (!is_libcs_own)
        follow(search, in, at, word);
}

/* libc keeps pointers for the program, such as the argument of on_exit and hsearch's table. */
static void scan_libc(struct search *search)
{
    roots_exclude_stdio_buffers(search->frontier.heap);
    LOADED_MODULES_FOR_EACH(module) {
        if (module->kind == MODULE_LIBC)
            frontier_scan(&search->frontier, &(struct scan){module->globals}, follow_from_libc,
                          search);
    }
}

static void expect_sought(struct search *search)
{
    BLOCKS_FOR_EACH(block) {
        heap_expect(search->frontier.heap, block->range.start, block->range.size);
    }
    RESOURCES_FOR_EACH(resource) {
        heap_expect(search->frontier.heap, resource->handle.value, 1);
    }
}

/* The likeliest holders go first, since the report names the first global that leads to a block. */
static void mark(struct search *search, bool may_fault)
{
    struct heap *heap = survey_heap(&search->scratch, may_fault);
    if (!heap)
        return;
    search->frontier = (struct frontier){heap};
    search->scanned_blocks.root = NULL;
    roots_exclude_thread(heap, &search->threads.caller);
    for (const struct thread *thread = search->threads.others; thread; thread = thread->next)
        roots_exclude_thread(heap, thread);
    expect_sought(search);
    search->runtime = (struct runtime_objects){&search->frontier};
    runtime_objects_mark(&search->runtime);
    scan_globals(search, true);
    scan_threads(search);
    drain_frontier(search, false);
    scan_globals(search, false);
    drain_frontier(search, true);
    scan_libc(search);
    drain_frontier(search, true);
    search->result = heap->guesses_sizes ? REACHABILITY_GUESSED : REACHABILITY_COMPLETE;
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
    search->workers_are_idle = search->stops_threads && workers_are_idle(&search->threads);
    /* A sanitizer takes locks to answer, which a stopped thread may hold. */
    if (host_malloc() == MALLOC_SANITIZER)
        thread_list_resume(&search->threads);
    bool is_put_off = search->threads.was_refused && search->needs_permission;
    /* If a running thread unmaps what is being read, the search starts over with safe reads. */
    if (!is_put_off && !helper_process_try(mark_quickly, search))
        mark(search, false);
    thread_list_resume(&search->threads);
}

static void search_once(struct search *search, bool stops_threads)
{
    search->stops_threads = stops_threads;
    search->result = REACHABILITY_FAILED;
    search->threads.was_refused = false;
    /* A process that has changed its user tells only its own threads about one another. */
    thread_list_update(&search->threads);
    if (!helper_process_run(search_in_helper, search, &search->scratch, PATIENCE_SECONDS) ||
        search->scratch.ran_out)
        search->result = REACHABILITY_FAILED;
}

static void count_unheld(struct search *search)
{
    bool keeps_holders = search->request->keeps_holders;
    BLOCKS_FOR_EACH(block) {
        if (allocation_kind_has(block_kind(block), TRAIT_NEVER_LEAKS) ||
            block_kind(block) == BLOCK_VARIABLE)
            block->ownership.holder = block->range.start; /* its verdict needs no search */
        else if (!keeps_holders)
            block->ownership.holder = 0;
        search->unheld += is_sought(search, &block->ownership);
        search->has_registrations |= is_borrowed(block);
    }
    RESOURCES_FOR_EACH(resource) {
        if (!keeps_holders)
            resource->ownership.holder = 0;
        search->unheld += !resource->handle.scope && is_sought(search, &resource->ownership);
    }
}

/* If known pools own all that is left, nothing is a leak, and the seconds of a search are saved. */
static bool owners_keep_all(void)
{
    TABLE_FOR_EACH(struct site, site, sites_all()) {
        if (site->count && site->key.kind != BLOCK_GLOBAL && !owners_include(site))
            return false;
    }
    return true;
}

enum reachability_result reachability_find_holders(const struct reachability_request *request)
{
    ASSERT_LOCKED();
    static struct search search; /* a signal handler's stack may be small */
    search = (struct search){request};
    count_unheld(&search);
    if (!search.unheld || owners_keep_all())
        return REACHABILITY_COMPLETE;
    search.threads = thread_list_begin(&search.scratch, roots_thread_is_foreign);
    search.threads.caller.stack_pointer = request->stack_pointer;
    search_once(&search, false);
    search.needs_permission = request->is_last;
    if (search.unheld && search.result != REACHABILITY_FAILED &&
        thread_list_has_others(&search.threads))
        search_once(&search, true);
    if (search.threads.was_refused && search.needs_permission) {
        thread_list_permit_tracing();
        search.needs_permission = false;
        search_once(&search, true);
    }
    scratch_release(&search.scratch);
    return search.unheld ? search.result : REACHABILITY_COMPLETE;
}
