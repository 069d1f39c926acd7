/*
 * Works out which launch made the GPU fault, and why.
 *
 * A runtime reports a fault at some later call, and names neither the kernel nor the address. So
 * the guilty launch is inferred from the recent launches and their pointer candidates:
 *
 *  1. Launches that are known to have finished are innocent. So are those that wait in their
 *     stream behind a launch whose breadcrumb is missing, since they never began.
 *  2. The others are grouped by site, which is a call stack and a kernel.
 *  3. A site is ranked by its worst candidate: one that points to freed memory, to pageable memory
 *     or to a GPU out of reach. A candidate is cleared if a launch that finished had it too.
 *  4. The site with the highest rank is blamed, and its candidate decides the kind of finding. If
 *     no site has a rank, or the evidence is weak, the kind is kernel-fault. Where the first site
 *     does not stand out, the others are listed as its rivals.
 */
#include "core/checks/access/faults.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/tracking_state.h"
#include "core/checks/access/arguments.h"
#include "core/findings/findings.h"
#include "core/host/address_space.h"
#include "core/host/module.h"
#include "core/host/modules.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/counters.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/candidates.h"
#include "core/model/devices.h"
#include "core/model/graphs.h"
#include "core/model/order.h"
#include "core/model/paddings.h"
#include "core/model/recent_launches.h"
#include "core/model/suballocations.h"
#include "core/queries/breadcrumbs.h"
#include "core/stacks/stacks.h"

enum { MOST_SITES = 64 };

/* How strongly a bad address speaks against its launch. */
enum rank {
    RANK_NONE,
    RANK_CARRIED_HOST, /* a host address inside a struct, which correct kernels have too */
    RANK_CARRIED,      /* any other bad address inside a struct, a functor or a table */
    RANK_ARGUMENT,
};

/* A bad address, and what it would mean. */
struct evidence {
    enum rank rank;
    enum finding_reason reason;
    struct pointer_candidate candidate;
    const struct block *block; /* or NULL */
};

/* The unfinished launches of one kernel from one call stack. */
struct launch_site {
    struct work work;
    const struct backend *backend;
    unsigned launches;
    bool has_finished_before, uses_blocks;
    const struct block *guarded; /* the first of its blocks that has a guard page */
    bool has_several_guarded;
    bool is_destroyed_graph; /* the graph went while it ran, and its kernels with it */
    struct evidence worst;
};

struct inquiry {
    struct launch_site sites[MOST_SITES];
    size_t count;
    const struct recent_launch *launch; /* the one that is being weighed */
    bool is_access;                     /* the fault was a bad access, and not a trap, say */
};

static bool is_finished(const struct recent_launch *launch)
{
    return order_is_finished(launch->work.moment) || breadcrumb_was_reached(launch->work.moment);
}

static bool is_pageable(uintptr_t value)
{
    char byte = 0;
    return !blocks_live_at(value) && !blocks_freed_at(value) && host_read(&byte, value, 1);
}

/*
 * Whether a launch after `since` has finished although it had this candidate. An argument must have
 * been in the same place of the same kernel. With `any_pageable`, any pageable address in that
 * place will do.
 */
static bool is_cleared(const char *kernel, struct pointer_candidate candidate, moment_t since,
                       bool any_pageable)
{
    const struct recent_launch *launch = NULL;
    for (size_t i = 0; (launch = recent_launch_nth(i)); i++) {
        if (launch->work.moment <= since || !is_finished(launch))
            continue;
        struct pointer_candidates harmless = recent_launch_candidates(launch);
        for (uint32_t j = 0; j < harmless.count; j++) {
            struct pointer_candidate seen = harmless.items[j];
            bool same_place = launch->work.kernel == kernel &&
                              seen.argument == candidate.argument &&
                              seen.offset == candidate.offset;
            if (seen.value == candidate.value
                    ? same_place || candidate.origin != ORIGIN_ARGUMENT
                    : any_pageable && same_place && is_pageable(seen.value))
                return true;
        }
    }
    return false;
}

