/*
 * Remembers the last transfer at each host address and at each device address, with hashes of its
 * bytes. A transfer with the same bytes as its predecessor is a duplicate if it goes the same way,
 * and a round trip if it goes back. A cheap hash of a sample finds the predecessor, and a hash of
 * all bytes confirms it. A repeated upload is no waste if a kernel has changed the target in
 * between, so the target of such an upload is read back now and then.
 */
#include "core/checks/waste/duplicate_copies.h"

#include "core/base/compiler.h"
#include "core/base/hashes.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/rounding.h"
#include "core/base/table.h"
#include "core/checks/waste/waste.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/counters.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/activity.h"
#include "core/model/block.h"
#include "core/model/innermost.h"
#include "core/model/order.h"
#include "core/stacks/scopes.h"

#include <stdlib.h>

enum { SLOTS = 1024, LARGE = 16 << 20 };

struct transfer {
    struct work work;
    uintptr_t host, device;
    size_t size;
    bool is_upload, is_pinned;
    int target;             /* struct copy's member of that name, as last determined */
    serial_t serial;        /* of the device's block */
    uint64_t touches;       /* how often that block had been written or passed to a kernel */
    uint64_t sample, whole; /* hashes; the second is 0 if it was not taken */
    uint64_t repeats;       /* how many predecessors it has in a row */
};

static struct transfer by_host[SLOTS], by_device[SLOTS];

static struct transfer *slot_of(struct transfer *slots, uintptr_t address)
{
    return &slots[table_hash(&address, sizeof address) % SLOTS];
}

static uint64_t touches_of(const struct block *block)
{
    return block->activity ? block->activity->launch_count + block->activity->write_count : 0;
}

static bool applies(const struct call *call, const struct copy *copy)
{
    return FEATURE_IS_ON(content_hashes) && !call->captured && !copy->is_memset &&
           !copy->is_replayed && !copy->is_deferred && copy->extent.width >= SMALLEST_WASTE &&
           copy->extent.height == 1 && copy->extent.depth == 1 && copy->to.stated != STATED_ARRAY &&
           copy->from.stated != STATED_ARRAY &&
           side_is_on_host(&copy->to) != side_is_on_host(&copy->from) && !scope_is_dispatching();
}

/* Whether the target can be read without a wait that the copy would not cause anyway. May wait. */
static bool can_read_back(struct call *call, const struct copy *copy, bool is_idle)
{
    const struct backend *backend = call->backend;
    bool waits = !copy->is_async || copy->from.place.space == SPACE_HOST;
    return backend->device_ops &&
           (is_idle || (waits && (!backend->queries.synchronize ||
                                  backend->queries.synchronize(call, false))));
}

/* What is known of the memory that an upload is about to overwrite. */
struct target_state {
    struct transfer last;
    uintptr_t context;
    bool is_repeat;    /* the last transfer was an upload to the same range */
    bool is_untouched; /* and nothing has used the block since */
    bool is_idle;      /* all work on the block is known to be over */
};

static struct target_state target_state_of(uintptr_t to, size_t size)
{
    SCOPED_LOCK;
    const struct transfer *last = slot_of(by_device, to);
    const struct block *block = allocation_at(to);
    if (!block || !block->activity || !last->is_upload || last->serial != block->serial ||
        last->device != to || last->size != size)
        return (struct target_state){.is_repeat = false};
    return (struct target_state){
        .last = *last,
        .context = block->ownership.context,
        .is_repeat = true,
        .is_untouched = last->touches == touches_of(block) && !block->exported,
        .is_idle = order_is_finished(block->activity->launches[0].moment) &&
                   order_is_finished(block->activity->written_at)};
}

/* Sets copy->target, which says whether the target still holds the bytes of the last upload. */
NOINLINE static void examine_target(struct call *call, struct copy *copy, uintptr_t to)
{
    struct target_state state = target_state_of(to, copy->extent.width);
    const struct transfer *last = &state.last;
    copy->target = state.is_untouched ? TARGET_INTACT
                   : state.is_repeat  ? last->target
                                      : TARGET_UNKNOWN;
    /* A loop does the same in each turn, so the target is read only after 1, 2, 4 ... repeats. */
    bool is_due = is_power_of_two(last->repeats);
    if (!state.is_repeat || state.is_untouched || !is_due || !last->whole ||
        !can_read_back(call, copy, state.is_idle))
        return;
    struct device_span target = {
        .start = to, .size = last->size, .place = copy->to.place, .context = state.context};
    void *bytes = malloc(target.size);
    if (bytes && call->backend->device_ops->read(call, target, bytes))
        copy->target =
            hash_whole(bytes, target.size) == last->whole ? TARGET_INTACT : TARGET_CHANGED;
    free(bytes);
}

void duplicates_before_copy(struct call *call, struct copy *copy, uintptr_t to)
{
    ASSERT_UNLOCKED();
    if (applies(call, copy) && !side_is_on_host(&copy->to))
        examine_target(call, copy, to);
}

static bool is_alike(const struct transfer *a, const struct transfer *b)
{
    return a->size == b->size && a->sample == b->sample;
}

