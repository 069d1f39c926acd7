/* A short list of pending copies, each with a hash of its source. */
#include "core/checks/access/pending_copies.h"

#include "core/base/compiler.h"
#include "core/base/hashes.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/checks/access/initialisation.h"
#include "core/checks/waste/duplicate_copies.h"
#include "core/findings/findings.h"
#include "core/host/address_space.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/model/activity.h"
#include "core/model/blocks.h"
#include "core/model/order.h"
#include "core/model/readable.h"

#include <sched.h>
#include <stdatomic.h>

enum { MOST_PENDING = 256 };

static PER_PROCESS struct transfer {
    struct work copy;
    uintptr_t start; /* on the host */
    size_t size;
    uintptr_t device_source; /* of a download */
    uint64_t hash;           /* of an upload's source */
    bool is_over;            /* a download that has yet to be compared with earlier ones */
} transfers[MOST_PENDING];
static PER_PROCESS size_t count;
static PER_PROCESS uint64_t last_writer;
static PER_PROCESS atomic_int readers; /* threads that hash a download without the lock */

static bool is_readable(const struct transfer *download)
{
    const struct block *block = blocks_live_at(download->start);
    return readable_by_promise(block, download->start, download->size) ||
           (block && block_kind(block) == BLOCK_REGISTERED &&
            readable_by_trial(download->start, download->size));
}

/* 0 if it cannot be read. Any memory but a pinned block may be closed or unmapped at any time. */
static uint64_t hash_source(uintptr_t start, size_t size)
{
    enum { PIECES = 16 };
    static char piece[HASH_SAMPLE_BYTES / PIECES];
    if (readable_by_promise(blocks_live_at(start), start, size))
        return hash_sample((const void *)start, size);
    size_t length = size < sizeof piece ? size : sizeof piece;
    size_t stride = size > HASH_SAMPLE_BYTES ? size / PIECES : length;
    uint64_t hash = 0;
    for (size_t at = 0; at < size; at += stride) {
        if (host_read(piece, start + (at < size - length ? at : size - length), length) != length)
            return 0;
        hash = 31 * hash + hash_whole(piece, length);
    }
    return hash;
}

static bool has_changed(const struct transfer *upload)
{
    uint64_t hash = hash_source(upload->start, upload->size);
    if (!hash || hash == upload->hash)
        return false;
    const struct block *block = blocks_live_at(upload->start);
    struct finding finding = finding_in_work(
        &upload->copy, block ? REASON_STREAM_RACE_CHANGED : REASON_STREAM_RACE_CHANGED_PAGEABLE,
        block);
    findings_add(&finding);
    return true;
}

static bool overlaps(const struct transfer *transfer, uintptr_t start, size_t size)
{
    return transfer->start < start + size && start < transfer->start + transfer->size;
}

static bool may_be_written(const struct block *block)
{
    if (!block)
        return !order_is_finished(last_writer);
    const struct activity *activity = block->activity;
    bool busy = !order_is_finished(last_writer) || block->exported ||
                !order_is_finished(activity->written_at);
    for (size_t i = 0; i < RECENT_LAUNCHES; i++)
        busy |= !order_is_finished(activity->launches[i].moment);
    return busy;
}

NOINLINE void pending_copies_watch_upload(const struct work *copy, const struct block *source,
                                          uintptr_t start, size_t size)
{
    pending_copies_drop_unsure();
    /* A staging buffer that is filled anew for each copy shows here, with no wait at all. */
    for (size_t i = count; i-- > 0;) {
        struct transfer *earlier = &transfers[i];
        if (!earlier->device_source && earlier->start == start &&
            (has_changed(earlier) || earlier->size <= size))
            *earlier = transfers[--count];
    }
    uint64_t hash = count < MOST_PENDING && !may_be_written(source) ? hash_source(start, size) : 0;
    if (hash)
        transfers[count++] = (struct transfer){*copy, start, size, 0, hash};
}

NOINLINE void pending_copies_watch_download(const struct work *copy, uintptr_t target,
                                            uintptr_t source, size_t size)
{
    if (count < MOST_PENDING)
        transfers[count++] = (struct transfer){*copy, target, size, source};
}

static void check(struct transfer *transfer)
{
    if (!transfer->device_source) {
        has_changed(transfer);
        return;
    }
    const struct block *source = blocks_live_at(transfer->device_source);
    if (!source || !is_readable(transfer))
        return;
    if (FEATURE_IS_ON(poison))
        initialisation_check_poison(&transfer->copy, source,
                                    transfer->device_source - source->range.start,
                                    (const void *)transfer->start, transfer->size);
    transfer->is_over = true;
}

void pending_copies_drop_unsure(void)
{
    for (size_t i = count; i-- > 0;)
        if (!transfers[i].is_over && order_may_be_finished(transfers[i].copy.moment))
            transfers[i] = transfers[--count];
}

bool pending_copies_check_finished(void)
{
    bool has_downloads = false;
    for (size_t i = 0; i < count; i++) {
        if (!transfers[i].is_over && order_is_finished(transfers[i].copy.moment))
            check(&transfers[i]);
        has_downloads |= transfers[i].is_over;
    }
    pending_copies_drop_unsure();
    return has_downloads;
}

static bool take_download(struct transfer *download)
{
    core_lock();
    size_t i = 0;
    while (i < count && !transfers[i].is_over)
        i++;
    bool found = i < count;
    if (found) {
        *download = transfers[i];
        transfers[i] = transfers[--count];
        readers++;
    }
    core_unlock();
    return found;
}

NOINLINE void pending_copies_compare_downloads_unlocked(void)
{
    for (struct transfer download; take_download(&download); readers--)
        duplicates_note_download(&download.copy, download.start, download.device_source,
                                 download.size);
}

void pending_copies_await_readers_unlocked(void)
{
    while (readers)
        sched_yield();
}

void pending_copies_forget(uintptr_t start, size_t size)
{
    for (size_t i = count; i-- > 0;)
        if (overlaps(&transfers[i], start, size))
            transfers[i] = transfers[--count];
}

void pending_copies_expect_writes(uint64_t moment)
{
    last_writer = moment;
    count = 0;
}