/* Makes the candidate the site's worst, if it is a bad address that outranks those so far. */
static void weigh_candidate(struct launch_site *site, const struct work *work,
                            struct pointer_candidate candidate)
{
    uintptr_t value = candidate.value;
    const struct block *live = blocks_live_at(value), *freed = blocks_freed_at(value);
    const struct padding *padding = live ? padding_at(value) : NULL;
    site->uses_blocks |= live != NULL;
    if (padding && padding->is_guarded) {
        site->guarded = site->guarded ? site->guarded : live;
        site->has_several_guarded |= live != site->guarded;
    }

    struct evidence evidence = {.rank = candidate.origin == ORIGIN_ARGUMENT ? RANK_ARGUMENT
                                                                            : RANK_CARRIED,
                                .candidate = candidate};
    if (evidence.rank <= site->worst.rank || (!live && arguments_is_end_of_block(value)))
        return;
    int device = order_device(work->moment);
    if (live && !device_reaches(site->backend, device, live)) {
        evidence.reason = REASON_WRONG_DEVICE_FAULT;
    } else if (freed && !allocation_kind_has(block_kind(freed), TRAIT_BORROWED)) {
        evidence.reason = REASON_USE_AFTER_FREE_FAULT;
        if (freed->died > work->moment || is_cleared(work->kernel, candidate, freed->died, false))
            return;
    } else {
        evidence.reason = REASON_DEVICE_ACCESSED_HOST_FAULT;
        /* A host array that a framework has named keeps its rank: it is no mere bookkeeping. */
        if (evidence.rank == RANK_CARRIED && !suballocation_live_at(value))
            evidence.rank = RANK_CARRIED_HOST;
        if (evidence.rank <= site->worst.rank || device_reads_pageable(device) ||
            !(freed || is_pageable(value)) || is_cleared(work->kernel, candidate, 0, true))
            return;
    }
    evidence.block = live ? live : freed ? freed : suballocation_live_at(value);
    site->worst = evidence;
}

static struct launch_site *find_site(struct inquiry *inquiry, const struct work *work)
{
    for (size_t i = 0; i < inquiry->count; i++) {
        struct launch_site *site = &inquiry->sites[i];
        if (site->work.stack == work->stack && site->work.kernel == work->kernel)
            return site;
    }
    return NULL;
}

/* NULL if the site is new and there is no room for it. */
static struct launch_site *obtain_site(struct inquiry *inquiry, const struct work *work)
{
    struct launch_site *site = find_site(inquiry, work);
    if (!site && inquiry->count < MOST_SITES) {
        site = &inquiry->sites[inquiry->count++];
        *site = (struct launch_site){.work = *work, .backend = inquiry->launch->backend};
    }
    return site;
}

/* Kokkos answers a kernel's use of a host View with an assertion, before the access. */
static bool is_in_host_view(uintptr_t value)
{
    const struct block *view = suballocation_live_at(value);
    return view && block_kind(view) == SUBALLOCATION_OF_FRAMEWORK;
}

/* Weighs the inquiry's current launch, or one kernel of it if it is the replay of a graph. */
static void weigh_kernel(void *data, const char *kernel,
                         const struct pointer_candidates *candidates)
{
    struct inquiry *inquiry = data;
    struct work work = inquiry->launch->work;
    work.kernel = kernel;
    struct launch_site *site = obtain_site(inquiry, &work);
    if (!site)
        return;
    site->launches++;
    site->is_destroyed_graph = inquiry->launch->graph && !graph_find(inquiry->launch->graph);
    for (uint32_t i = 0; i < candidates->count; i++)
        if (inquiry->is_access || is_in_host_view(candidates->items[i].value))
            weigh_candidate(site, &work, candidates->items[i]);
}

static void weigh_unfinished_launches(struct inquiry *inquiry)
{
    bool is_stopped[TIMELINES] = {false}; /* at a launch whose breadcrumb is missing */
    for (size_t i = 0; (inquiry->launch = recent_launch_nth(i)); i++) {
        const struct recent_launch *launch = inquiry->launch;
        if (is_finished(launch) || is_stopped[moment_timeline(launch->work.moment)])
            continue;
        is_stopped[moment_timeline(launch->work.moment)] = launch->has_breadcrumb;
        struct pointer_candidates candidates = recent_launch_candidates(launch);
        if (launch->graph && graph_find(launch->graph))
            graph_visit_launches(launch->graph, weigh_kernel, inquiry);
        else
            weigh_kernel(inquiry, launch->work.kernel, &candidates);
    }
}

