/* Threads, signals, and the reports in the middle and at the end of the process. */
#include "core/interface/process.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/base/tracking.h"
#include "core/checks/access/crashes.h"
#include "core/checks/access/faults.h"
#include "core/checks/access/host_access.h"
#include "core/checks/leaks/leaks.h"
#include "core/checks/leaks/roots.h"
#include "core/checks/waste/waste.h"
#include "core/events/events.h"
#include "core/findings/findings.h"
#include "core/host/address_space.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/record/record.h"
#include "core/stacks/unwinder.h"
#include "core/strict/sweeps.h"

static PER_PROCESS bool final_report_holds_lock;

void thread_started(uintptr_t routine)
{
    thread_start_routine = routine;
}

void thread_signal_stack_set(uintptr_t start, size_t size)
{
    thread_signal_stack = (struct span){start, start + size};
}

bool backend_has_last_work(const struct backend *backend)
{
    return sweep_has_work(backend);
}

void backend_do_last_work(struct call *call)
{
    sweep_all(call, 0);
}

void process_exiting(bool main_has_returned)
{
    leaks_search_before_exit(main_has_returned);
}

void process_aborting(void)
{
    faults_explain_abort();
}

bool host_fault_concerns_core(uintptr_t address)
{
    return host_access_is_forbidden(address);
}

bool host_faulted(struct host_fault fault)
{
    return host_access_faulted(fault);
}

bool thread_stack_passes(uintptr_t first, uintptr_t last)
{
    uintptr_t frames[MOST_FRAMES];
    size_t depth = unwinder_trace(frames, LENGTH(frames));
    for (size_t i = 0; i < depth; i++)
        if (frames[i] >= first && frames[i] <= last)
            return true;
    return false;
}

/* Returns with the lock. False if that cannot be had, because its holder will never go on. */
static bool run_last_checks(const struct last_moment *moment)
{
    if (!core_lock_patiently())
        return false;
    core_unlock();
    if (moment->crash)
        crashes_report(moment->crash, moment->open_call);
    leaks_search_at_end(moment->end, moment->context);
    if (!core_lock_patiently())
        return false;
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

static enum finding_kind wanted;

static bool wants(const struct finding *finding)
{
    enum severity severity = finding->key.severity;
    if (wanted < ANY_ALARM)
        return finding->key.kind == wanted;
    return !finding->key.is_expected &&
           (severity == SEVERITY_ERROR || (wanted == ANY_ALARM && (severity == SEVERITY_WARNING ||
                                                                   severity == SEVERITY_SUSPECT)));
}

/* Advice follows from the counts so far, so in mid-run it is added only for the moment. */
static void begin_interim(void)
{
    findings_begin_provisional();
    waste_judge();
}

bool run_record_write(int file, const struct record_context *context)
{
    if (!context->ending.is_yet_to_come)
        return record_write(file, context);
    SCOPED_LOCK;
    struct record_context filtered = *context;
    if (context->only) {
        wanted = *context->only;
        filtered.wants = wants;
    }
    begin_interim();
    bool is_written = record_write(file, &filtered);
    findings_end_provisional();
    return is_written;
}

void run_summary_log(bool only_errors)
{
    record_log_summary(only_errors);
}

static uint64_t occurrences_in(const struct table *findings)
{
    uint64_t count = 0;
    TABLE_FOR_EACH(struct finding_row, row, findings) {
        count += wants(&row->finding) ? row->count : 0;
    }
    return count;
}

uint64_t run_occurrences(enum finding_kind kind)
{
    SCOPED_LOCK;
    wanted = kind;
    begin_interim();
    uint64_t count = occurrences_in(findings_table()) + occurrences_in(findings_provisional());
    findings_end_provisional();
    return count;
}
