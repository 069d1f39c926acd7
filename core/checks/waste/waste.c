/* Estimates what waste costs, and finds the advice that follows from counts. */
#include "core/checks/waste/waste.h"

#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/checks/waste/growth.h"
#include "core/findings/findings.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/model/activity.h"
#include "core/model/blocks.h"
#include "core/model/sites.h"
#include "core/model/traffic.h"

/* Round figures for a PCIe GPU. Measured times would include the wait for earlier kernels. */
enum { CALL_NANOSECONDS = 3000, PINNED_BYTES_A_NANOSECOND = 25, PAGEABLE_BYTES_A_NANOSECOND = 10 };

static struct finding advice(enum finding_reason reason, struct wasted wasted,
                             const struct block *block)
{
    struct finding finding = finding_in_work(&wasted.work, reason, block);
    finding.block.freed_api = NULL; /* where the block was freed has no bearing on advice */
    finding.times = wasted.count;
    finding.bytes = wasted.bytes;
    finding.nanoseconds =
        wasted.count * CALL_NANOSECONDS +
        wasted.bytes / (wasted.is_pinned ? PINNED_BYTES_A_NANOSECOND : PAGEABLE_BYTES_A_NANOSECOND);
    return finding;
}

void waste_report(enum finding_reason reason, struct wasted wasted, const struct block *block,
                  const struct work *earlier)
{
    ASSERT_LOCKED();
    struct finding finding = advice(reason, wasted, block);
    if (earlier)
        finding.earlier = *earlier;
    if (reason == REASON_UNUSED_ALLOCATION_BLOCK)
        finding.nanoseconds = wasted.count * CALL_NANOSECONDS;
    if (!block || !block->is_internal)
        findings_add(&finding);
}

static struct finding advice_on_traffic(enum finding_reason reason, const struct traffic *row,
                                        struct tally tally)
{
    struct finding finding = advice(
        reason, (struct wasted){{row->key.stack, row->key.api}, tally.count, tally.bytes}, NULL);
    finding.key.label = row->key.to_label ? row->key.to_label : row->key.from_label;
    return finding;
}

/* Blocking copies with no kernel between them are small-copies, whose remedy is the same. */
static bool is_sync_in_loop(const struct traffic *row)
{
    if (row->key.manner == MANNER_ASYNC)
        return row->waits.count > row->small.count / 2;
    return row->waits.count / 2 > row->small.count;
}

static void judge_traffic(const struct traffic *row)
{
    enum { FEWEST = 4 };
    if (row->waits.count >= FEWEST && is_sync_in_loop(row)) {
        struct finding finding = advice_on_traffic(REASON_SYNC_IN_LOOP_SITE, row, row->waits);
        finding.nanoseconds = row->waited_nanoseconds;
        findings_add(&finding);
    } else if (row->small.count >= FEWEST) {
        struct finding finding = advice_on_traffic(REASON_SMALL_COPIES_SITE, row, row->small);
        finding.nanoseconds = row->small.count * CALL_NANOSECONDS;
        findings_add(&finding);
    }
    if (row->pageable.count >= FEWEST) {
        struct finding finding =
            advice_on_traffic(REASON_PAGEABLE_ASYNC_COPY_SITE, row, row->pageable);
        finding.nanoseconds = row->pageable.bytes / PAGEABLE_BYTES_A_NANOSECOND -
                              row->pageable.bytes / PINNED_BYTES_A_NANOSECOND;
        finding_add_detail(&finding,
                           DETAIL_NUMBER("not_waited_for", row->pageable.count - row->waited_for));
        findings_add(&finding);
    }
}

/* Stream-ordered memory is exempt, because its pool is the remedy for churn. */
static void judge_site(const struct site *site)
{
    enum { FEWEST = 16 };
    enum allocation_kind kind = site->key.kind;
    uint64_t repeats = site->made - site->most_count;
    if (!site->usage || kind == BLOCK_POOLED || kind == RESOURCE_PHYSICAL || repeats < FEWEST)
        return;
    struct wasted wasted = {
        {site->key.stack, site->key.api}, repeats, site->made_bytes / site->made * repeats};
    struct finding finding = advice(REASON_ALLOCATION_CHURN_SITE, wasted, NULL);
    finding.key.label = site->last_label;
    /* A free takes about as long, but may also wait for kernels. */
    finding.nanoseconds = repeats * (CALL_NANOSECONDS + 2 * site->nanoseconds / site->made);
    findings_add(&finding);
}

void waste_judge(void)
{
    ASSERT_LOCKED();
    TABLE_FOR_EACH(struct traffic, row, traffic_table()) {
        judge_traffic(row);
    }
    TABLE_FOR_EACH(struct site, site, sites_all()) {
        judge_site(site);
    }
    growth_judge();
}
