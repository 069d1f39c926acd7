/* The last checks, and the run records that are written at the end and in mid-run. */
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/base/tracking.h"
#include "core/base/tracking_state.h"
#include "core/checks/access/crashes.h"
#include "core/checks/access/tensor_zones.h"
#include "core/checks/inside/violations.h"
#include "core/checks/leaks/leaks.h"
#include "core/checks/waste/waste.h"
#include "core/events/events.h"
#include "core/events/host_memory.h"
#include "core/findings/findings.h"
#include "core/interface/kinds.h"
#include "core/interface/process.h"
#include "core/record/record.h"

static PER_PROCESS bool final_report_holds_lock;

/* Returns with the lock. False if that cannot be had, because its holder will never go on. */
static bool run_last_checks(const struct last_moment *moment)
{
    if (!core_lock_patiently())
        return false;
    violations_collect();
    host_memory_conclude_locked(moment->end);
    core_unlock();
    if (moment->crash)
        crashes_report(moment->crash, moment->open_call);
    leaks_search_at_end(moment);
    if (!core_lock_patiently())
        return false;
    tensor_zones_judge_locked();
    waste_judge();
    leaks_report(moment->end);
    return true;
}

void final_report_begin(const struct last_moment *moment)
{
    final_report_holds_lock = run_last_checks(moment);
    if (!final_report_holds_lock)
        tracking_gap("the process ended in the middle of spacesan's own work; leaks are unknown");
    tracking.stopped = true;
}

void final_report_end(void)
{
    if (final_report_holds_lock)
        core_unlock();
}

/* Advice follows from the counts so far, so in mid-run it is added only for the moment. */
static void begin_interim(void)
{
    violations_collect();
    findings_begin_provisional();
    waste_judge();
}

bool run_record_write(int file, const struct record_context *context)
{
    if (!context->ending.is_yet_to_come)
        return record_write(file, context);
    SCOPED_LOCK;
    begin_interim();
    bool is_written = record_write(file, context);
    findings_end_provisional();
    return is_written;
}

void run_summary_log(bool only_errors)
{
    record_log_summary(only_errors);
}

static uint64_t occurrences_in(const struct table *findings, enum finding_kind kind)
{
    uint64_t count = 0;
    TABLE_FOR_EACH(struct finding_row, row, findings) {
        if (finding_counts_as(&row->finding, kind))
            count += row->count;
    }
    return count;
}

uint64_t run_occurrences(enum finding_kind kind)
{
    SCOPED_LOCK;
    begin_interim();
    uint64_t count =
        occurrences_in(findings_table(), kind) + occurrences_in(findings_provisional(), kind);
    findings_end_provisional();
    return count;
}
