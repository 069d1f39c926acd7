/*
 * Checks the addresses in a launch's arguments, before the kernel runs.
 *
 * A pointer candidate is a value in the arguments that looks like an address. It may be a number
 * after all, or a pointer that the kernel never follows, so all that is found here is a suspect:
 * the command reports it only if one of its proofs holds (see enum proof). Structs often carry
 * stale pointers harmlessly. So in general only whole arguments are judged, and the rest is left
 * to faults.c, in case the kernel faults. There are three cases:
 *
 *  1. The candidate lies in a live block. That is wrong only if the launch's GPU cannot reach it.
 *  2. It lies in a block in quarantine. Nothing else can own that address: it is a use after free.
 *  3. Otherwise it may be freed memory, pageable memory or a number, and only the system and the
 *     runtime can tell. They cannot be asked under the lock, so the candidate goes into `struct
 *     unresolved` for arguments_resolve_unlocked. That takes microseconds, so the verdict is cached
 *     by call stack, kernel and argument, and a loop asks only once.
 */
#include "core/checks/access/arguments.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/memo.h"
#include "core/findings/findings.h"
#include "core/host/address_space.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/counters.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/activity.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/candidates.h"
#include "core/model/captures.h"
#include "core/model/devices.h"
#include "core/model/innermost.h"
#include "core/model/launch_targets.h"
#include "core/model/order.h"
#include "core/model/paddings.h"
#include "core/model/suballocations.h"
#include "core/queries/device_traits.h"
#include "core/queries/locate.h"

/* How far in front of an array the address for its index 0 may lie. */
enum { ONE_ELEMENT = 16, ONE_ROW = 1 << 16 };

enum verdict { VERDICT_NONE, VERDICT_HARMLESS, VERDICT_FREED, VERDICT_HOST };

/* The last verdict on one argument of one launch site. */
static PER_PROCESS struct cached_verdict {
    uint64_t key;
    uintptr_t value;
    serial_t freed_serial; /* of the freed block at that value, or 0 */
    enum verdict verdict;
    struct finding_row *row; /* that counted the verdict, or NULL if it led to no finding */
    uint64_t row_version;    /* the row is right only while model_version() returns this */
} cache[4096];

static uint64_t model_version(void)
{
    return blocks_version() + suballocations_version();
}

/* Probes a few slots, or else two arguments that collide would evict each other at every launch. */
static struct cached_verdict *cache_slot(const struct work *launch,
                                         struct pointer_candidate candidate)
{
    enum { PROBES = 8 };
    uint64_t key =
        memo_mix(memo_mix((uintptr_t)launch->kernel, candidate.argument), (uintptr_t)launch->stack);
    size_t first = (key >> 32) % (LENGTH(cache) - PROBES);
    struct cached_verdict *slot = &cache[first];
    while (slot->key && slot->key != key && slot < &cache[first + PROBES - 1])
        slot++;
    if (slot->key != key)
        *slot = (struct cached_verdict){.key = key};
    return slot;
}

void arguments_describe(struct finding *finding, struct pointer_candidate candidate,
                        const struct block *block)
{
    static const char *const offset_names[] = {[ORIGIN_MEMBER] = "member_offset",
                                               [ORIGIN_STAGED] = "functor_offset",
                                               [ORIGIN_TABLE] = "table_offset"};
    if (candidate.origin != ORIGIN_STAGED)
        finding_add_detail(finding, DETAIL_NUMBER("argument", candidate.argument));
    if (candidate.origin != ORIGIN_ARGUMENT)
        finding_add_detail(finding,
                           DETAIL_NUMBER(offset_names[candidate.origin], candidate.offset));
    finding_add_address(finding, candidate.value, block);
}

bool arguments_is_end_of_block(uintptr_t value)
{
    ASSERT_LOCKED();
    return cached_block_at(value - 1);
}

static bool is_among(const struct launch_targets *targets, const struct block *allocation)
{
    for (uint32_t i = 0; i < targets->count; i++)
        if (targets->items[i].block == allocation || targets->items[i].part == allocation)
            return true;
    return false;
}