static void note_finished_launches(struct inquiry *inquiry)
{
    const struct recent_launch *launch = NULL;
    for (size_t i = 0; (launch = recent_launch_nth(i)); i++) {
        struct launch_site *site = find_site(inquiry, &launch->work);
        if (site && launch->work.moment && is_finished(launch))
            site->has_finished_before = true;
    }
}

/* Among equal ranks, a site is likelier if it never finished, uses blocks, or ran less often. */
static bool is_likelier(const struct launch_site *a, const struct launch_site *b)
{
    if (a->worst.rank != b->worst.rank)
        return a->worst.rank > b->worst.rank;
    if (a->has_finished_before != b->has_finished_before)
        return b->has_finished_before;
    return a->uses_blocks != b->uses_blocks ? a->uses_blocks : a->launches < b->launches;
}

/* An insertion sort, because qsort may call malloc, and this can run in a signal handler. */
static void sort_sites(struct inquiry *inquiry)
{
    struct launch_site *sites = inquiry->sites;
    for (size_t next = 1; next < inquiry->count; next++) {
        for (size_t i = next; i > 0 && is_likelier(&sites[i], &sites[i - 1]); i--) {
            struct launch_site moved = sites[i];
            sites[i] = sites[i - 1];
            sites[i - 1] = moved;
        }
    }
}

static struct finding blame_without_evidence(const struct launch_site *site)
{
    if (site->is_destroyed_graph)
        return finding_in_work(&site->work, REASON_KERNEL_FAULT_DESTROYED_GRAPH, NULL);
    if (!site->guarded)
        return finding_in_work(&site->work, REASON_KERNEL_FAULT_UNEXPLAINED, NULL);
    if (!site->has_several_guarded)
        return finding_in_work(&site->work, REASON_KERNEL_FAULT_GUARD_PAGE, site->guarded);
    /* The GPU does not say which block was overrun, and a guess would name an innocent line. */
    struct finding finding = finding_in_work(&site->work, REASON_KERNEL_FAULT_GUARD_PAGE, NULL);
    finding_add_detail(&finding, DETAIL_TEXT("guarded_blocks", "several"));
    return finding;
}

static struct finding blame_first_site(const struct inquiry *inquiry)
{
    const struct launch_site *first = &inquiry->sites[0];
    const struct evidence *evidence = &first->worst;
    bool is_tied = inquiry->count > 1 && inquiry->sites[1].worst.rank == evidence->rank;
    struct finding finding;
    if (evidence->rank == RANK_NONE) {
        finding = blame_without_evidence(first);
    } else {
        /* Correct kernels carry host addresses, so one among several proves nothing. */
        bool is_proved = !is_tied || evidence->rank > RANK_CARRIED_HOST;
        finding = finding_in_work(&first->work,
                                  is_proved ? evidence->reason : REASON_KERNEL_FAULT_SUSPECT,
                                  evidence->block);
        arguments_describe(&finding, evidence->candidate, evidence->block);
    }
    size_t rivals = is_tied ? inquiry->count - 1 : 0;
    for (size_t i = 0; i < rivals && i < MOST_RIVALS; i++)
        finding.rivals[i] = inquiry->sites[1 + i].work;
    if (rivals)
        finding_add_detail(&finding, DETAIL_NUMBER("rivals", rivals));
    return finding;
}

static void report(const struct call *call)
{
    static struct inquiry inquiry; /* too large for a small stack, and under the lock */
    inquiry.count = 0;
    inquiry.is_access = call->fault_is_access;
    weigh_unfinished_launches(&inquiry);
    note_finished_launches(&inquiry);
    sort_sites(&inquiry);
    struct finding finding = inquiry.count
                                 ? blame_first_site(&inquiry)
                                 : finding_in_call(call, REASON_KERNEL_FAULT_UNSEEN, NULL);
    finding_add_detail(&finding, DETAIL_TEXT("fault", call->fault));
    finding.muted = false; /* the fault is certain, however unsure the call is */
    findings_add(&finding);
}

