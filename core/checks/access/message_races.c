/*
 * MPI knows no streams, so a message acts at once: only what the host has waited for comes before
 * it, and all that is queued before its completion may overlap it.
 *
 * A copy's bytes are known, so it races with any message that shares one. A kernel's are not, so it
 * races only with a message that covers the whole of a block among its arguments. A kernel may also
 * just read what is being sent. It is taken to write if its rules say so, if nothing else has
 * filled the block since the last message, or if it has no other pointer to write through. The
 * command looks for `const` in its signature.
 *
 * Programs post receives early, and some never wait for a send. So a receive races with earlier
 * work only if that is still pending when the receive completes, and later work races with a send
 * only if the program goes on to wait for that send.
 */
#include "core/checks/access/message_races.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/tracking.h"
#include "core/checks/access/arguments.h"
#include "core/findings/findings.h"
#include "core/host/address_space.h"
#include "core/host/module.h"
#include "core/host/modules.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/copy_geometry.h"
#include "core/interface/kinds.h"
#include "core/interface/messages.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/activity.h"
#include "core/model/block.h"
#include "core/model/candidates.h"
#include "core/model/innermost.h"
#include "core/model/launch_targets.h"
#include "core/model/operand_rules.h"
#include "core/model/order.h"
#include "core/model/recent_launches.h"
#include "core/stacks/stacks.h"

enum { MOST_PENDING = 4096, RECENT_COPIES = 256 };

PER_THREAD bool is_in_message_call;
static PER_PROCESS struct pending_message *pending_messages;
static PER_PROCESS size_t pending_count;

/* One side of a copy that was still queued when its call returned. */
static PER_PROCESS struct queued_copy {
    struct work work;
    struct span bytes;
    bool writes;
} copies[RECENT_COPIES];
static PER_PROCESS size_t copy_count;

/* Of a message with gaps, only the first byte is sure. */
static struct span sure_bytes(const struct message *message)
{
    size_t size = message->bytes == message->size ? message->size : 1;
    return (struct span){message->start, multiply_add(message->start, 1, size)};
}

/* A GPU-aware library copies and launches too, also on threads of its own. */
static bool is_of_library(const struct stack *stack)
{
    for (size_t i = 0; stack && i < stack_depth(stack); i++) {
        const struct module *module = modules_find(stack->frames[i], stack_modules_version(stack));
        if (module && (module->kind == MODULE_MPI || module->kind == MODULE_TRANSPORT))
            return true;
    }
    return false;
}

static bool is_pending(const struct work *work)
{
    return work->moment && !order_may_be_finished(work->moment) && !is_of_library(work->stack);
}

static struct finding race(enum finding_reason reason, const struct work *work,
                           const struct work *earlier, const struct block *block)
{
    struct finding finding = finding_in_work(work, reason, block);
    finding.key.kernel = work->kernel ? work->kernel : earlier->kernel;
    finding.earlier = *earlier;
    finding.proof = finding.proof ? PROOF_GIVEN : 0; /* Fortran's calls come through a library */
    return finding;
}

static void postpone(struct pending_message *pending, const struct finding *finding)
{
    if (!pending->verdict && (pending->verdict = arena_allocate(sizeof *finding)))
        *pending->verdict = *finding;
}

/*
 * Adds which argument the block is and which others are pointers, for the command to look for
 * const.
 */
static void add_arguments(struct finding *finding, const struct launch_targets *targets,
                          const struct block *block)
{
    enum { MASK_BITS = 62 };
    uint64_t others = 0;
    bool are_known = !targets->is_partial, is_found = false;
    for (const struct launch_target *each = targets->items; each < targets->items + targets->count;
         each++) {
        bool is_argument = each->word.origin == ORIGIN_ARGUMENT && each->word.argument < MASK_BITS;
        if (each->block == block && is_argument && !is_found) {
            finding_add_detail(finding, DETAIL_NUMBER("argument", each->word.argument));
            is_found = true;
        } else if (each->block) {
            others |= is_argument ? UINT64_C(1) << each->word.argument : 0;
            are_known &= is_argument;
        }
    }
    if (are_known && is_found)
        finding_add_detail(finding, DETAIL_NUMBER("other_pointers", others));
    finding->proof |= PROOF_WRITE_IN_SIGNATURE;
}