bool arguments_is_whole(struct pointer_candidate candidate, const struct block *block,
                        const struct launch_targets *targets)
{
    if (candidate.origin != ORIGIN_ARGUMENT)
        return false;
    /* The end of a range comes after its start, so it is never the first argument. */
    if (candidate.argument == 0 || candidate.value != block->range.start)
        return true;
    /* An empty view at the end of a tensor has the next one's address, and comes with no start. */
    if (block_has(block, TRAIT_SUBALLOCATION))
        return !suballocation_live_at(candidate.value - 1);
    /* The value ends the block in front only if the kernel may have been given that block too. */
    const struct block *before = nesting_at(candidate.value - 1).owner;
    return !before || !(targets->is_partial || is_among(targets, before));
}

COLD static struct finding_row *report(const struct call *call, const struct work *launch,
                                       enum finding_reason reason,
                                       struct pointer_candidate candidate,
                                       const struct block *block, unsigned proof)
{
    struct finding finding = finding_in_work(launch, reason, block);
    finding.proof = proof;
    finding.muted = call->muted;
    finding.is_in_open_call = true;
    if (call->is_replay && reason == REASON_DEVICE_ACCESSED_HOST_ARGUMENT)
        finding.earlier = captures_of_kernel(launch->kernel); /* perhaps by a vendor's library */
    const char *pointer = call->pointers ? call->pointers[candidate.argument] : NULL;
    if (pointer)
        finding_add_detail(&finding, DETAIL_TEXT("pointer", pointer));
    if (pointer && candidate.kind == PARAMETER_HOST_POINTER)
        finding.key.label = pointer;
    arguments_describe(&finding, candidate, block);
    if (reason == REASON_WRONG_DEVICE_ARGUMENT)
        finding_add_detail(&finding, DETAIL_NUMBER("running_on", order_device(launch->moment)));
    return findings_add(&finding);
}

/* What would prove that the candidate is a pointer. 0 if nothing can. */
static unsigned pointer_proof(struct pointer_candidate candidate)
{
    if (candidate.origin != ORIGIN_ARGUMENT)
        return 0;
    bool is_known = candidate.kind == PARAMETER_POINTER || candidate.kind == PARAMETER_HOST_POINTER;
    return is_known ? PROOF_GIVEN : PROOF_POINTER_IN_SIGNATURE;
}

/* An opaque argument has no signature to consult, but a number hardly lies in a freed block. */
static unsigned freed_pointer_proof(struct pointer_candidate candidate)
{
    bool is_opaque = candidate.origin == ORIGIN_ARGUMENT && candidate.kind == PARAMETER_OPAQUE;
    return pointer_proof(candidate) | (is_opaque ? PROOF_GIVEN : 0);
}

/* Returns the row of the finding, if the verdict leads to one. */
static struct finding_row *report_verdict(const struct call *call, const struct work *launch,
                                          struct pointer_candidate candidate, enum verdict verdict)
{
    const struct block *freed = blocks_freed_at(candidate.value);
    if (verdict == VERDICT_FREED && freed) {
        /* A vendor's library wraps the program's pointers in structs, which have no signature. */
        bool starts_quarantined_block =
            candidate.value == freed->range.start && padding_at(candidate.value);
        return report(call, launch, REASON_USE_AFTER_FREE_ARGUMENT, candidate, freed,
                      freed_pointer_proof(candidate) |
                          (starts_quarantined_block ? PROOF_VENDOR_CALL : 0));
    }
    unsigned proof = pointer_proof(candidate);
    if (verdict != VERDICT_HOST || !proof || device_reads_pageable(order_device(launch->moment)))
        return NULL;
    return report(call, launch, REASON_DEVICE_ACCESSED_HOST_ARGUMENT, candidate,
                  suballocation_live_at(candidate.value), proof | PROOF_VOID_IN_VENDOR_CALL);
}

static void report_cached(const struct call *call, const struct work *launch,
                          struct pointer_candidate candidate, struct cached_verdict *cached)
{
    cached->value = candidate.value;
    cached->row = report_verdict(call, launch, candidate, cached->verdict);
    cached->row_version = model_version();
}

/*
 * Counts the site's last finding once more, if nothing has changed since. cuBLAS passes the same
 * host addresses to its kernels all the time, and building the finding anew would slow each launch.
 */
