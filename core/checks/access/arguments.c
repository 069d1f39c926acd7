/* Only a whole argument can be reported on sight. The rest waits for a fault to single it out. */
#include "core/checks/access/arguments.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/memo.h"
#include "core/base/ranges.h"
#include "core/findings/findings.h"
#include "core/host/address_space.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/model/activity.h"
#include "core/model/blocks.h"
#include "core/model/devices.h"
#include "core/model/launch_targets.h"
#include "core/model/order.h"
#include "core/model/paddings.h"
#include "core/model/pointer_scan.h"
#include "core/model/suballocations.h"
#include "core/queries/locate.h"

enum verdict { VERDICT_NONE, VERDICT_HARMLESS, VERDICT_FREED, VERDICT_HOST };

/* What was last found out about an argument, since asking the system takes microseconds. */
static PER_PROCESS struct memo {
    uint64_t key;
    uintptr_t value;
    uint64_t serial; /* of the freed block, if there was one */
    enum verdict verdict;
    struct finding_row *row; /* where the verdict was counted, */
    uint64_t changes;        /* when the records had had this many */
} memos[4096];
enum { SLOTS_TRIED = 8 };

static struct memo *memo_for(const struct work *launch, struct pointer_candidate word)
{
    uint64_t key =
        memo_mix(memo_mix((uintptr_t)launch->kernel, word.argument), (uintptr_t)launch->stack);
    /* Two arguments that took turns in one slot would both be examined at every launch. */
    size_t first = (key >> 32) % (LENGTH(memos) - SLOTS_TRIED);
    struct memo *memo = &memos[first];
    while (memo->key && memo->key != key && memo < &memos[first + SLOTS_TRIED - 1])
        memo++;
    if (memo->key != key)
        *memo = (struct memo){key};
    return memo;
}

void arguments_describe(struct finding *finding, struct pointer_candidate word,
                        const struct block *block)
{
    static const char *const offset_names[] = {NULL, "member_offset", "functor_offset",
                                               "table_offset"};
    if (word.origin != ORIGIN_STAGED)
        finding_add_detail(finding, DETAIL_NUMBER("argument", word.argument));
    if (word.origin != ORIGIN_ARGUMENT)
        finding_add_detail(finding, DETAIL_NUMBER(offset_names[word.origin], word.offset));
    finding_add_detail(finding, DETAIL_ADDRESS("address", word.value));
    if (block)
        finding_add_detail(finding, DETAIL_NUMBER("offset", word.value - block->range.start));
}

bool arguments_is_end_of_block(uintptr_t value)
{
    return cached_block_at(value - 1);
}

COLD static struct finding_row *suspect(const struct call *call, const struct work *launch,
                                        enum finding_reason reason, struct pointer_candidate word,
                                        const struct block *block, unsigned proof)
{
    struct finding finding = finding_in_work(launch, reason, block);
    finding.proof = proof;
    finding.muted = call->muted;
    finding.is_now = true;
    if (call->pointers && word.kind == PARAMETER_HOST_POINTER && call->pointers[word.argument])
        finding.key.label = call->pointers[word.argument];
    arguments_describe(&finding, word, block);
    if (reason == REASON_WRONG_DEVICE_ARGUMENT)
        finding_add_detail(&finding, DETAIL_NUMBER("running_on", order_device(launch->moment)));
    return findings_add(&finding);
}

static unsigned pointer_proof(struct pointer_candidate word)
{
    if (word.origin != ORIGIN_ARGUMENT)
        return 0;
    return word.kind == PARAMETER_POINTER || word.kind == PARAMETER_HOST_POINTER
               ? PROOF_GIVEN
               : PROOF_POINTER_IN_SIGNATURE;
}