static bool has_other_filler(const struct activity *activity, const struct work *launch)
{
    const struct message_notes *notes = &activity->messages;
    for (const struct work *each = activity->launches; each < activity->launches + RECENT_LAUNCHES;
         each++)
        if (each->moment > notes->last_message && each->kernel != launch->kernel &&
            order_may_be_finished(each->moment))
            return true;
    return notes->is_filled;
}

static void report_send(const struct pending_message *send, const struct work *launch,
                        const struct block *block)
{
    static struct launch_targets targets; /* under the lock */
    const struct recent_launch *recent = recent_launch_at(launch->moment);
    if (!recent || launch->moment < block->activity->messages.last_message)
        return;
    struct pointer_candidates words = recent_launch_candidates(recent);
    launch_targets_find(&targets, &words);
    struct finding finding = race(REASON_STREAM_RACE_SEND, &send->work, launch, block);
    if (has_other_filler(block->activity, launch))
        finding.proof = 0;
    add_arguments(&finding, &targets, block);
    findings_add(&finding);
}

/* The earlier work is known to write, if the message is a send. */
static void meet_earlier(struct pending_message *pending, const struct work *earlier,
                         const struct block *block)
{
    bool is_receive = pending->message.is_receive;
    struct finding finding = race(is_receive ? REASON_STREAM_RACE_RECEIVE : REASON_STREAM_RACE_SEND,
                                  &pending->work, earlier, block);
    if (is_receive)
        postpone(pending, &finding);
    else
        findings_add(&finding);
}

static void check_earlier_launches(struct pending_message *pending, const struct block *block)
{
    const struct activity *activity = block->activity;
    bool is_receive = pending->message.is_receive;
    for (const struct use *use = activity->conflicts.uses;
         use < activity->conflicts.uses + RECENT_USES; use++) {
        bool conflicts =
            use->access == ACCESS_WRITES || (is_receive && use->access == ACCESS_READS);
        if (use->work.kernel && conflicts &&
            span_contains(sure_bytes(&pending->message), use->start) && is_pending(&use->work)) {
            meet_earlier(pending, &use->work, block);
            return;
        }
    }
    for (size_t i = 0; pending->covered && i < RECENT_LAUNCHES; i++) {
        if (!activity->was_whole_argument[i] || !is_pending(&activity->launches[i]))
            continue;
        if (is_receive)
            meet_earlier(pending, &activity->launches[i], block);
        else
            report_send(pending, &activity->launches[i], block);
    }
}

static void check_earlier_copies(struct pending_message *pending, const struct block *block)
{
    size_t count = copy_count < RECENT_COPIES ? copy_count : RECENT_COPIES;
    for (const struct queued_copy *copy = copies; copy < copies + count; copy++) {
        if (spans_overlap(copy->bytes, sure_bytes(&pending->message)) &&
            (copy->writes || pending->message.is_receive) && is_pending(&copy->work)) {
            meet_earlier(pending, &copy->work, block);
            return;
        }
    }
}

void message_races_begin(struct pending_message *pending, struct block *block)
{
    ASSERT_LOCKED();
    if (block && activity_of(block)) {
        /* Tensors lie so close that a shifted pointer often lands in one. */
        if (pending->message.bytes == block->range.size && !block_has(block, TRAIT_CACHED))
            pending->covered = block->serial;
        check_earlier_launches(pending, block);
        check_earlier_copies(pending, block);
        block->activity->messages = (struct message_notes){
            .last_message = order_now(), .is_filled = pending->message.is_receive};
    }
    if (pending_count == MOST_PENDING) {
        tracking_notice("over 4096 messages were pending at once; the rest are not checked for "
                        "races with later work");
        return;
    }
    pending->next = pending_messages;
    pending->link = &pending_messages;
    if (pending_messages)
        pending_messages->link = &pending->next;
    pending_messages = pending;
    pending_count++;
}