COLD void faults_explain(struct call *call, fault_witness *witness)
{
    if (device_faulted || tracking.stopped)
        return;
    stack_of(call);
    if (!core_lock_patiently())
        return;
    if (!device_faulted && !(witness && witness(call))) /* another thread may have come first */
        report(call);
    device_faulted = true;
    core_unlock();
}

static bool has_unfinished_launch(void)
{
    const struct recent_launch *launch = NULL;
    for (size_t i = 0; (launch = recent_launch_nth(i)); i++)
        if (!is_finished(launch))
            return true;
    return false;
}

static const char *const *handlers_of(const struct backend *backend)
{
    return backend->runtime.aborts_in;
}

static const char *const *images_of(const struct backend *backend)
{
    return backend->runtime.images;
}

/* Whether the stack has a frame in one of the files that some back end lists. */
static bool passes_through(const struct stack *stack,
                           const char *const *(*files_of)(const struct backend *))
{
    for (size_t i = 0; stack && i < stack_depth(stack); i++) {
        const struct module *module = modules_find(stack->frames[i], stack_modules_version(stack));
        BACKENDS_FOR_EACH(backend) {
            if (module && module_is_among(module, files_of(*backend)))
                return true;
        }
    }
    return false;
}

void faults_explain_abort(void)
{
    struct call call = {
        .api = "abort", .fault = "a fault that made the runtime abort", .fault_is_access = true};
    const struct stack *stack = stack_of(&call);
    if (!core_lock_patiently())
        return;
    bool is_fault = has_unfinished_launch() && passes_through(stack, handlers_of);
    core_unlock();
    if (is_fault)
        faults_explain(&call, NULL);
}

static size_t distance_to(const struct block *block, uintptr_t address)
{
    return address < block->range.start ? block->range.start - address
                                        : address - range_end(&block->range);
}

/* The block of the launch that an index has most likely run out of, or NULL. */
static const struct block *nearest_target(const struct recent_launch *launch, uintptr_t address)
{
    size_t least = 1UL << 32;
    const struct block *nearest = NULL;
    struct pointer_candidates candidates = recent_launch_candidates(launch);
    for (uint32_t i = 0; i < candidates.count; i++) {
        const struct block *block = blocks_live_at(candidates.items[i].value);
        if (block && distance_to(block, address) < least) {
            least = distance_to(block, address);
            nearest = block;
        }
    }
    return nearest;
}

/* A CPU can read all that a wrong argument points to, so only the faulting address is evidence. */
bool faults_explain_crash_locked(const struct call *crash, const struct delivery *delivery)
{
    ASSERT_LOCKED();
    const struct recent_launch *launch = NULL, *newest = NULL;
    size_t rivals = 0;
    for (size_t i = 0; (launch = recent_launch_nth(i)); i++) {
        if (is_finished(launch) || !images_of(launch->backend))
            continue;
        rivals += newest && newest->work.stack != launch->work.stack;
        newest = launch;
    }
    if (!newest || !passes_through(crash->stack, images_of))
        return false;
    uintptr_t address = delivery->address;
    const struct block *block = delivery->is_fault ? nearest_target(newest, address) : NULL;
    struct finding finding = finding_in_work(&newest->work, REASON_KERNEL_FAULT_ON_CPU, block);
    finding.crash = crash->stack;
    finding_add_detail(&finding, DETAIL_TEXT("signal", crash->api));
    if (delivery->is_fault)
        finding_add_detail(&finding, DETAIL_ADDRESS("address", address));
    if (block && address < block->range.start)
        finding_add_detail(&finding, DETAIL_NUMBER("before", distance_to(block, address)));
    else if (block)
        finding_add_detail(&finding, DETAIL_NUMBER("behind", distance_to(block, address)));
    if (rivals)
        finding_add_detail(&finding, DETAIL_NUMBER("rivals", rivals));
    findings_add(&finding);
    return true;
}
