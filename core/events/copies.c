/* Takes a copy or a memset through the checks, and counts it. */
#include "core/base/clock.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/tracking_state.h"
#include "core/checks/access/conflicts.h"
#include "core/checks/access/copy_bounds.h"
#include "core/checks/access/early_reads.h"
#include "core/checks/access/message_races.h"
#include "core/checks/access/pending_copies.h"
#include "core/checks/waste/duplicate_copies.h"
#include "core/events/copy_checks.h"
#include "core/events/events.h"
#include "core/events/graphs.h"
#include "core/events/host_memory.h"
#include "core/events/streams.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/copy_geometry.h"
#include "core/interface/graph_step.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/order.h"
#include "core/model/totals.h"
#include "core/model/traffic.h"
#include "core/queries/host_bytes.h"
#include "core/stacks/stacks.h"
#include "core/strict/tensor_poison.h"

HOT void copy_begin(struct call *call, struct copy *copy)
{
    ASSERT_UNLOCKED();
    if (copy_bytes(copy) == 0)
        return;
    stack_of(call);
    host_memory_note_copy(copy);
    copy_bounds_check(call, copy);
    early_reads_before_copy(copy);
    tensor_poison_note_copy(call, copy);
    tensor_poison_await(call);
    struct copied_bytes to = copy_side_bytes(copy, &copy->to);
    if (side_is_on_host(&copy->to) && !call->captured)
        pending_copies_forget_early_unlocked(to.start, to.size);
    duplicates_before_copy(call, copy, to.start);
    call->began = copy->is_memset ? 0 : clock_nanoseconds();
}

/* A copy within the GPU, or a memset, returns at once even in its synchronous form. */
enum progress copy_usual_progress(const struct copy *copy)
{
    bool to_host = copy->to.place.space != SPACE_DEVICE,
         from_host = copy->from.place.space != SPACE_DEVICE;
    if (copy->is_memset)
        return to_host && !copy->is_async ? COPY_MAY_BE_OVER : COPY_QUEUED;
    bool blocks_host = copy->is_async ? copy->to.place.space == SPACE_HOST : to_host || from_host;
    return blocks_host ? COPY_OVER : COPY_QUEUED;
}

static enum progress progress_of(const struct call *call, const struct copy *copy)
{
    if (!call->stream || copy->is_deferred || copy->is_replayed)
        return COPY_QUEUED;
    return call->backend->queries.progress ? call->backend->queries.progress(call, copy)
                                           : copy_usual_progress(copy);
}

static int device_of(const struct call *call, const struct side *side)
{
    bool has_one = side->place.space == SPACE_DEVICE && side->place.device != NO_DEVICE;
    return has_one ? side->place.device : call->device;
}

/*
 * A synchronous copy that involves another GPU waits for the work of all that take part. Says
 * whether the copy is of that sort.
 */
static bool fence_devices(const struct call *call, const struct copy *copy)
{
    int to = device_of(call, &copy->to), from = device_of(call, &copy->from);
    if (!call->stream || copy->is_async || copy->is_replayed ||
        (to == call->device && from == call->device && !copy->names_peers))
        return false;
    order_assume_device_finished(call, call->device);
    order_assume_device_finished(call, to);
    order_assume_device_finished(call, from);
    return true;
}

/* Some checks read a copy's host side, which must not fault. */
static void try_reading(const struct copy *copy, struct side *side, struct copied_bytes bytes)
{
    if (!side->is_readable && side_is_on_host(side) && !copy->is_memset && !copy->is_deferred &&
        !copy->is_replayed)
        side->is_readable = readable_by_trial(bytes.start, bytes.size);
}

static void note_accepted(struct call *call, struct copy *copy, struct copied_bytes to,
                          struct copied_bytes from, enum progress progress)
{
    SCOPED_LOCK;
    bool fences = fence_devices(call, copy);
    if (copy->is_memset)
        totals.memsets++;
    else
        traffic_count(call, copy, to.start, from.start, copy_bytes(copy));
    if (!copy->is_replayed)
        order_enqueue(call);
    copy_checks_run(call, copy, to, from);
    conflicts_check_copy(call, copy, to, from);
    message_races_check_copy(call, copy, to, from, progress == COPY_QUEUED);
    if (progress != COPY_OVER && (fences || progress == COPY_MAY_BE_OVER))
        order_assume_finished(call);
}

HOT void copy_end(struct call *call, struct copy *copy, enum outcome outcome)
{
    ASSERT_UNLOCKED();
    if (capture_takes_step(call, outcome))
        capture_add_step(call, (struct step){STEP_COPY, .copy = *copy});
    if (copy_bytes(copy) == 0)
        return;
    struct copied_bytes to = copy_side_bytes(copy, &copy->to),
                        from = copy_side_bytes(copy, &copy->from);
    if (outcome == OUTCOME_REFUSED)
        copy_bounds_explain_refusal(call, copy);
    if (outcome != OUTCOME_DONE || call->captured)
        return;
    try_reading(copy, &copy->to, to);
    try_reading(copy, &copy->from, from);
    enum progress progress = progress_of(call, copy);
    if (progress == COPY_STAGED)
        stream_drained(call);
    tracking_note_use();
    note_accepted(call, copy, to, from, progress);
    duplicates_after_copy(call, copy, to.start, from.start);
    if (progress == COPY_QUEUED)
        early_reads_after_copy(call, copy);
    if (progress == COPY_OVER)
        wait_end(call, &(struct wait){WAIT_FOR_STREAM, .until = call->moment}, outcome);
}

void private_bytes_copied(struct call *call, int device, size_t bytes)
{
    struct copy copy = {.to.place = place_of(SPACE_DEVICE, device),
                        .from.place = place_of(SPACE_HOST, NO_DEVICE)};
    call->began = 0;
    SCOPED_LOCK;
    traffic_count(call, &copy, 0, 0, bytes);
}

void memory_prefetched(struct call *call, uintptr_t address, size_t bytes, struct place to)
{
    stack_of(call);
    SCOPED_LOCK;
    traffic_prefetched(call, address, bytes, to);
}