/* The transfer that this one may undo or repeat. Equal contents elsewhere mean nothing. */
static struct transfer predecessor(const struct transfer *now)
{
    const struct transfer *at_host = slot_of(by_host, now->host),
                          *at_device = slot_of(by_device, now->device);
    bool same_block = at_device->device == now->device && at_device->serial == now->serial;
    if (at_host->host == now->host && is_alike(at_host, now) &&
        at_host->is_upload != now->is_upload) {
        /* Data that the host passes on to another GPU is no round trip. */
        const struct block *old = allocation_at(at_host->device), *new = allocation_at(now->device);
        if (now->is_upload ? !old || !new || block_place(old).device == block_place(new).device
                           : at_host->device == now->device)
            return *at_host;
    }
    if (same_block && is_alike(at_device, now) && at_device->is_upload == now->is_upload &&
        (now->is_upload || at_device->host == now->host))
        return *at_device;
    /* The same bytes may be uploaded to a fresh block, after the last one was freed. */
    const struct block *old = allocation_at(at_host->device);
    if (at_host->host == now->host && is_alike(at_host, now) && at_host->is_upload &&
        now->is_upload && (!old || old->serial != at_host->serial))
        return *at_host;
    return (struct transfer){0};
}

/* The hash of all bytes, or 0. A large copy gets one only at its 1st, 2nd, 4th ... repeat. */
static uint64_t whole_hash(const struct transfer *now)
{
    bool is_due = now->size <= LARGE || is_power_of_two(now->repeats);
    return is_due ? hash_whole((const void *)now->host, now->size) : 0;
}

static void judge(const struct transfer *now, const struct transfer *before)
{
    const struct block *block = allocation_at(now->device);
    /* A large copy also stands for those since the last whole hash, whose samples all matched. */
    uint64_t count =
        now->size > LARGE && now->is_upload == before->is_upload ? now->repeats / 2 : 1;
    struct wasted wasted = {
        .work = now->work, .count = count, .bytes = count * now->size, .is_pinned = now->is_pinned};
    if (now->is_upload != before->is_upload)
        waste_report(now->is_upload ? REASON_ROUND_TRIP_UPLOAD : REASON_ROUND_TRIP_DOWNLOAD, wasted,
                     block, &before->work);
    else if (!now->is_upload)
        waste_report(REASON_DUPLICATE_COPY_DOWNLOAD, wasted, block, NULL);
    else if (now->serial != before->serial)
        waste_report(REASON_DUPLICATE_COPY_FRESH_BLOCK, wasted, block, NULL);
    else if (now->target != TARGET_CHANGED && (now->target == TARGET_INTACT || now->repeats > 1))
        waste_report(now->target == TARGET_INTACT ? REASON_DUPLICATE_COPY_UPLOAD
                                                  : REASON_DUPLICATE_COPY_UNVERIFIED,
                     wasted, block, NULL);
}

/* Finds what the transfer may repeat. False if its block has gone. */
static bool compare_sample(struct transfer *now, struct transfer *before)
{
    SCOPED_LOCK;
    const struct block *block = allocation_at(now->device);
    if (!block)
        return false;
    now->serial = block->serial;
    now->touches = touches_of(block);
    *before = predecessor(now);
    now->repeats = before->size ? before->repeats + 1 : 0;
    return true;
}

/* Hashing can take milliseconds, so it is done without the lock. */
NOINLINE static void note(struct transfer now)
{
    struct transfer before;
    now.sample = hash_sample((const void *)now.host, now.size);
    if (!compare_sample(&now, &before))
        return;
    now.whole = now.size <= HASH_SAMPLE_BYTES ? now.sample : whole_hash(&now);
    SCOPED_LOCK;
    if (now.whole && now.whole == before.whole && allocation_at(now.device))
        judge(&now, &before);
    else if (!now.whole)
        now.whole = before.whole;
    *slot_of(by_host, now.host) = *slot_of(by_device, now.device) = now;
}

void duplicates_after_copy(struct call *call, const struct copy *copy, uintptr_t to, uintptr_t from)
{
    ASSERT_UNLOCKED();
    if (!applies(call, copy) || (copy->is_async && copy->to.place.space == SPACE_PINNED))
        return;
    bool is_upload = side_is_on_host(&copy->from);
    const struct side *host = is_upload ? &copy->from : &copy->to;
    if (host->is_readable)
        note((struct transfer){.work = {call->stack, call->api},
                               .host = is_upload ? from : to,
                               .device = is_upload ? to : from,
                               .size = copy->extent.width,
                               .is_upload = is_upload,
                               .is_pinned = host->place.space == SPACE_PINNED,
                               .target = copy->target});
}

void duplicates_note_download(const struct work *copy, uintptr_t host, uintptr_t device,
                              size_t size)
{
    ASSERT_UNLOCKED();
    if (FEATURE_IS_ON(content_hashes) && size >= SMALLEST_WASTE)
        note((struct transfer){
            .work = *copy, .host = host, .device = device, .size = size, .is_pinned = true});
}
