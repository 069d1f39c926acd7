/* Checks both sides of a copy: out-of-bounds, use-after-free and copy-direction. */
#include "core/copies.h"

#include "core/clock.h"
#include "core/contents.h"
#include "core/devices.h"
#include "core/engine.h"
#include "core/findings.h"
#include "core/given.h"
#include "core/graphs.h"
#include "core/host.h"
#include "core/order.h"
#include "core/padding.h"
#include "core/parts.h"
#include "core/readable.h"
#include "core/streams.h"
#include "core/traffic.h"
#include "core/transfers.h"

/* A copy that begins this near to a block's end is taken to have been meant for that block. */
enum { NEAR = 4096 };

/* One side of a copy, and the bytes from its first to its last. */
struct access {
    struct call *call;
    const struct copy *copy;
    struct side *side;
    uintptr_t start;
    size_t size;
};

/* a * b + c, which stops at SIZE_MAX: a size that wrapped around would look harmless. */
static size_t multiply_add(size_t a, size_t b, size_t c)
{
    size_t result = 0;
    return __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result)
               ? SIZE_MAX
               : result;
}

static size_t copy_bytes(const struct copy *copy)
{
    return multiply_add(multiply_add(copy->extent.width, copy->extent.height, 0),
                        copy->extent.depth, 0);
}

static struct access access_of(struct call *call, const struct copy *copy, struct side *side)
{
    struct extent extent = copy->extent;
    size_t pitch = side->pitch ? side->pitch : extent.width;
    size_t slice = multiply_add(pitch, side->rows ? side->rows : extent.height, 0);
    size_t last_slice = multiply_add(pitch, extent.height - 1, extent.width);
    return (struct access){call, copy, side,
                           side->address + side->z * slice + side->y * pitch + side->x,
                           multiply_add(slice, extent.depth - 1, last_slice)};
}

static struct finding finding_for(const struct access *access, enum finding_kind kind,
                                  const char *reason, const struct block *block)
{
    struct finding finding = finding_in_call(access->call, kind, reason, block);
    bool writes = access->side == &access->copy->to;
    finding.details[0] = DETAIL_TEXT("side", writes ? "destination" : "source");
    finding.details[1] = DETAIL_ADDRESS("address", access->start);
    finding.details[2] = DETAIL_NUMBER("length", access->size);
    if (block && access->start >= block->range.start)
        finding.details[3] = DETAIL_NUMBER("offset", access->start - block->range.start);
    else if (!block)
        finding.bytes = access->size;
    return finding;
}

COLD static void report(const struct access *access, enum finding_kind kind, const char *reason,
                        const struct block *block, struct detail more)
{
    struct finding finding = finding_for(access, kind, reason, block);
    finding.details[4] = more;
    if (block && kind != FINDING_COPY_DIRECTION)
        padding_spoil(block->range.start);
    findings_add(&finding);
}

static void check_direction(const struct access *access, const struct block *block)
{
    const struct side *side = access->side;
    if (side->stated == STATED_NOTHING)
        return;
    enum space stated = side->stated == STATED_HOST ? SPACE_HOST : SPACE_DEVICE;
    if (!space_allows(stated, MAY_ACCESS, side->place.space))
        report(access, FINDING_COPY_DIRECTION, stated == SPACE_HOST ? "not-host" : "not-device",
               block, (struct detail){0});
}

/* One copy may run through mappings that lie end to end. */
static size_t room_from(const struct block *block, uintptr_t start, size_t wanted)
{
    size_t room = range_end(&block->range) - start;
    while (room < wanted && block_make(block) == BLOCK_MAPPED) {
        block = blocks_live_at(start + room);
        if (!block || block_make(block) != BLOCK_MAPPED)
            break;
        room += block->range.size;
    }
    return room;
}

static void check_in_block(const struct access *access, const struct block *block)
{
    size_t room = room_from(block, access->start, access->size);
    access->side->place = block_place(block);
    access->side->is_readable = readable_by_promise(block, access->start, access->size);
    /* The memory behind a registered range is the program's too, and a runtime may copy it. */
    if (block_make(block) == BLOCK_REGISTERED)
        access->side->foreign = (struct location){.start = access->start, .size = room};
    else if (access->size > room)
        report(access, FINDING_OUT_OF_BOUNDS, "overrun", block,
               DETAIL_NUMBER("excess", access->size - room));
    check_direction(access, block);
}