static struct finding_row *apply(const struct call *call, const struct work *launch,
                                 struct pointer_candidate word, enum verdict verdict)
{
    const struct block *freed = blocks_freed_at(word.value);
    unsigned proof = pointer_proof(word);
    if (verdict == VERDICT_FREED && freed) {
        proof |= word.origin == ORIGIN_ARGUMENT && word.kind == PARAMETER_OPAQUE ? PROOF_GIVEN : 0;
        proof |= word.value == freed->range.start && padding_at(word.value) ? PROOF_VENDOR_CALL : 0;
        return suspect(call, launch, REASON_USE_AFTER_FREE_ARGUMENT, word, freed, proof);
    }
    if (verdict != VERDICT_HOST || !proof || device_reads_pageable(order_device(launch->moment)))
        return NULL;
    return suspect(call, launch, REASON_DEVICE_ACCESSED_HOST_ARGUMENT, word,
                   suballocation_live_at(word.value), proof | PROOF_VOID_IN_VENDOR_CALL);
}

static void apply_memo(const struct call *call, const struct work *launch,
                       struct pointer_candidate word, struct memo *memo)
{
    memo->value = word.value;
    memo->row = apply(call, launch, word, memo->verdict);
    memo->changes = blocks_version() + suballocations_version();
}

/* cuBLAS hands the same host addresses to its kernels all the time. */
static bool repeats_finding(const struct call *call, const struct work *launch,
                            struct pointer_candidate word)
{
    const struct memo *memo = memo_for(launch, word);
    return memo->row && memo->value == word.value &&
           memo->changes == blocks_version() + suballocations_version() && !call->muted &&
           findings_repeat(memo->row);
}

bool arguments_is_whole(struct pointer_candidate word, const struct block *block)
{
    if (word.origin != ORIGIN_ARGUMENT)
        return false;
    return word.argument == 0 || word.value != block->range.start ||
           !arguments_is_end_of_block(word.value);
}

static void scan_live(const struct call *call, const struct work *launch,
                      struct pointer_candidate word, const struct block *block)
{
    if (word.origin == ORIGIN_ARGUMENT &&
        !device_reaches(call->backend, order_device(launch->moment), block) &&
        arguments_is_whole(word, block))
        suspect(call, launch, REASON_WRONG_DEVICE_ARGUMENT, word, block,
                pointer_proof(word) | PROOF_VOID_IN_VENDOR_CALL);
}

/* An array that is indexed from 1, or from more, is passed as an address in front of it. */
static bool may_be_shifted(uintptr_t value, const struct block *freed)
{
    enum { ONE_ELEMENT = 16, ONE_ROW = 1 << 16 };
    const struct block *next = blocks_live_from(value);
    if (!next || block_kind(next) == BLOCK_REGISTERED || next->site->backend->runtime.may_use_heap)
        return false;
    return freed ? value != freed->range.start && next->range.start - value <= ONE_ELEMENT
                 : next->range.start - value <= ONE_ROW;
}

/* The main heap is mapped throughout, and a runtime owns none of it until it has a block there. */
static bool verdict_holds(const struct memo *memo, uintptr_t value, const struct block *freed)
{
    bool heap_had_blocks = blocks_lowest_address() && blocks_lowest_address() < (uintptr_t)__curbrk;
    if (!memo->verdict || memo->serial != (freed ? freed->serial : 0))
        return false;
    return memo->value == value ||
           (memo->verdict == VERDICT_HOST && host_is_in_main_heap(value) && !heap_had_blocks);
}

