/* Decides whether each live block or resource is a leak, or only a note, and for what reason. */
#include "core/checks/leaks/leaks.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/tracking.h"
#include "core/base/tracking_state.h"
#include "core/checks/leaks/frontier.h"
#include "core/checks/leaks/reachability.h"
#include "core/checks/waste/unused.h"
#include "core/findings/findings.h"
#include "core/host/address_space.h"
#include "core/host/arch.h"
#include "core/host/modules.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/counters.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/interface/process.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/devices.h"
#include "core/model/resources.h"
#include "core/model/sites.h"
#include "core/model/suballocations.h"
#include "core/model/totals.h"
#include "core/stacks/stacks.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static PER_PROCESS struct {
    bool exiting, main_has_returned;
    enum reachability_result search;
    serial_t serial; /* of the last allocation before the search */
    unsigned long modules_version;
} state;

#define NO_EXCUSE REASON_COUNT

/* Why things are judged now. */
struct occasion {
    bool is_reset;              /* otherwise the process ends */
    enum finding_reason excuse; /* keeps all of them from being leaks */
    bool is_cut_short;          /* the program had no chance to give back what it was using */
};

static void search(const struct reachability_request *request)
{
    int program_errno = errno;
    unsigned long version = modules_refresh();
    if (core_lock_patiently()) {
        state.search = reachability_find_holders(request);
        if (state.search == REACHABILITY_FAILED)
            tracking_gap(
                "the search for pointers to blocks could not be finished, so leaks are only notes");
        state.serial = serial_last();
        state.modules_version = version;
        core_unlock();
    }
    errno = program_errno;
}

static NOINLINE void search_above_this_frame(uintptr_t context, uintptr_t holding_frames)
{
    search(&(struct reachability_request){.context = context,
                                          .is_last = !context,
                                          .holding_frames = holding_frames,
                                          .stack_pointer = (uintptr_t)__builtin_frame_address(0)});
}

/* Puts the registers on the stack, in a frame that has no room for stale words. */
static NOINLINE void search_with_stack(uintptr_t context, uintptr_t holding_frames)
{
    __builtin_unwind_init();
    search_above_this_frame(context, holding_frames);
    __asm__ volatile("" ::: "memory"); /* a tail call would take them off again */
}

void leaks_search_before_exit(bool main_has_returned)
{
    static const struct reachability_request without_stack = {.is_last = true};
    bool is_due = tracking.used && !tracking.stopped && !state.exiting;
    if (is_due && main_has_returned)
        search(&without_stack);
    else if (is_due)
        search_with_stack(0, 0);
    state.main_has_returned |= main_has_returned && !state.exiting;
    state.exiting = true;
}

void leaks_search_at_end(const struct last_moment *moment)
{
    if (moment->end == END_CRASHED || tracking.stopped ||
        (state.exiting && state.serial == serial_last()))
        return;
    /* Destructors have taken apart what held the older blocks, so those keep their holders. */
    struct reachability_request request = {.keeps_holders = state.exiting, .is_last = true};
    if (moment->context) {
        uintptr_t registers = (uintptr_t)&moment->context->uc_mcontext;
        request.registers = (struct span){registers, registers + sizeof(gregset_t)};
        request.stack_pointer = arch_stack_pointer(moment->context);
    } else if (moment->end != END_BY_RETURN) {
        request.stack_pointer = moment->stack_pointer;
    }
    search(&request);
}

static enum finding_reason leak_reason(struct occasion occasion)
{
    return occasion.is_reset ? REASON_LEAK_RESET : REASON_LEAK_EXIT;
}

/*
 * A resource leak is only a note here. The command makes it an error if one line leaks repeatedly.
 * The library cannot tell that, since an unrolled loop has several addresses for one line.
 */
static enum finding_reason resource_leak_reason(struct occasion occasion)
{
    return occasion.is_reset ? REASON_RESOURCE_LEAK_RESET : REASON_RESOURCE_LEAK_EXIT;
}