APART static void check_array(const struct access *access)
{
    const struct side *side = access->side;
    const struct resource *array = resources_find((struct handle){.value = side->address});
    access->side->place = array ? array->site->key.place : place_of(SPACE_DEVICE, NO_DEVICE);
    if (!array || !array->extent.width)
        return;
    struct extent wanted = access->copy->extent, have = array->extent;
    if (access->copy->wraps)
        have.width *= side->y < have.height ? have.height - side->y : 0;
    if (side->x + wanted.width <= have.width && side->y + wanted.height <= have.height &&
        side->z + wanted.depth <= have.depth)
        return;
    struct finding finding = finding_for(access, FINDING_OUT_OF_BOUNDS, "array", NULL);
    finding.key.site = array->site;
    finding.details[1] = DETAIL_NUMBER("width", array->extent.width);
    finding.details[2] = DETAIL_NUMBER("height", have.height);
    finding.details[3] = DETAIL_NUMBER("depth", have.depth);
    findings_add(&finding);
}

/* Where a call takes a base and an offset, the base says which block was meant. */
static bool offset_leaves_block(const struct access *access)
{
    uintptr_t base = access->side->address;
    const struct block *block = access->start > base ? blocks_live_at(base) : NULL;
    if (!block || block_make(block) == BLOCK_REGISTERED || block_make(block) == BLOCK_MAPPED ||
        access->start < range_end(&block->range))
        return false;
    access->side->place = block_place(block);
    size_t behind = access->start - range_end(&block->range);
    report(access, FINDING_OUT_OF_BOUNDS, "overrun", block,
           DETAIL_NUMBER("excess", multiply_add(behind, 1, access->size)));
    return true;
}

APART static void check_in_part(const struct access *access)
{
    const struct block *stale = parts_stale_at(access->start);
    const struct block *overrun = parts_overrun_by(access->start, access->size);
    if (stale && !parts_is_whole_pool(access->start, access->size))
        report(access, FINDING_USE_AFTER_FREE, "copy", stale, (struct detail){0});
    else if (overrun && block_make(overrun) != PART_OF_FRAMEWORK)
        report(
            access, FINDING_OUT_OF_BOUNDS, "overrun", overrun,
            DETAIL_NUMBER("excess", access->size - (range_end(&overrun->range) - access->start)));
}

/* Returns false if the records cannot settle this side. */
static bool check_recorded(const struct access *access)
{
    const struct block *block = NULL;
    if (parts.lowest && access->side->stated != STATED_ARRAY)
        check_in_part(access);
    if (access->side->stated == STATED_ARRAY)
        check_array(access);
    else if (offset_leaves_block(access))
        return true;
    else if ((block = given_block_at(access->start)))
        check_in_block(access, block);
    else
        return false;
    return true;
}

static void report_stray(const struct access *access)
{
    const struct range *before = ranges_floor(&blocks.live, access->start);
    const struct range *after = ranges_ceiling(&blocks.live, access->start);
    size_t behind = before ? access->start - range_end(before) : SIZE_MAX;
    size_t ahead = after ? after->start - access->start : SIZE_MAX;
    if (ahead < access->size && ahead < behind)
        report(access, FINDING_OUT_OF_BOUNDS, "underrun", (const struct block *)after,
               DETAIL_NUMBER("excess", ahead));
    else if (behind < NEAR)
        report(access, FINDING_OUT_OF_BOUNDS, "overrun", (const struct block *)before,
               DETAIL_NUMBER("excess", multiply_add(behind, 1, access->size)));
    else
        report(access, FINDING_OUT_OF_BOUNDS, "wild", NULL, (struct detail){0});
}

/* The runtime does not own the address: it is pageable memory, freed memory or a stray pointer. */
static void check_disowned(const struct access *access)
{
    engine_lock();
    const struct block *freed = blocks_freed_at(access->start);
    bool was_freed = freed && block_make(freed) != BLOCK_REGISTERED;
    /* A graph's steps are played in the order of their making, which may put a free early. */
    bool freed_by_this_call = was_freed && freed->freed_stack == access->call->stack;
    const struct range *before = ranges_floor(&blocks.live, access->start);
    bool in_slack = before && access->start - range_end(before) < NEAR &&
                    block_place((const struct block *)before).space == SPACE_DEVICE;
    engine_unlock();
    bool stated_device = access->side->stated == STATED_DEVICE;
    bool is_hidden = padding_hides(access->start);
    if (freed_by_this_call || (!was_freed && !in_slack && !stated_device)) {
        /* The runtime itself goes through pageable memory with the CPU. */
        access->side->is_readable = !was_freed && !is_hidden;
        return;
    }

    bool ordinary = !is_hidden && host_is_ordinary_memory(access->start);
    bool is_shared =
        stated_device && device_traits(access->call, access->call->device).reads_pageable;
    engine_lock();
    /* With HMM or ATS, pageable memory is the device's too. */
    bool needs_device =
        stated_device && !(is_shared && device_reads_pageable(access->call->device));
    struct block *block = was_freed ? blocks_freed_at(access->start) : NULL;
    if (block && (!ordinary || (needs_device && block_place(block).space == SPACE_DEVICE))) {
        access->side->place = block_place(block);
        report(access, FINDING_USE_AFTER_FREE, "copy", block, (struct detail){0});
    } else if (ordinary) {
        if (block)
            blocks_forget(block);
        if (needs_device)
            check_direction(access, NULL);
    } else if (!was_freed && !blocks_live_at(access->start)) {
        report_stray(access);
    }
    engine_unlock();
}

