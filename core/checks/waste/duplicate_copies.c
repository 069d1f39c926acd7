/* Remembers the last transfer at each host address and each device address, with its hashes. */
#include "core/checks/waste/duplicate_copies.h"

#include "core/base/compiler.h"
#include "core/base/hashes.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/table.h"
#include "core/checks/waste/waste.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/activity.h"
#include "core/model/blocks.h"
#include "core/model/order.h"
#include "core/stacks/scopes.h"

#include <stdlib.h>

enum { SLOTS = 1024, LARGE = 16 << 20, ALWAYS_CHECKED = 4, CHECKED_ONE_IN = 8 };

struct transfer {
    struct work work;
    uintptr_t host, device;
    size_t size;
    bool is_upload, is_pinned;
    int target;             /* as in struct copy, when that was last looked at */
    uint64_t serial;        /* of the device's block */
    uint64_t touches;       /* how often that had been written or given to a kernel */
    uint64_t sample, whole; /* hashes; the second is 0 if it was not taken */
    uint64_t repeats;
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

/* Without a wait that the copy would not make itself. */
static bool can_read_back(struct call *call, const struct copy *copy, bool is_idle)
{
    const struct backend *backend = call->backend;
    bool waits = !copy->is_async || copy->from.place.space == SPACE_HOST;
    return backend->device_ops &&
           (is_idle || (waits && (!backend->queries.synchronize ||
                                  backend->queries.synchronize(call, false))));
}

/* Uploading the same again is no waste if a kernel has changed the target, so that is read back. */
NOINLINE static void examine_target(struct call *call, struct copy *copy, uintptr_t to)
{
    core_lock();
    struct transfer last = *slot_of(by_device, to);
    const struct block *block = blocks_live_at(to);
    bool is_repeat = block && block->activity && last.is_upload && last.serial == block->serial &&
                     last.device == to && last.size == copy->extent.width;
    bool is_untouched = is_repeat && last.touches == touches_of(block) && !block->exported;
    bool is_idle = is_repeat && order_is_finished(block->activity->launches[0].moment) &&
                   order_is_finished(block->activity->written_at);
    struct device_span target = {to, last.size, copy->to.place,
                                 block ? block->ownership.context : 0};
    core_unlock();
    copy->target = is_untouched ? TARGET_INTACT : is_repeat ? last.target : TARGET_UNKNOWN;
    /* A loop does the same each time, so ever fewer of its turns are looked at. */
    if (!is_repeat || is_untouched || !last.repeats || last.repeats & (last.repeats - 1) ||
        !last.whole || !can_read_back(call, copy, is_idle))
        return;
    void *bytes = malloc(target.size);
    if (bytes && call->backend->device_ops->read(call, target, bytes))
        copy->target =
            hash_whole(bytes, target.size) == last.whole ? TARGET_INTACT : TARGET_CHANGED;
    free(bytes);
}

void duplicates_before_copy(struct call *call, struct copy *copy, uintptr_t to)
{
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
    const struct transfer *here = slot_of(by_host, now->host),
                          *there = slot_of(by_device, now->device);
    bool same_block = there->device == now->device && there->serial == now->serial;
    if (here->host == now->host && is_alike(here, now) && here->is_upload != now->is_upload) {
        /* Data that the host passes on to another GPU is no round trip. */
        const struct block *old = blocks_live_at(here->device), *new = blocks_live_at(now->device);
        if (now->is_upload ? !old || !new || block_place(old).device == block_place(new).device
                           : here->device == now->device)
            return *here;
    }
    if (same_block && is_alike(there, now) && there->is_upload == now->is_upload &&
        (now->is_upload || there->host == now->host))
        return *there;
    const struct block *old = blocks_live_at(here->device);
    if (here->host == now->host && is_alike(here, now) && here->is_upload && now->is_upload &&
        (!old || old->serial != here->serial))
        return *here;
    return (struct transfer){0};
}

/* A sample only screens. Large copies that keep matching are checked, and counted, one in eight. */
static uint64_t whole_hash(const struct transfer *now)
{
    bool is_due =
        now->size <= LARGE ||
        (now->repeats && (now->repeats <= ALWAYS_CHECKED || now->repeats % CHECKED_ONE_IN == 0));
    return is_due ? hash_whole((const void *)now->host, now->size) : 0;
}

static void judge(const struct transfer *now, const struct transfer *before)
{
    const struct block *block = blocks_live_at(now->device);
    struct wasted wasted = {now->work, 1, now->size, now->is_pinned};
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
    core_lock();
    const struct block *block = blocks_live_at(now->device);
    if (block) {
        now->serial = block->serial;
        now->touches = touches_of(block);
        *before = predecessor(now);
        now->repeats = before->size ? before->repeats + 1 : 0;
    }
    core_unlock();
    return block;
}

/* Hashing takes milliseconds, for which other threads must not be kept from the lock. */
NOINLINE static void note(struct transfer now)
{
    struct transfer before;
    now.sample = hash_sample((const void *)now.host, now.size);
    if (!compare_sample(&now, &before))
        return;
    now.whole = now.size <= HASH_SAMPLE_BYTES ? now.sample : whole_hash(&now);
    core_lock();
    if (now.whole && now.whole == before.whole && blocks_live_at(now.device))
        judge(&now, &before);
    else if (!now.whole)
        now.whole = before.whole;
    *slot_of(by_host, now.host) = *slot_of(by_device, now.device) = now;
    core_unlock();
}

void duplicates_after_copy(struct call *call, const struct copy *copy, uintptr_t to, uintptr_t from)
{
    if (!applies(call, copy) || (copy->is_async && copy->to.place.space == SPACE_PINNED))
        return;
    bool is_upload = side_is_on_host(&copy->from);
    if (!(is_upload ? copy->from : copy->to).is_readable)
        return;
    note((struct transfer){{call->stack, call->api},
                           is_upload ? from : to,
                           is_upload ? to : from,
                           copy->extent.width,
                           is_upload,
                           (is_upload ? copy->from : copy->to).place.space == SPACE_PINNED,
                           copy->target});
}

void duplicates_note_download(const struct work *copy, uintptr_t host, uintptr_t device,
                              size_t size)
{
    if (FEATURE_IS_ON(content_hashes) && size >= SMALLEST_WASTE)
        note((struct transfer){*copy, host, device, size, .is_pinned = true});
}
