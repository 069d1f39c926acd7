/* A fault has no address and no kernel, so the launches are ranked by what they were given. */
#include "core/checks/access/faults.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/tracking.h"
#include "core/checks/access/arguments.h"
#include "core/findings/findings.h"
#include "core/host/address_space.h"
#include "core/host/modules.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"
#include "core/model/devices.h"
#include "core/model/graphs.h"
#include "core/model/order.h"
#include "core/model/paddings.h"
#include "core/model/pointer_scan.h"
#include "core/model/recent_launches.h"
#include "core/model/suballocations.h"
#include "core/queries/breadcrumbs.h"
#include "core/stacks/stacks.h"

enum { MOST_SITES = 64 };
enum rank { RANK_NONE, RANK_CARRIED_HOST, RANK_CARRIED, RANK_ARGUMENT };

struct candidate {
    struct work work;
    const struct backend *backend;
    unsigned launches;
    bool has_finished_before, has_blocks;
    enum rank rank; /* of its worst word, which the rest describes */
    enum finding_reason reason;
    struct pointer_candidate word;
    const struct block *block, *guarded;
};

struct inquiry {
    struct candidate candidates[MOST_SITES];
    size_t count;
    const struct recent_launch *launch; /* the one being looked at */
    bool is_access;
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

/* What a finished launch carried did no harm: the same word, or its like in the same place. */
static bool is_cleared(const char *kernel, struct pointer_candidate word, uint64_t since,
                       bool by_place)
{
    const struct recent_launch *launch = NULL;
    for (size_t i = 0; (launch = recent_launch_nth(i)); i++) {
        if (launch->work.moment <= since || !is_finished(launch))
            continue;
        struct pointer_candidates words = recent_launch_candidates(launch);
        for (const struct pointer_candidate *seen = words.items; seen < words.items + words.count;
             seen++) {
            bool same_place = launch->work.kernel == kernel && seen->argument == word.argument &&
                              seen->offset == word.offset;
            if (seen->value == word.value ? same_place || word.origin != ORIGIN_ARGUMENT
                                          : by_place && same_place && is_pageable(seen->value))
                return true;
        }
    }
    return false;
}

static void weigh_word(struct candidate *candidate, const struct work *work,
                       struct pointer_candidate word)
{
    const struct block *live = blocks_live_at(word.value), *freed = blocks_freed_at(word.value);
    const struct padding *padding = live ? padding_at(word.value) : NULL;
    int device = order_device(work->moment);
    enum rank rank = word.origin == ORIGIN_ARGUMENT ? RANK_ARGUMENT : RANK_CARRIED;
    enum finding_reason reason = REASON_USE_AFTER_FREE_FAULT;
    candidate->has_blocks |= live != NULL;
    if (padding && padding->is_guarded && !candidate->guarded)
        candidate->guarded = live;
    if (rank <= candidate->rank || (!live && arguments_is_end_of_block(word.value)))
        return;

