/* A short list of pending copies, each with a hash of its source. */
#include "core/transit.h"

#include "core/contents.h"
#include "core/engine.h"
#include "core/hashes.h"
#include "core/initialisation.h"
#include "core/options.h"
#include "core/order.h"

enum { MOST_PENDING = 256 };

static PER_PROCESS struct transfer {
    struct work copy;
    uintptr_t start; /* on the host */
    size_t size;
    uintptr_t device_source; /* of a download */
    uint64_t hash;
} transfers[MOST_PENDING];
static PER_PROCESS size_t count;
static PER_PROCESS uint64_t last_writer;

static bool is_readable(const struct transfer *transfer)
{
    const struct block *block = blocks_live_at(transfer->start);
    return block && transfer->size <= range_end(&block->range) - transfer->start;
}

static bool has_changed(const struct transfer *upload)
{
    if (hash_sample((const void *)upload->start, upload->size) == upload->hash)
        return false;
    struct finding finding = finding_in_work(&upload->copy, FINDING_STREAM_RACE, "changed",
                                             blocks_live_at(upload->start));
    finding.key.severity = SEVERITY_SUSPECT;
    finding.proof = PROOF_GIVEN | PROOF_VOID_IN_VENDOR_CALL;
    findings_add(&finding);
    return true;
}

static bool overlaps(const struct transfer *transfer, uintptr_t start, size_t size)
{
    return transfer->start < start + size && start < transfer->start + transfer->size;
}

static bool may_be_written(const struct block *block)
{
    const struct activity *activity = block->activity;
    bool busy = !order_is_finished(last_writer) || block->exported ||
                !order_is_finished(activity->written_at);
    for (size_t i = 0; i < RECENT_LAUNCHES; i++)
        busy |= !order_is_finished(activity->launches[i].moment);
    return busy;
}

APART void transit_watch_upload(const struct work *copy, const struct block *source,
                                uintptr_t start, size_t size)
{
    transit_drop_unsure();
    /* A staging buffer that is filled anew for each copy shows here, with no wait at all. */
    for (size_t i = count; i-- > 0;) {
        struct transfer *earlier = &transfers[i];
        if (!earlier->device_source && earlier->start == start && is_readable(earlier) &&
            (has_changed(earlier) || earlier->size <= size))
            *earlier = transfers[--count];
    }
    if (count < MOST_PENDING && !may_be_written(source))
        transfers[count++] =
            (struct transfer){*copy, start, size, 0, hash_sample((const void *)start, size)};
}

APART void transit_watch_download(const struct work *copy, uintptr_t target, uintptr_t source,
                                  size_t size)
{
    if (count < MOST_PENDING)
        transfers[count++] = (struct transfer){*copy, target, size, source};
}

static void check(const struct transfer *transfer)
{
    const struct block *source = blocks_live_at(transfer->device_source);
    if (!transfer->device_source)
        has_changed(transfer);
    if (source && PART_IS_ON(poison))
        initialisation_check_poison(&transfer->copy, source,
                                    transfer->device_source - source->range.start,
                                    (const void *)transfer->start, transfer->size);
    if (source)
        contents_note_download(&transfer->copy, transfer->start, transfer->device_source,
                               transfer->size);
}

void transit_drop_unsure(void)
{
    for (size_t i = count; i-- > 0;)
        if (order_may_be_finished(transfers[i].copy.moment))
            transfers[i] = transfers[--count];
}

void transit_check_finished(void)
{
    for (size_t i = 0; i < count; i++)
        if (order_is_finished(transfers[i].copy.moment) && is_readable(&transfers[i]))
            check(&transfers[i]);
    transit_drop_unsure();
}

void transit_forget(uintptr_t start, size_t size)
{
    for (size_t i = count; i-- > 0;)
        if (overlaps(&transfers[i], start, size))
            transfers[i] = transfers[--count];
}

void transit_expect_writes(uint64_t moment)
{
    last_writer = moment;
    count = 0;
}