static bool repeat_last_finding(const struct call *call, const struct work *launch,
                                struct pointer_candidate candidate)
{
    const struct cached_verdict *cached = cache_slot(launch, candidate);
    return cached->row && cached->value == candidate.value &&
           cached->row_version == model_version() && !call->muted && findings_repeat(cached->row);
}

static void check_in_live_block(const struct call *call, const struct work *launch,
                                struct pointer_candidate candidate, const struct block *owner,
                                const struct launch_targets *targets)
{
    if (candidate.origin != ORIGIN_ARGUMENT)
        return;
    const struct block *block =
        block_has(owner, TRAIT_SUBALLOCATION) ? cached_block_at(candidate.value) : owner;
    if (block && !device_reaches(call->backend, order_device(launch->moment), block) &&
        arguments_is_whole(candidate, owner, targets))
        report(call, launch, REASON_WRONG_DEVICE_ARGUMENT, candidate, owner,
               pointer_proof(candidate) | PROOF_VOID_IN_VENDOR_CALL);
}

/* An array that is indexed from 1, or from more, is passed as an address in front of its block. */
static bool may_be_shifted(uintptr_t value, const struct block *freed)
{
    const struct block *next = blocks_live_from(value);
    if (!next || allocation_kind_has(block_kind(next), TRAIT_BORROWED) ||
        next->site->backend->runtime.may_use_heap)
        return false;
    size_t distance = next->range.start - value;
    return freed ? value != freed->range.start && distance <= ONE_ELEMENT : distance <= ONE_ROW;
}

/*
 * A verdict holds for the value that it was reached on. VERDICT_HOST also holds for all of the main
 * heap, which is mapped throughout, unless a runtime has ever had a block there.
 */
static bool verdict_holds(const struct cached_verdict *cached, uintptr_t value,
                          const struct block *freed)
{
    if (cached->verdict == VERDICT_NONE || cached->freed_serial != (freed ? freed->serial : 0))
        return false;
    bool heap_had_blocks = blocks_lowest_address() && blocks_lowest_address() < (uintptr_t)__curbrk;
    return cached->value == value ||
           (cached->verdict == VERDICT_HOST && host_is_in_main_heap(value) && !heap_had_blocks);
}

NOINLINE static void check_outside_live_blocks(struct call *call, const struct work *launch,
                                               struct pointer_candidate candidate,
                                               struct unresolved *unresolved)
{
    bool is_among_blocks = blocks_bounds_include(candidate.value);
    struct block *freed = is_among_blocks ? blocks_freed_at(candidate.value) : NULL;
    /* A graph's own allocations are freed by the replay that uses them. */
    if ((freed && call->is_replay && freed->freed_stack == launch->stack) ||
        (is_among_blocks && arguments_is_end_of_block(candidate.value)))
        return;

    bool is_argument = candidate.origin == ORIGIN_ARGUMENT;
    if (freed && padding_at(candidate.value)) { /* in quarantine */
        if (activity_of(freed)) /* so that red_zones.c can blame the launch for a later write */
            activity_note_launch(freed->activity, launch, false);
        if (is_argument ||
            (candidate.origin == ORIGIN_MEMBER && candidate.value == freed->range.start)) {
            report_verdict(call, launch, candidate, VERDICT_FREED);
            return;
        }
    }
    if (!is_argument || (candidate.kind == PARAMETER_OPAQUE && !freed) ||
        may_be_shifted(candidate.value, freed))
        return;
    struct cached_verdict *cached = cache_slot(launch, candidate);
    if (verdict_holds(cached, candidate.value, freed))
        report_cached(call, launch, candidate, cached);
    else if (unresolved->count < MOST_UNRESOLVED)
        unresolved->items[unresolved->count++] = candidate;
}

/*
 * Nearly all of a pool's free memory was some tensor's once, so a harmless address just outside a
 * live tensor is likely to lie in a freed one. Returns what would prove that this one is stale.
 */
