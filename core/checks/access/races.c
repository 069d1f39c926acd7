/*
 * Asks the model of order whether new work on a block comes after the block's allocation and its
 * last uses. Kernels on two streams often share a block and work on different parts, so two pieces
 * of work conflict only if one of them concerns the whole block: its allocation, its free, or a
 * copy that fills it. conflicts.c judges by the bytes instead, where those are known.
 */
#include "core/checks/access/races.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/findings/findings.h"
#include "core/interface/call.h"
#include "core/interface/counters.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/model/activity.h"
#include "core/model/blocks.h"
#include "core/model/order.h"
#include "core/model/sites.h"

static PER_PROCESS moment_t last_reported;

/* Programs can order work through flags in memory, so a race is only ever a warning. */
COLD static void report(const struct call *call, const char *kernel, const struct work *earlier,
                        enum finding_reason reason, const struct block *block)
{
    struct finding finding = finding_in_call(call, reason, block);
    finding.key.kernel = kernel ? kernel : earlier->kernel;
    finding.earlier = *earlier;
    findings_add(&finding);
    last_reported = call->moment;
}

void races_report_once(const struct call *call, const struct work *work, const struct work *earlier,
                       enum finding_reason reason, const struct block *block)
{
    ASSERT_LOCKED();
    if (last_reported != work->moment && !block->exported)
        report(call, work->kernel, earlier, reason, block);
}

/* A call with no stream acts at once, so only what the host has waited for comes before it. */
static bool is_ordered(const struct call *call, moment_t earlier)
{
    return call->moment ? order_precedes(earlier, call->moment) : order_may_be_finished(earlier);
}

static void check(const struct call *call, const char *kernel, const struct work *earlier,
                  enum finding_reason reason, const struct block *block)
{
    if (!is_ordered(call, earlier->moment) && !block->exported)
        report(call, kernel, earlier, reason, block);
}

static void check_allocation(const struct call *call, const char *kernel, const struct block *block)
{
    const struct site_key *site = &block->site->key;
    if (block->born)
        check(call, kernel,
              &(struct work){.stack = site->stack, .api = site->api, .moment = block->born},
              REASON_STREAM_RACE_ALLOCATION, block);
}

/* An address inside a struct may be carried along and never used, so only arguments count. */
static void check_launches(const struct call *call, enum finding_reason reason,
                           const struct block *block)
{
    for (size_t i = 0; block->activity && i < RECENT_LAUNCHES; i++)
        if (block->activity->was_whole_argument[i])
            check(call, NULL, &block->activity->launches[i], reason, block);
}

/* Only conflicts.c judges tensors: they lie so close that a shifted pointer often lands in one. */
static bool is_tensor(const struct block *block)
{
    return block_has(block, TRAIT_CACHED);
}

void races_check_launch(const struct call *call, const struct work *launch,
                        const struct block *block)
{
    ASSERT_LOCKED();
    if (!call->moment || is_tensor(block))
        return;
    check_allocation(call, launch->kernel, block);
    check(call, launch->kernel, &block->activity->races.last_fill, REASON_STREAM_RACE_LAUNCH,
          block);
}

void races_check_copy(const struct call *call, struct block *block, bool fills_it)
{
    ASSERT_LOCKED();
    if (is_tensor(block))
        return;
    if (call->moment)
        check_allocation(call, NULL, block);
    if (call->moment && fills_it)
        check_launches(call, REASON_STREAM_RACE_COPY, block);
    struct race_notes *notes = &block->activity->races;
    notes->last_copy = call_work(call);
    if (fills_it)
        notes->last_fill = notes->last_copy;
}

void races_check_free(const struct call *call, const struct block *block)
{
    ASSERT_LOCKED();
    enum finding_reason reason =
        call->moment ? REASON_STREAM_RACE_FREE : REASON_STREAM_RACE_POOL_FREE;
    if (call->moment)
        check_allocation(call, NULL, block);
    check_launches(call, reason, block);
    if (block->activity)
        check(call, NULL, &block->activity->races.last_copy, reason, block);
}
