/* Makes and frees reports, and works out what follows from their fields. */
#include "reports/model/report.h"

#include "reports/support/fail.h"

struct report *report_new(struct storage *storage)
{
    struct report *report = storage_allocate(storage, 1, sizeof *report);
    *report = (struct report){.storage = storage,
                              .schema = REPORT_SCHEMA,
                              .version = VERSION,
                              .complete = true,
                              .mode = REPORT_WITHOUT_MODE};
    return report;
}

void report_free(struct report *report)
{
    storage_free(report->storage);
}

void report_add_gap(struct report *report, const char *text)
{
    report->complete = false;
    texts_add_once(report->storage, &report->notices, text);
}

bool report_has_passed(const struct report *report)
{
    return report->verdict && report->verdict->passed;
}

long long report_copied_bytes(const struct report *report)
{
    long long bytes = 0;
    FOR_EACH(row, report->traffic[TRAFFIC_BY_SPACE]) {
        bytes = sum_of(bytes, row->bytes);
    }
    return bytes;
}

long long report_processes(const struct report *report)
{
    return report->job ? report->job->processes : 1;
}

bool process_has_failed(const struct process *process)
{
    return process->status.value || process->signal.value;
}

long long report_failures(const struct report *report)
{
    return report->failures.is_set ? report->failures.value : process_has_failed(&report->process);
}

const char *report_mode_name(enum report_mode mode)
{
    static const char *const names[] = {"watch", "strict", "deep", NULL};
    return names[mode];
}

void report_add_suppression(struct report *report, struct index *index, struct suppression row)
{
    size_t at = index_enter(index, format("%s:%s", row.kind, row.pattern));
    if (at == report->suppressions.count)
        APPEND(report->storage, report->suppressions,
               (struct suppression){.kind = storage_text(report->storage, row.kind),
                                    .pattern = storage_text(report->storage, row.pattern)});
    struct suppression *sum = &report->suppressions.items[at];
    sum->count = sum_of(sum->count, row.count);
    sum->bytes = sum_of(sum->bytes, row.bytes);
}

void report_add_unchecked(struct report *report, struct index *index, struct unchecked_kernel row)
{
    struct unchecked_kernels *rows = &report->unchecked_kernels;
    size_t at = index_enter(index, format("%s %s", row.reason, row.kernel));
    if (at == rows->count)
        APPEND(report->storage, *rows,
               (struct unchecked_kernel){storage_text(report->storage, row.kernel),
                                         storage_text(report->storage, row.reason)});
    rows->items[at].launches = sum_of(rows->items[at].launches, row.launches);
}