NOINLINE static void scan_other(struct call *call, const struct work *launch,
                                struct pointer_candidate word, struct unresolved *unresolved)
{
    bool is_near = blocks_bounds_include(word.value);
    struct block *freed = is_near ? blocks_freed_at(word.value) : NULL;
    /* A graph's own allocations are freed by the replay that uses them. */
    if ((freed && freed->freed_stack == launch->stack) ||
        (is_near && arguments_is_end_of_block(word.value)))
        return;
    bool is_quarantined = freed && padding_at(word.value);
    if (is_quarantined && activity_of(freed))
        activity_note_launch(freed->activity, launch, false);
    if (is_quarantined && word.origin <= ORIGIN_MEMBER &&
        (word.origin == ORIGIN_ARGUMENT || word.value == freed->range.start)) {
        apply(call, launch, word, VERDICT_FREED);
        return;
    }
    if (word.origin != ORIGIN_ARGUMENT || (word.kind == PARAMETER_OPAQUE && !freed) ||
        may_be_shifted(word.value, freed))
        return;
    struct memo *memo = memo_for(launch, word);
    if (verdict_holds(memo, word.value, freed))
        apply_memo(call, launch, word, memo);
    else if (unresolved->count < MOST_UNRESOLVED)
        unresolved->words[unresolved->count++] = word;
}

NOINLINE static void scan_suballocation(const struct call *call, const struct work *launch,
                                        struct pointer_candidate word)
{
    struct block *part = suballocation_live_at(word.value);
    const struct block *stale = part ? NULL : suballocation_stale_at(word.value);
    if (part && part->has_zone && activity_of(part))
        activity_note_launch(part->activity, launch, false);
    if (stale && word.origin == ORIGIN_ARGUMENT &&
        !(word.argument && suballocation_live_at(word.value - 1)))
        suspect(call, launch, REASON_USE_AFTER_FREE_ARGUMENT, word, stale,
                word.kind == PARAMETER_OPAQUE ? PROOF_GIVEN : pointer_proof(word));
}

void arguments_check(struct call *call, const struct work *launch,
                     const struct pointer_candidates *words, const struct launch_targets *targets,
                     struct unresolved *unresolved)
{
    for (uint32_t i = 0; suballocations_ever_made() && i < words->count; i++)
        scan_suballocation(call, launch, words->items[i]);
    for (const struct launch_target *each = targets->items; each < targets->items + targets->count;
         each++) {
        if (each->block)
            scan_live(call, launch, each->word, each->block);
        else if (each->word.origin != ORIGIN_ARGUMENT || !repeats_finding(call, launch, each->word))
            scan_other(call, launch, each->word, unresolved);
    }
}

/* An address that was freed may since have become host memory, or the runtime's again. */
static enum verdict examine(struct call *call, struct pointer_candidate word,
                            const struct block *freed)
{
    char byte = 0;
    bool is_readable = host_read(&byte, word.value, 1);
    if (word.kind == PARAMETER_HOST_POINTER)
        return is_readable && !freed ? VERDICT_HOST : VERDICT_HARMLESS;
    /* A size or a seed mostly ends here, without a question to the runtime. */
    if ((!is_readable && !freed) ||
        blocks_locate(call, word.value, &(struct location){0}) != RUNTIME_DISOWNS_IT)
        return VERDICT_HARMLESS;
    /* A CPU device's memory is ordinary, freed or not. */
    if (freed && block_kind(freed) != BLOCK_REGISTERED &&
        (call->backend->runtime.may_use_heap || !host_is_ordinary_memory(word.value)))
        return VERDICT_FREED;
    return is_readable ? VERDICT_HOST : VERDICT_HARMLESS;
}

COLD void arguments_resolve_unlocked(struct call *call, const struct work *launch,
                                     const struct unresolved *unresolved)
{
    for (size_t i = 0; i < unresolved->count; i++) {
        struct pointer_candidate word = unresolved->words[i];
        core_lock();
        const struct block *found = blocks_freed_at(word.value);
        struct block freed = found ? *found : (struct block){0};
        int device = order_device(launch->moment);
        core_unlock();

        enum verdict verdict = examine(call, word, found ? &freed : NULL);
        if (verdict == VERDICT_HOST)
            device_traits(call, device);

        core_lock();
        struct memo *memo = memo_for(launch, word);
        memo->serial = freed.serial;
        memo->verdict = verdict;
        apply_memo(call, launch, word, memo);
        core_unlock();
    }
}