static unsigned stale_tensor_proof(struct pointer_candidate candidate, const struct block *stale,
                                   const struct launch_targets *targets)
{
    uintptr_t value = candidate.value;
    /* The end of a range comes after its start, so it is never the first argument. */
    const struct block *before = candidate.argument ? suballocation_live_at(value - 1) : NULL;
    if (before && before != stale->parent)
        return is_among(targets, before) ? 0 : PROOF_GIVEN | PROOF_VOID_IN_VENDOR_CALL;
    /* No number is just the start of a tensor, so a kernel needs no signature, as Triton's lack. */
    if (value == stale->range.start)
        return PROOF_GIVEN | PROOF_VOID_IN_VENDOR_CALL;
    const struct block *after = suballocation_live_at(value + ONE_ELEMENT);
    if (after && after != stale->parent)
        return 0;
    return freed_pointer_proof(candidate) | PROOF_VOID_IN_VENDOR_CALL;
}

NOINLINE static void check_in_freed_part(const struct call *call, const struct work *launch,
                                         const struct launch_target *target,
                                         const struct launch_targets *targets)
{
    struct pointer_candidate candidate = target->word;
    unsigned proof = 0;
    /* A graph was built with the tensors of its time, which need not be those of today. */
    if (block_has(target->part, TRAIT_CACHED))
        proof = call->is_replay ? 0 : stale_tensor_proof(candidate, target->part, targets);
    else if (!candidate.argument ||
             suballocation_live_at(candidate.value - 1) == target->part->parent)
        proof = freed_pointer_proof(candidate);
    if (proof & ~PROOF_VOID_IN_VENDOR_CALL)
        report(call, launch, REASON_USE_AFTER_FREE_ARGUMENT, candidate, target->part, proof);
}

void arguments_check(struct call *call, const struct work *launch,
                     const struct launch_targets *targets, struct unresolved *unresolved)
{
    ASSERT_LOCKED();
    for (uint32_t i = 0; i < targets->count; i++) {
        const struct launch_target *target = &targets->items[i];
        if (target->part && target->part->freed)
            check_in_freed_part(call, launch, target, targets);
        if (target->block)
            check_in_live_block(call, launch, target->word, target->block, targets);
        else if (target->word.origin != ORIGIN_ARGUMENT ||
                 !repeat_last_finding(call, launch, target->word))
            check_outside_live_blocks(call, launch, target->word, unresolved);
    }
}

/* An address that was freed may since have become host memory, or the runtime's again. */
static enum verdict ask_system_and_runtime(struct call *call, struct pointer_candidate candidate,
                                           const struct block *freed)
{
    char byte = 0;
    bool is_readable = host_read(&byte, candidate.value, 1);
    if (candidate.kind == PARAMETER_HOST_POINTER)
        return is_readable && !freed ? VERDICT_HOST : VERDICT_HARMLESS;
    /* A size or a seed is mostly unreadable, which spares the question to the runtime. */
    if ((!is_readable && !freed) ||
        locate_address(call, candidate.value, &(struct location){0}) != RUNTIME_DISOWNS_IT)
        return VERDICT_HARMLESS;
    /* The memory of a CPU that serves as the device looks ordinary, whether it is freed or not. */
    if (freed && !allocation_kind_has(block_kind(freed), TRAIT_BORROWED) &&
        (call->backend->runtime.may_use_heap || !host_is_ordinary_memory(candidate.value)))
        return VERDICT_FREED;
    return is_readable ? VERDICT_HOST : VERDICT_HARMLESS;
}

static void resolve(struct call *call, const struct work *launch,
                    struct pointer_candidate candidate)
{
    struct block freed = {0}; /* a copy, since the history may drop the block meanwhile */
    int device = NO_DEVICE;
    {
        SCOPED_LOCK;
        const struct block *found = blocks_freed_at(candidate.value);
        if (found)
            freed = *found;
        device = order_device(launch->moment);
    }
    enum verdict verdict = ask_system_and_runtime(call, candidate, freed.site ? &freed : NULL);
    if (verdict == VERDICT_HOST)
        device_traits(call, device); /* so that device_reads_pageable knows the answer */

    SCOPED_LOCK;
    struct cached_verdict *cached = cache_slot(launch, candidate);
    cached->freed_serial = freed.serial;
    cached->verdict = verdict;
    report_cached(call, launch, candidate, cached);
}

COLD void arguments_resolve_unlocked(struct call *call, const struct work *launch,
                                     const struct unresolved *unresolved)
{
    ASSERT_UNLOCKED();
    for (size_t i = 0; i < unresolved->count; i++)
        resolve(call, launch, unresolved->items[i]);
}