static struct finding finding_for(const struct site *site, enum finding_reason if_lost,
                                  uintptr_t holder, struct occasion occasion)
{
    struct finding finding = {.key = {.api = site->key.api, .at = site->key.stack, .site = site}};
    finding_set_reason(&finding, if_lost);
    if (occasion.excuse != NO_EXCUSE) {
        finding_set_reason(&finding, occasion.excuse);
    } else if (holder && occasion.is_cut_short) {
        finding_set_reason(&finding, REASON_HELD_AT_EXIT_KILLED);
    } else if (holder == HELD_BY_THREAD) {
        finding_set_reason(&finding, REASON_HELD_AT_EXIT_THREAD);
    } else if (holder) {
        finding_set_reason(&finding, REASON_HELD_AT_EXIT_GLOBAL);
        finding.global = holder;
        finding.global_modules_version = state.modules_version;
    } else if (!site->key.stack) { /* nobody can tell whether a framework's pool made it */
        finding_set_reason(&finding, REASON_HELD_AT_EXIT_UNCHECKED);
    }
    if (site_keeps_growing(site))
        finding_add_detail(&finding, DETAIL_NUMBER("growth_steps", site->growth_steps));
    return finding;
}

/* A search that failed, or guessed the sizes of objects, proves nothing by finding no holder. */
static void soften_if_unproved(struct finding *finding)
{
    if (state.search != REACHABILITY_COMPLETE && finding->key.kind != FINDING_HELD_AT_EXIT)
        finding_set_reason(finding, state.search == REACHABILITY_GUESSED
                                        ? REASON_HELD_AT_EXIT_MALLOC
                                        : REASON_HELD_AT_EXIT_UNCHECKED);
}

/* What was made after the search is in the hands of a thread that is still at work. */
static uintptr_t holder_of(const struct ownership *ownership, serial_t serial)
{
    return serial > state.serial ? HELD_BY_THREAD : ownership->holder;
}

/* Only the command can tell whether the directive is one that removes its own mappings. */
static void blame_mapping(struct finding *finding, const struct block *block,
                          struct occasion occasion)
{
    finding_set_reason(finding, REASON_LEAK_MAPPING);
    bool thread_has_finished = state.main_has_returned && block->thread == getpid();
    if (!occasion.is_reset && !thread_has_finished && !site_keeps_growing(block->site))
        finding->proof = PROOF_VOID_IN_OPEN_CONSTRUCT;
}

static void judge_block(const struct block *block, struct occasion occasion)
{
    if (allocation_kind_has(block_kind(block), TRAIT_NEVER_LEAKS) || block->blamed)
        return;
    if (block->ownership.holder && occasion.excuse == NO_EXCUSE && !occasion.is_cut_short)
        unused_check_end(block);
    /* A device address is of no use for removing a mapping, so holding one excuses nothing. */
    bool is_variable = block_kind(block) == BLOCK_VARIABLE;
    if (occasion.is_cut_short && occasion.excuse == NO_EXCUSE &&
        (is_variable || allocation_kind_has(block_kind(block), TRAIT_SUBALLOCATION)))
        occasion.excuse = REASON_HELD_AT_EXIT_KILLED;
    uintptr_t holder = is_variable ? 0 : holder_of(&block->ownership, block->serial);
    if (block_kind(block) == BLOCK_MAPPED && block->backing) {
        block->backing->shown_by_mapping = true;
        holder = holder ? holder : block->backing->ownership.holder;
    }
    struct finding finding = finding_for(block->site, leak_reason(occasion), holder, occasion);
    if (block->is_internal)
        finding_set_reason(&finding, REASON_HELD_AT_EXIT_INTERNAL);
    else if (finding.key.kind == FINDING_LEAK && block->freed_api)
        finding_set_reason(&finding, REASON_LEAK_FAILED_FREE);
    else if (finding.key.kind == FINDING_LEAK && is_variable)
        blame_mapping(&finding, block, occasion);
    else if (!allocation_kind_has(block_kind(block), TRAIT_SUBALLOCATION))
        soften_if_unproved(&finding);
    finding.key.label = block->label;
    finding.bytes = block->range.size;
    finding.block = *block;
    findings_add(&finding);
}

/* A texture's handle is a small number that a search would find anywhere, so its memory decides. */
static uintptr_t holder_of_subject(const struct resource *resource)
{
    if (!resource->subject || site_keeps_growing(resource->site))
        return 0;
    const struct resource *array = resources_find((struct handle){.value = resource->subject});
    const struct block *block = blocks_live_at(resource->subject);
    return array ? array->ownership.holder : block ? block->ownership.holder : 0;
}