APART static void check_unrecorded(const struct access *access)
{
    struct side *side = access->side;
    side->place = place_of(SPACE_HOST, NO_DEVICE);
    struct location location = {0};
    enum whereabouts whereabouts = blocks_locate(access->call, access->start, &location);
    if (whereabouts == RUNTIME_OWNS_IT) {
        side->place = location.place;
        side->foreign = location;
        engine_lock();
        check_direction(access, NULL);
        engine_unlock();
    } else if (whereabouts == RUNTIME_DISOWNS_IT && !access->call->captured) {
        check_disowned(access); /* not in a capture, where a graph's own memory is yet to come */
    } else if (side->stated == STATED_DEVICE) {
        side->place = place_of(SPACE_DEVICE, NO_DEVICE);
    }
}

HOT void copy_begin(struct call *call, struct copy *copy)
{
    if (copy_bytes(copy) == 0)
        return;
    stack_of(call);
    struct access to = access_of(call, copy, &copy->to), from = access_of(call, copy, &copy->from);
    engine_lock();
    bool to_settled = check_recorded(&to);
    bool from_settled = copy->is_memset || check_recorded(&from);
    engine_unlock();
    if (!to_settled)
        check_unrecorded(&to);
    if (!from_settled)
        check_unrecorded(&from);
    contents_before(call, copy, to.start);
    call->began = copy->is_memset ? 0 : clock_nanoseconds();
}

COLD static void explain_refusal(struct call *call, struct copy *copy, struct side *side)
{
    struct access access = access_of(call, copy, side);
    size_t room = side->foreign.start + side->foreign.size - access.start;
    if (side->foreign.size && access.size > room) {
        const struct block *block = blocks_live_at(access.start);
        report(&access, FINDING_OUT_OF_BOUNDS, block ? "overrun" : "unrecorded", block,
               DETAIL_NUMBER("excess", access.size - room));
    }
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
    return call->backend->progress ? call->backend->progress(call, copy)
                                   : copy_usual_progress(copy);
}

static int device_of(const struct call *call, const struct side *side)
{
    bool has_one = side->place.space == SPACE_DEVICE && side->place.device != NO_DEVICE;
    return has_one ? side->place.device : call->device;
}

/* A synchronous copy that involves another GPU comes between the work of all that take part. */
static bool fences_devices(const struct call *call, const struct copy *copy)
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

static void try_reading(const struct access *access)
{
    struct side *side = access->side;
    if (!side->is_readable && side_is_on_host(side) && !access->copy->is_memset &&
        !access->copy->is_deferred && !access->copy->is_replayed)
        side->is_readable = readable_by_trial(access->start, access->size);
}

static void count(struct call *call, struct copy *copy, struct transfer_end to,
                  struct transfer_end from)
{
    engine_note_use();
    if (copy->is_memset)
        engine.totals.memsets++;
    else
        traffic_count(call, copy, to.start, from.start, copy_bytes(copy));
    if (!copy->is_replayed)
        order_enqueue(call);
    transfers_note(call, copy, to, from);
}

HOT void copy_end(struct call *call, struct copy *copy, enum outcome outcome)
{
    size_t bytes = copy_bytes(copy);
    if (graph_takes(call, outcome))
        graph_record(call, (struct step){STEP_COPY, .copy = *copy});
    if (bytes == 0)
        return;
    struct access to = access_of(call, copy, &copy->to), from = access_of(call, copy, &copy->from);
    if (outcome == OUTCOME_REFUSED) {
        engine_lock();
        explain_refusal(call, copy, &copy->to);
        explain_refusal(call, copy, &copy->from);
        engine_unlock();
    }
    if (outcome != OUTCOME_DONE || call->captured)
        return;
    try_reading(&to);
    try_reading(&from);
    enum progress progress = progress_of(call, copy);
    if (progress == COPY_STAGED)
        stream_drained(call);
    engine_lock();
    bool fences = fences_devices(call, copy);
    count(call, copy, (struct transfer_end){to.start, to.size},
          (struct transfer_end){from.start, from.size});
    if (progress != COPY_OVER && (fences || progress == COPY_MAY_BE_OVER))
        order_assume_finished(call);
    engine_unlock();
    contents_after(call, copy, to.start, from.start);
    if (progress == COPY_OVER)
        wait_end(call, &(struct wait){WAIT_FOR_STREAM, .until = call->moment}, outcome);
}