void message_races_end(struct pending_message *pending, bool is_complete)
{
    ASSERT_LOCKED();
    const struct finding *verdict = pending->verdict;
    if (verdict && is_complete && (!pending->message.is_receive || is_pending(&verdict->earlier)))
        findings_add(verdict);
    arena_free(pending->verdict, sizeof *verdict);
    if (!pending->link)
        return;
    *pending->link = pending->next;
    if (pending->next)
        pending->next->link = pending->link;
    pending_count--;
}

/* The later work is known or suspected to write, if the message is a send. */
static void meet_later(struct pending_message *pending, const struct finding *finding)
{
    if (is_in_message_call || is_of_library(finding->key.at))
        return;
    if (pending->message.is_receive)
        findings_add(finding);
    else
        postpone(pending, finding);
}

static enum finding_reason reason_for_later(const struct pending_message *pending)
{
    return pending->message.is_receive ? REASON_STREAM_RACE_DURING_RECEIVE
                                       : REASON_STREAM_RACE_DURING_SEND;
}

COLD static void check_launch_against(struct pending_message *pending, const struct work *launch,
                                      const struct launch_targets *targets)
{
    for (const struct launch_target *each = targets->items; each < targets->items + targets->count;
         each++) {
        if (!each->block || each->block->serial != pending->covered ||
            !arguments_is_whole(each->word, each->block, targets))
            continue;
        struct finding finding =
            race(reason_for_later(pending), launch, &pending->work, each->block);
        if (!pending->message.is_receive) {
            finding.proof = 0;
            add_arguments(&finding, targets, each->block);
        }
        meet_later(pending, &finding);
        return;
    }
}

void message_races_check_launch(const struct work *launch, const struct launch_targets *targets)
{
    ASSERT_LOCKED();
    for (struct pending_message *pending = pending_messages; pending; pending = pending->next)
        if (pending->covered)
            check_launch_against(pending, launch, targets);
}

static void check_side(struct queued_copy side, const struct side *place, bool is_queued)
{
    for (struct pending_message *pending = pending_messages; pending; pending = pending->next) {
        if (!spans_overlap(side.bytes, sure_bytes(&pending->message)) ||
            !(side.writes || pending->message.is_receive))
            continue;
        struct finding finding = race(reason_for_later(pending), &side.work, &pending->work,
                                      innermost_live_at(side.bytes.start));
        meet_later(pending, &finding);
    }
    /* A runtime is done with pageable memory when the call returns. */
    if (is_queued && place->place.space != SPACE_HOST)
        copies[copy_count++ % RECENT_COPIES] = side;
}

static struct span sure_bytes_of_copy(const struct copy *copy, struct copied_bytes bytes)
{
    return (struct span){bytes.start, bytes.start + copy_sure_size(copy, bytes)};
}

void message_races_check_copy(const struct call *call, const struct copy *copy,
                              struct copied_bytes to, struct copied_bytes from, bool is_queued)
{
    ASSERT_LOCKED();
    if (!modules_include_mpi() || is_in_message_call || call->muted)
        return;
    struct work work = call_work(call);
    is_queued &= work.moment && !copy->is_replayed;
    if (!copy->is_memset && copy->from.stated != STATED_ARRAY)
        check_side((struct queued_copy){.work = work, .bytes = sure_bytes_of_copy(copy, from)},
                   &copy->from, is_queued);
    if (copy->to.stated == STATED_ARRAY)
        return;
    check_side(
        (struct queued_copy){.work = work, .bytes = sure_bytes_of_copy(copy, to), .writes = true},
        &copy->to, is_queued);
    struct block *target = copy->is_memset ? NULL : allocation_at(to.start);
    if (target && target->activity)
        target->activity->messages.is_filled = true;
}

void message_races_check_free(const struct call *call, const struct block *block)
{
    ASSERT_LOCKED();
    if (block_has(block, TRAIT_BORROWED) || call->muted)
        return;
    for (struct pending_message *pending = pending_messages; pending; pending = pending->next) {
        if (pending->message.start - block->range.start >= block->range.size)
            continue;
        struct finding finding =
            race(REASON_USE_AFTER_FREE_MESSAGE, &(struct work){call->stack, call->api},
                 &pending->work, block);
        meet_later(pending, &finding);
    }
}