static void judge_resource(const struct resource *resource, struct occasion occasion)
{
    if (resource->shown_by_mapping)
        return;
    bool is_memory = allocation_kind_has(resource->site->key.kind, TRAIT_MEMORY);
    uintptr_t holder = holder_of(&resource->ownership, resource->serial);
    if (occasion.is_cut_short && occasion.excuse == NO_EXCUSE && resource->handle.scope)
        occasion.excuse = REASON_HELD_AT_EXIT_KILLED;
    struct finding finding = finding_for(
        resource->site, is_memory ? leak_reason(occasion) : resource_leak_reason(occasion),
        holder ? holder : holder_of_subject(resource), occasion);
    soften_if_unproved(&finding);
    finding.bytes = resource->site->usage ? resource->bytes : 0;
    findings_add(&finding);
}

/* Judges what belongs to a context, or everything if that is 0. */
static void judge(uintptr_t context, struct occasion occasion)
{
    BLOCKS_FOR_EACH(block) {
        if (!context || block->ownership.context == context)
            judge_block(block, occasion);
    }
    RESOURCES_FOR_EACH(resource) {
        if (!context || resource->ownership.context == context)
            judge_resource(resource, occasion);
    }
}

void leaks_report(enum process_end end)
{
    ASSERT_LOCKED();
    enum finding_reason excuse = device_faulted       ? REASON_HELD_AT_EXIT_FAULT
                                 : end == END_CRASHED ? REASON_HELD_AT_EXIT_KILLED
                                 : tracking.stopped   ? REASON_HELD_AT_EXIT_UNCHECKED
                                                      : NO_EXCUSE;
    struct occasion occasion = {.excuse = excuse,
                                .is_cut_short = end == END_TERMINATED || end == END_BY_EXEC};
    judge(0, occasion);
    /* Suballocations are not searched for: their pool's own tables hold all of their addresses. */
    SUBALLOCATIONS_FOR_EACH(suballocation) {
        judge_block(suballocation, occasion);
    }
}

static void judge_since(struct block *block, uint64_t checkpoint)
{
    enum allocation_kind kind = block_kind(block);
    if (block->serial <= checkpoint || block->blamed || block->is_internal ||
        kind == BLOCK_GLOBAL || block_has(block, TRAIT_CACHED))
        return;
    struct finding finding = finding_of_leftover(block, REASON_LEAK_CHECKPOINT);
    findings_add(&finding);
    block->blamed = true;
}

void leaks_judge_since(uint64_t checkpoint)
{
    ASSERT_LOCKED();
    BLOCKS_FOR_EACH(block) {
        judge_since(block, checkpoint);
    }
    SUBALLOCATIONS_FOR_EACH(suballocation) {
        judge_since(suballocation, checkpoint);
    }
}

/*
 * The address from which a word of the caller's stack holds a block by itself. spacesan's own
 * frames have stale addresses, so it is where the hook returns to the program. A reset is how main
 * ends, so there no local holds a block. A pointer to an object that holds one counts everywhere.
 */
static uintptr_t holding_frames(const struct call *call, bool is_reset)
{
    enum { LARGEST_HOOK_FRAME = 4096 };
    if (is_reset)
        return UINTPTR_MAX;
    uintptr_t word = 0;
    for (uintptr_t at = (uintptr_t)call; call->stack && at < (uintptr_t)call + LARGEST_HOOK_FRAME;
         at += WORD)
        if (host_read(&word, at, WORD) && word == call->stack->frames[0])
            return at;
    return (uintptr_t)call;
}

bool leaks_judge_context(struct call *call, uintptr_t context, bool is_reset)
{
    ASSERT_UNLOCKED();
    /* Destructors may still free these blocks, in whatever order; the end will judge the rest. */
    if (state.exiting)
        return false;
    stack_of(call);
    search_with_stack(context, holding_frames(call, is_reset));
    SCOPED_LOCK;
    judge(context,
          (struct occasion){.is_reset = true,
                            .excuse = device_faulted ? REASON_HELD_AT_EXIT_FAULT : NO_EXCUSE});
    return true;
}
