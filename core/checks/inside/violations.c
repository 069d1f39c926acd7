/*
 * Each channel has a ring of violations. A kernel's thread takes the next number, fills in that
 * entry, and writes the number last. The host reads on while the next entry has the number that it
 * expects, so it never waits. A violation names its launch's record, which has the rest.
 *
 * Most violations are findings as they stand. Three kinds are not:
 *
 *  - A stray access, outside guessed bounds, is bad only if its launch has also been inside them.
 *    The kernel may find that out before or after, so strays are kept for a while.
 *  - A doubtful access was to memory that spacesan does not know. It is kept too, and is reported
 *    only if the kernel then faults.
 *  - Poison that was read may be the program's own data, if the memory has writers that spacesan
 *    does not see.
 */
#include "core/checks/inside/violations.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/tracking.h"
#include "core/checks/access/initialisation.h"
#include "core/checks/inside/channels.h"
#include "core/checks/inside/inside_findings.h"
#include "core/checks/inside/launch_records.h"
#include "core/interface/call.h"
#include "core/interface/checked_kernels.h"
#include "core/interface/counters.h"
#include "core/model/block.h"
#include "core/model/innermost.h"
#include "core/model/order.h"
#include "core/queries/breadcrumbs.h"

#include <stdatomic.h>

enum { MOST_WAITING = 1024 };

/* The latest violations of one kind, for which the verdict may yet come. */
struct waiting {
    struct violation items[MOST_WAITING];
    size_t next;
};
static PER_PROCESS struct waiting strays, doubts;

static void keep(struct waiting *waiting, const struct violation *violation)
{
    waiting->items[waiting->next++ % MOST_WAITING] = *violation;
}

/* Says whether there was any to report. */
static bool report_strays(const struct launch_record *record)
{
    bool has_any = false;
    for (struct violation *stray = strays.items; stray < strays.items + MOST_WAITING; stray++) {
        if (stray->launch == record->number && stray->tag & record->two_blocks) {
            inside_report_outside(record, stray);
            stray->launch = 0;
            has_any = true;
        }
    }
    return has_any;
}

/* The stray has been logged before, unless a harmless one at its site has taken its place. */
static void judge_two_blocks(struct launch_record *record, uint32_t tracked)
{
    bool is_news = tracked & ~record->two_blocks;
    record->two_blocks |= tracked;
    if (is_news && !report_strays(record))
        tracking_gap("a kernel reached two allocations through one pointer, but its line was lost");
}

/*
 * A kernel logs both kinds of poison. Two words are needed if unseen writers may have been anywhere
 * in the allocation, and otherwise one.
 */
static void judge_poison(const struct launch_record *record, const struct violation *violation)
{
    struct pointee pointee = inside_pointee_at(record, violation->address);
    const struct block *now = allocation_at(violation->address);
    if (record->is_of_graph && now) /* each replay finds other contents */
        pointee.writes = initialisation_unseen_writes(now);
    struct unseen_writes writes = pointee.writes;
    bool may_be_data =
        violation->address < writes.end && violation->address + violation->width > writes.start;
    if (pointee.site && !may_be_data &&
        writes.may_be_anywhere == (violation->kind == VIOLATION_MORE_POISON))
        inside_report_poison(record, violation, &pointee);
}

static void judge(const struct violation *violation)
{
    struct launch_record *record = launch_record_find(violation->launch);
    if (!record || !record->kernel ||
        (violation->kind != VIOLATION_TWO_BLOCKS &&
         violation->site >= record->kernel->site_count)) {
        tracking_gap("a kernel reported an access so late that its launch had been forgotten");
        return;
    }
    switch (violation->kind) {
    case VIOLATION_STRAY:
        keep(&strays, violation);
        if (record->two_blocks)
            report_strays(record);
        break;
    case VIOLATION_TWO_BLOCKS:
        judge_two_blocks(record, 1U << (BOUNDS_TRACK_SHIFT + violation->site % MOST_TRACKED));
        break;
    case VIOLATION_DOUBTFUL:
        if (!record->kernel->allocates)
            keep(&doubts, violation);
        break;
    case VIOLATION_POISON:
    case VIOLATION_MORE_POISON:
        judge_poison(record, violation);
        break;
    case VIOLATION_UNWRITTEN_SHARED:
    case VIOLATION_RACE:
        inside_report_shadow(record, violation);
        break;
    default:
        inside_report_outside(record, violation);
    }
}

static bool has_arrived(const struct violation_log *log, uint32_t number)
{
    const struct violation *entry = &log->entries[(number - 1) % LOG_ENTRIES];
    return atomic_load((const _Atomic uint32_t *)&entry->number) == number;
}

void violations_collect(void)
{
    ASSERT_LOCKED();
    for (struct channel *channel = channels_first(); channel; channel = channel->next) {
        struct violation_log *log = &channel->memory->log;
        while (has_arrived(log, log->consumed + 1)) {
            struct violation violation = log->entries[log->consumed % LOG_ENTRIES];
            atomic_store((_Atomic uint32_t *)&log->consumed, log->consumed + 1);
            judge(&violation);
        }
        if (log->has_overflowed)
            tracking_gap("kernels reported over 8192 accesses between two calls, "
                         "and some were lost");
    }
}

/* A thread that died while it wrote its entry has left a hole before the later ones. */
static void collect_past_holes(void)
{
    for (struct channel *channel = channels_first(); channel; channel = channel->next) {
        struct violation_log *log = &channel->memory->log;
        for (uint32_t number = log->consumed + 1, end = number + LOG_ENTRIES; number != end;
             number++) {
            if (has_arrived(log, number)) {
                judge(&log->entries[(number - 1) % LOG_ENTRIES]);
                log->consumed = number;
            }
        }
    }
}

bool violations_explain_fault(const struct call *call)
{
    ASSERT_LOCKED();
    collect_past_holes();
    for (size_t age = 1; call->fault_is_access && age <= MOST_WAITING && age <= doubts.next;
         age++) {
        const struct violation *doubt = &doubts.items[(doubts.next - age) % MOST_WAITING];
        const struct launch_record *record = launch_record_find(doubt->launch);
        moment_t moment = record ? launch_record_work(record).moment : 0;
        if (moment && !order_is_finished(moment) && !breadcrumb_was_reached(moment)) {
            inside_report_outside(record, doubt);
            return true;
        }
    }
    return false;
}