    if (live && !device_reaches(candidate->backend, device, live)) {
        reason = REASON_WRONG_DEVICE_FAULT;
    } else if (freed && block_kind(freed) != BLOCK_REGISTERED) {
        if (freed->died > work->moment || is_cleared(work->kernel, word, freed->died, false))
            return;
    } else {
        reason = REASON_DEVICE_ACCESSED_HOST_FAULT;
        /* A named host array is likelier than the bookkeeping that correct kernels carry. */
        rank =
            rank == RANK_CARRIED && !suballocation_live_at(word.value) ? RANK_CARRIED_HOST : rank;
        if (rank <= candidate->rank || device_reads_pageable(device) ||
            !(freed || is_pageable(word.value)) || is_cleared(work->kernel, word, 0, true))
            return;
    }
    candidate->rank = rank;
    candidate->reason = reason;
    candidate->word = word;
    candidate->block = live ? live : freed ? freed : suballocation_live_at(word.value);
}

static struct candidate *candidate_for(struct inquiry *inquiry, const struct work *work,
                                       bool may_add)
{
    for (struct candidate *each = inquiry->candidates; each < inquiry->candidates + inquiry->count;
         each++)
        if (each->work.stack == work->stack && each->work.kernel == work->kernel)
            return each;
    if (!may_add || inquiry->count == MOST_SITES)
        return NULL;
    inquiry->candidates[inquiry->count] = (struct candidate){*work, inquiry->launch->backend};
    return &inquiry->candidates[inquiry->count++];
}

/* Kokkos answers a kernel's use of a host View with an assertion, before the access. */
static bool is_in_host_view(uintptr_t value)
{
    const struct block *part = suballocation_live_at(value);
    return part && block_kind(part) == SUBALLOCATION_OF_FRAMEWORK;
}

static void weigh_launch(void *data, const char *kernel, const struct pointer_candidates *words)
{
    struct inquiry *inquiry = data;
    struct work work = inquiry->launch->work;
    work.kernel = kernel;
    struct candidate *candidate = candidate_for(inquiry, &work, true);
    if (!candidate)
        return;
    candidate->launches++;
    for (uint32_t i = 0; i < words->count; i++)
        if (inquiry->is_access || is_in_host_view(words->items[i].value))
            weigh_word(candidate, &work, words->items[i]);
}

static void gather(struct inquiry *inquiry)
{
    bool is_stopped[TIMELINES] = {false}; /* behind a launch whose breadcrumb is missing */
    for (size_t i = 0; (inquiry->launch = recent_launch_nth(i)); i++) {
        const struct recent_launch *launch = inquiry->launch;
        if (is_finished(launch) || is_stopped[moment_timeline(launch->work.moment)])
            continue;
        is_stopped[moment_timeline(launch->work.moment)] = launch->has_breadcrumb;
        struct pointer_candidates words = recent_launch_candidates(launch);
        if (launch->graph)
            graph_visit_launches(launch->graph, weigh_launch, inquiry);
        else
            weigh_launch(inquiry, launch->work.kernel, &words);
    }
    const struct recent_launch *launch = NULL;
    for (size_t i = 0; (launch = recent_launch_nth(i)); i++) {
        struct candidate *candidate = candidate_for(inquiry, &launch->work, false);
        if (candidate && launch->work.moment && is_finished(launch))
            candidate->has_finished_before = true;
    }
}

/* Without a suspect: a line that never got through, that uses memory, and that ran least. */
static bool is_likelier(const struct candidate *a, const struct candidate *b)
{
    if (a->rank != b->rank)
        return a->rank > b->rank;
    if (a->has_finished_before != b->has_finished_before)
        return b->has_finished_before;
    return a->has_blocks != b->has_blocks ? a->has_blocks : a->launches < b->launches;
}

static void sort_candidates(struct inquiry *inquiry)
{
    for (struct candidate *next = inquiry->candidates + 1;
         next < inquiry->candidates + inquiry->count; next++) {
        for (struct candidate *at = next; at > inquiry->candidates && is_likelier(at, at - 1);
             at--) {
            struct candidate moved = at[0];
            at[0] = at[-1];
            at[-1] = moved;
        }
    }
}

static struct finding conclude(const struct inquiry *inquiry)
{
    const struct candidate *first = &inquiry->candidates[0];
    bool is_tied = inquiry->count > 1 && first[1].rank == first->rank;
    struct finding finding;
    if (first->rank == RANK_NONE) {
        finding = finding_in_work(&first->work,
                                  first->guarded ? REASON_KERNEL_FAULT_GUARD_PAGE
                                                 : REASON_KERNEL_FAULT_UNEXPLAINED,
                                  first->guarded);
    } else {
        /* Correct kernels carry host addresses, so one among several proves nothing. */
        bool is_proved = !is_tied || first->rank > RANK_CARRIED_HOST;
        finding = finding_in_work(
            &first->work, is_proved ? first->reason : REASON_KERNEL_FAULT_SUSPECT, first->block);
        arguments_describe(&finding, first->word, first->block);
    }
    size_t rivals = first->rank == RANK_NONE || is_tied ? inquiry->count - 1 : 0;
    for (size_t i = 0; i < rivals && i < MOST_CANDIDATES; i++)
        finding.candidates[i] = first[1 + i].work;
    if (rivals)
        finding_add_detail(&finding, DETAIL_NUMBER("rivals", rivals));
    return finding;
}

COLD void faults_explain(struct call *call)
{
    static struct inquiry inquiry;
    if (device_faulted || tracking.stopped)
        return;
    stack_of(call);
    if (!core_lock_patiently())
        return;
    if (!device_faulted) {
        inquiry.count = 0;
        inquiry.is_access = call->fault_is_access;
        gather(&inquiry);
        sort_candidates(&inquiry);
        struct finding finding = inquiry.count
                                     ? conclude(&inquiry)
                                     : finding_in_call(call, REASON_KERNEL_FAULT_UNSEEN, NULL);
        finding_add_detail(&finding, DETAIL_TEXT("fault", call->fault));
        finding.muted = false;
        findings_add(&finding);
        device_faulted = true;
    }
    core_unlock();
}

static bool is_in_fault_handler(const struct stack *stack)
{
    for (size_t i = 0; stack && i < stack_depth(stack); i++) {
        const struct module *module = modules_find(stack->frames[i], stack_modules_version(stack));
        BACKENDS_FOR_EACH(backend) {
            if (module && (*backend)->runtime.aborts_in &&
                module_is_among(module, (*backend)->runtime.aborts_in))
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
    bool has_unfinished = false;
    const struct recent_launch *launch = NULL;
    for (size_t i = 0; (launch = recent_launch_nth(i)); i++)
        has_unfinished |= !is_finished(launch);
    bool is_fault = has_unfinished && is_in_fault_handler(stack);
    core_unlock();
    if (is_fault)
        faults_explain(&call);
}
