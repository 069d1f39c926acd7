/*
 * An upload's source is hashed when the copy is queued, and again when the host learns that the
 * copy is over. If the hashes differ, the program wrote to the buffer too early. That holds only if
 * the host could not have known of the end before, and if no work on the GPU wrote to the buffer. A
 * copy for which either is in doubt is dropped from the list.
 */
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
#include "core/interface/counters.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/model/activity.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/innermost.h"
#include "core/model/order.h"
#include "core/model/readable.h"
#include "core/queries/host_bytes.h"

#include <stdatomic.h>

enum { MOST_PENDING = 256 };

static PER_PROCESS struct pending_copy {
    struct work copy;
    uintptr_t start; /* on the host */
    size_t size;
    uintptr_t device_source; /* of a download; 0 for an upload */
    uint64_t hash;           /* of an upload's source */
    bool is_over;            /* a download that has yet to be compared with earlier ones */
} copies[MOST_PENDING];
static PER_PROCESS size_t count;
static PER_PROCESS moment_t last_writer; /* of work that may write to any host memory */
static PER_PROCESS atomic_int readers;   /* threads that hash a download without the lock */

static bool is_readable(const struct pending_copy *download)
{
    const struct block *block = blocks_live_at(download->start);
    return readable_by_promise(block, download->start, download->size) ||
           (block && allocation_kind_has(block_kind(block), TRAIT_BORROWED) &&
            readable_by_trial(download->start, download->size));
}

/*
 * 0 if the source cannot be read. Any memory but a pinned block may be unmapped at any time, so it
 * is sampled through host_read, which does not fault.
 */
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

/* Returns whether the source has changed. */
static bool report_if_changed(const struct pending_copy *upload)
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

/* Whether unfinished work may write to a source in this block, or in pageable memory for NULL. */
static bool may_be_written(const struct block *block)
{
    if (!order_is_finished(last_writer))
        return true;
    return block && (block->exported || !order_is_finished(block->activity->written_at) ||
                     !activity_launches_are_finished(block->activity));
}

NOINLINE void pending_copies_watch_upload(const struct work *copy, const struct block *source,
                                          uintptr_t start, size_t size)
{
    ASSERT_LOCKED();
    pending_copies_drop_unsure();
    /* A staging buffer that is filled anew for each copy shows here, with no wait at all. */
    for (size_t i = count; i-- > 0;) {
        struct pending_copy *earlier = &copies[i];
        if (!earlier->device_source && earlier->start == start &&
            (report_if_changed(earlier) || earlier->size <= size))
            *earlier = copies[--count];
    }
    uint64_t hash = count < MOST_PENDING && !may_be_written(source) ? hash_source(start, size) : 0;
    if (hash)
        copies[count++] =
            (struct pending_copy){.copy = *copy, .start = start, .size = size, .hash = hash};
}

NOINLINE void pending_copies_watch_download(const struct work *copy, uintptr_t target,
                                            uintptr_t source, size_t size)
{
    ASSERT_LOCKED();
    if (count < MOST_PENDING)
        copies[count++] = (struct pending_copy){
            .copy = *copy, .start = target, .size = size, .device_source = source};
}

static void check(struct pending_copy *pending)
{
    if (!pending->device_source) {
        report_if_changed(pending);
        return;
    }
    const struct block *source = allocation_at(pending->device_source);
    if (!source || !is_readable(pending))
        return;
    if (FEATURE_IS_ON(poison))
        initialisation_check_poison(&pending->copy, source,
                                    pending->device_source - source->range.start,
                                    (const void *)pending->start, pending->size);
    pending->is_over = true;
}

void pending_copies_drop_unsure(void)
{
    ASSERT_LOCKED();
    for (size_t i = count; i-- > 0;)
        if (!copies[i].is_over && order_may_be_finished(copies[i].copy.moment))
            copies[i] = copies[--count];
}

bool pending_copies_check_finished(void)
{
    ASSERT_LOCKED();
    bool has_downloads = false;
    for (size_t i = 0; i < count; i++) {
        if (!copies[i].is_over && order_is_finished(copies[i].copy.moment))
            check(&copies[i]);
        has_downloads |= copies[i].is_over;
    }
    pending_copies_drop_unsure();
    return has_downloads;
}

/* Takes a finished download off the list, and counts the thread among the readers. */
static bool take_download(struct pending_copy *download)
{
    SCOPED_LOCK;
    for (size_t i = 0; i < count; i++) {
        if (copies[i].is_over) {
            *download = copies[i];
            copies[i] = copies[--count];
            readers++;
            return true;
        }
    }
    return false;
}

NOINLINE void pending_copies_compare_downloads_unlocked(void)
{
    for (struct pending_copy download; take_download(&download); readers--)
        duplicates_note_download(&download.copy, download.start, download.device_source,
                                 download.size);
}

void pending_copies_await_readers_unlocked(void)
{
    yield_until_zero(&readers);
}

void pending_copies_forget(uintptr_t start, size_t size)
{
    ASSERT_LOCKED();
    for (size_t i = count; i-- > 0;)
        if (spans_overlap((struct span){copies[i].start, copies[i].start + copies[i].size},
                          (struct span){start, start + size}))
            copies[i] = copies[--count];
}

void pending_copies_forget_early_unlocked(uintptr_t start, size_t size)
{
    if (!FEATURE_IS_ON(pending_copies))
        return;
    SCOPED_LOCK;
    pending_copies_forget(start, size);
}

void pending_copies_expect_writes(moment_t moment)
{
    ASSERT_LOCKED();
    last_writer = moment;
    count = 0;
}
