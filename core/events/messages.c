/* Takes a message through the checks, and counts it. */
#include "core/base/arena.h"
#include "core/base/lock.h"
#include "core/base/tracking.h"
#include "core/checks/access/copy_bounds.h"
#include "core/checks/access/early_reads.h"
#include "core/checks/access/host_access.h"
#include "core/checks/access/initialisation.h"
#include "core/checks/access/message_races.h"
#include "core/checks/access/staging.h"
#include "core/checks/waste/unused.h"
#include "core/events/events.h"
#include "core/host/modules.h"
#include "core/model/activity.h"
#include "core/model/blocks.h"
#include "core/model/innermost.h"
#include "core/model/paddings.h"
#include "core/model/traffic.h"
#include "core/model/variables.h"
#include "core/queries/host_bytes.h"
#include "core/stacks/stacks.h"
#include "core/strict/tensor_poison.h"

/* A receive may be pending when its array is first mapped, so strict mode follows all of them. */
bool message_call_begin(void)
{
    if (is_in_message_call || (!variables_are_compared() && (!tracking.used || tracking.stopped)))
        return false;
    return is_in_message_call = true;
}

void message_call_end(void)
{
    is_in_message_call = false;
}

/* The back end of the live or freed block at the address, or of the one that it lies beside. */
static const struct backend *owner_of(uintptr_t address)
{
    SCOPED_LOCK;
    if (!blocks_may_lie_at(address) && !padding_at(address))
        return NULL;
    const struct padding *padding = padding_at(address);
    const struct block *block = blocks_live_at(address);
    block = block ? block : blocks_freed_at(address);
    /* A CPU device gives its memory back to malloc, which may hand it to the program. */
    if (block && block->freed && block->site->backend->runtime.may_use_heap)
        block = NULL;
    return padding ? padding->backend : block ? block->site->backend : NULL;
}

/*
 * Checks the bounds as a copy's, and lets strict mode's poison arrive first. A type with gaps may
 * join several allocations, so only its first byte is held to one.
 */
static void prepare_as_copy(const struct call *call, const struct message *message)
{
    struct call with_runtime = *call;
    with_runtime.backend = owner_of(message->start);
    if (!with_runtime.backend || !with_runtime.backend->queries.locate)
        return;
    struct side side = side_at(STATED_NOTHING, message->start);
    bool is_one_piece = message->bytes == message->size && !message->is_displaced;
    struct copy copy = copy_linear(side, side, is_one_piece ? message->size : 1);
    copy_bounds_check_side(&with_runtime, &copy, message->is_receive ? &copy.to : &copy.from);
    tensor_poison_note_copy(&with_runtime, &copy);
    tensor_poison_await(&with_runtime);
}

static void note_use(struct block *block, const struct message *message)
{
    size_t offset = message->start - block->range.start;
    size_t size =
        message->size < block->range.size - offset ? message->size : block->range.size - offset;
    unused_note_read(block, NULL);
    if (!message->is_receive)
        return;
    activity_note_write(block->activity, block->activity->written_at);
    initialisation_note_copy(block, offset, size, NULL);
    unused_note_unknown_source(block);
    if (block_place(block).space == SPACE_DEVICE)
        staging_note_write(block, offset, size, 0);
}

static bool reaches_other_blocks(const struct block *block, const struct message *message)
{
    const struct block *next = blocks_live_from(block ? range_end(&block->range) : message->start);
    bool leaves_it = !block || message->size > range_end(&block->range) - message->start;
    return leaves_it && ((block && block_has(block, TRAIT_SUBALLOCATION)) ||
                         (next && next->range.start - message->start < message->size));
}

static struct pending_message *add_pending(const struct call *call, const struct message *message,
                                           bool host_can_read_it, struct loan *loan)
{
    SCOPED_LOCK;
    struct block *block = allocation_at(message->start);
    if (block && message->needs_host_access && !host_can_read_it)
        host_access_report_message(call, blocks_live_at(message->start), block);
    if (block && activity_of(block))
        note_use(block, message);
    if (reaches_other_blocks(block, message)) {
        initialisation_lose_track();
        unused_lose_track();
    }
    struct pending_message *pending = arena_allocate(sizeof *pending);
    if (!pending)
        return NULL;
    *pending = (struct pending_message){.message = *message,
                                        .work = {.stack = call->stack, .api = call->api},
                                        .place = block ? block_place(block)
                                                       : place_of(SPACE_HOST, NO_DEVICE),
                                        .label = block ? block->label : NULL,
                                        .loan = loan};
    bool is_inside = block && message->size <= range_end(&block->range) - message->start;
    if (tracking.used)
        message_races_begin(pending, is_inside ? block : NULL);
    return pending;
}

/* A library may register more with the kernel than it sends, so all of the variable is lent. */
static struct loan *lend(struct call *call, const struct message *message)
{
    enum host_use use = message->bytes != message->size && !message->is_receive ? HOST_USE_UNKNOWN
                        : !message->is_receive                                  ? HOST_USE_READS
                        : message->is_of_collective                             ? HOST_USE_WRITES
                                                                                : HOST_USE_RECEIVES;
    host_memory_return(host_memory_lend(call, message->start, message->size, use));
    struct span span = {message->start, multiply_add(message->start, 1, message->size)};
    {
        SCOPED_LOCK;
        const struct variable *variable = variables_first_in(span);
        span = variable ? span_around(span, variable_span(variable)) : span;
    }
    return host_memory_lend(call, span.start, span_size(span), HOST_USE_UNKNOWN);
}

struct pending_message *message_begin(struct call *call, const struct message *message)
{
    ASSERT_UNLOCKED();
    if (!message->bytes)
        return NULL;
    if (tracking.used) {
        stack_of(call);
        prepare_as_copy(call, message);
    }
    early_reads_end_all();
    struct loan *loan = variables_are_compared() ? lend(call, message) : NULL;
    return add_pending(call, message,
                       !message->needs_host_access || readable_by_trial(message->start, 1), loan);
}

void message_end(struct pending_message *pending, size_t bytes, bool is_complete)
{
    if (!pending)
        return;
    if (!is_complete && pending->loan)
        host_pages_stay_open(
            "the program does not wait for all of its messages, so the host's reads "
            "of stale data are not checked");
    host_memory_return(pending->loan);
    SCOPED_LOCK;
    message_races_end(pending, is_complete);
    if (bytes && pending->work.stack)
        traffic_count_message(&pending->work, pending->place, pending->label,
                              pending->message.is_receive,
                              bytes < pending->message.bytes ? bytes : pending->message.bytes);
    arena_free(pending, sizeof *pending);
}

static void note_unseen_use(void)
{
    early_reads_end_all();
    host_pages_stay_open("the program makes MPI calls that spacesan does not follow, so the host's "
                         "reads of stale data are not checked");
}

void message_passes_unseen(uintptr_t buffer)
{
    note_unseen_use();
    if (!buffer || !query_live_block(buffer, NULL))
        return;
    memory_written_unseen(buffer);
    tracking_notice("GPU memory was given to an MPI call that spacesan does not follow, such as a "
                    "one-sided one; its messages are not checked or counted");
}

void messages_pass_unseen(const char *notice)
{
    note_unseen_use();
    tracking_notice(notice);
    SCOPED_LOCK;
    modules_note_communicator();
}
