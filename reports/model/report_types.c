/* One table for each struct. Its rows are in the order in which JSON has them. */
#include "reports/model/report_types.h"

#include "reports/model/changes.h"

static const char *name_of_space(int space)
{
    return space < SPACE_COUNT ? space_name(space) : NULL;
}

static const char *name_of_kind(int kind)
{
    return kind < FINDING_KIND_COUNT ? finding_kind_name(kind) : NULL;
}

static const char *name_of_severity(int severity)
{
    return severity_name(severity);
}

static const char *name_of_mode(int mode)
{
    return report_mode_name(mode);
}

static const char *name_of_manner(int manner)
{
    return traffic_manner_name(manner);
}

static const char *name_of_language(int language)
{
    static const char *const names[FRAME_LANGUAGES] = {NULL, "python", "pragma"};
    return names[language];
}

static void look_up_names(void *value)
{
    struct finding *finding = value;
    finding->kind = finding_kind_named(finding->kind_name);
    finding->reason = finding_reason_named(finding->kind, or_empty(finding->reason_name));
}

static const struct type space_type = {CHOICE(name_of_space, SPACE_COUNT + 1)};
static const struct type kind_type = {CHOICE(name_of_kind, FINDING_KIND_COUNT + 1)};
static const struct type severity_type = {CHOICE(name_of_severity, SEVERITY_NOTE + 1)};
const struct type any_severity_type = {CHOICE(name_of_severity, SEVERITY_COUNT)};
static const struct type mode_type = {CHOICE(name_of_mode, REPORT_WITHOUT_MODE + 1)};
static const struct type manner_type = {CHOICE(name_of_manner, TRAFFIC_ANY_MANNER + 1)};
static const struct type language_type = {CHOICE(name_of_language, FRAME_LANGUAGES)};

/* clang-format off */
const struct type frame_type = {STRUCT(frame,
    FIELD(frame, function),
    FIELD(frame, file),
    FIELD(frame, line),
    FIELD(frame, column),
    TYPED("language", frame, language, &language_type),
    FIELD(frame, via),
    FIELD(frame, inlined),
    FIELD(frame, scope),
    FIELD(frame, overloaded),
    FIELD(frame, module),
    FIELD(frame, path),
    FIELD(frame, offset),
    FIELD(frame, source_hash))};

static const struct type call_site_type = {STRUCT(call_site,
    TYPED("stack", call_site, stack, LIST_OF(frame_type), ALWAYS),
    FIELD(call_site, range),
    FIELD(call_site, call))};

static const struct type holder_type = {STRUCT(holder,
    FIELD(holder, bytes),
    FIELD(holder, label),
    TYPED(NULL, holder, site, &call_site_type),
    FIELD(holder, owner),
    FIELD(holder, pool),
    FIELD(holder, grew_pool))};

static const struct type owner_share_type = {STRUCT(owner_share,
    FIELD(owner_share, owner, REQUIRED),
    FIELD(owner_share, bytes),
    FIELD(owner_share, at_exit))};

static const struct type timeline_line_type = {STRUCT(timeline_line,
    TYPED(NULL, timeline_line, holder, &holder_type),
    FIELD(timeline_line, held))};

static const struct type timeline_type = {STRUCT(timeline,
    FIELD(timeline, step_milliseconds),
    FIELD(timeline, bytes),
    TYPED("lines", timeline, lines, LIST_OF(timeline_line_type)))};

const struct type pool_usage_type = {STRUCT(pool_usage,
    FIELD(pool_usage, name, REQUIRED),
    FIELD(pool_usage, allocations),
    FIELD(pool_usage, frees),
    FIELD(pool_usage, peak),
    FIELD(pool_usage, at_exit),
    FIELD(pool_usage, peak_reserved),
    FIELD(pool_usage, reserved),
    TYPED("timeline", pool_usage, timeline, POINTER_TO(timeline_type)))};

const struct type usage_type = {STRUCT(usage,
    TYPED("space", usage, place.space, &space_type, REQUIRED),
    KEYED("device", usage, place.device),
    FIELD(usage, peak),
    FIELD(usage, at_exit),
    TYPED("timeline", usage, timeline, POINTER_TO(timeline_type)),
    TYPED("owners", usage, owners, LIST_OF(owner_share_type)),
    TYPED("pools", usage, pools, LIST_OF(pool_usage_type)),
    TYPED("peak_holders", usage, peak_holders, LIST_OF(holder_type), ALWAYS),
    TYPED("peak_stacks", usage, peak_stacks, LIST_OF(holder_type)),
    TYPED("live_sites", usage, live_sites, LIST_OF(holder_type)))};

const struct type traffic_type = {STRUCT(traffic,
    TYPED("from", traffic, from.space, &space_type, REQUIRED),
    KEYED("from_device", traffic, from.device),
    TYPED("to", traffic, to.space, &space_type, REQUIRED),
    KEYED("to_device", traffic, to.device),
    FIELD(traffic, copies),
    FIELD(traffic, bytes),
    FIELD(traffic, from_label),
    FIELD(traffic, to_label),
    TYPED("manner", traffic, manner, &manner_type),
    FIELD(traffic, nanoseconds),
    FIELD(traffic, sizes))};

const struct type traffic_site_type = {STRUCT(traffic_site,
    TYPED(NULL, traffic_site, traffic, &traffic_type),
    TYPED(NULL, traffic_site, site, &call_site_type))};

static const struct type subject_type = {STRUCT(subject,
    FIELD(subject, type, REQUIRED),
    FIELD(subject, space_alias),
    FIELD(subject, pool),
    TYPED("space", subject, place.space, &space_type),
    KEYED("device", subject, place.device),
    FIELD(subject, address),
    FIELD(subject, size),
    FIELD(subject, stream),
    FIELD(subject, thread),
    FIELD(subject, milliseconds))};

static const struct type candidate_type = {STRUCT(candidate,
    FIELD(candidate, kernel),
    TYPED("stack", candidate, stack, LIST_OF(frame_type), ALWAYS),
    FIELD(candidate, call))};

#define ROLE(role, key, title) {key, ROLE_##role * sizeof(struct stack), LIST_OF(frame_type)},
static const struct type stacks_type = {SHAPE_STRUCT, .fields = (const struct field[]){STACK_ROLES(ROLE) {0}}};
#undef ROLE

#define ROLE(role, key, title) {key, ROLE_##role * sizeof(const char *), &text_type},
static const struct type calls_type = {SHAPE_STRUCT, .fields = (const struct field[]){STACK_ROLES(ROLE) {0}}};
#undef ROLE

const struct type finding_type = {.after_reading = look_up_names, STRUCT(finding,
    KEYED("kind", finding, kind_name, REQUIRED),
    TYPED("severity", finding, severity, &severity_type),
    KEYED("reason", finding, reason_name),
    FIELD(finding, count),
    FIELD(finding, bytes),
    FIELD(finding, label),
    FIELD(finding, kernel),
    FIELD(finding, range),
    FIELD(finding, nanoseconds),
    FIELD(finding, expected),
    TYPED("candidates", finding, candidates, LIST_OF(candidate_type)),
    TYPED("subject", finding, subject, POINTER_TO(subject_type)),
    FIELD(finding, details),
    FIELD(finding, global),
    TYPED("holders", finding, holders, LIST_OF(holder_type)),
    TYPED("stacks", finding, stacks, &stacks_type),
    FIELD(finding, stack_cut_at),
    FIELD(finding, owner),
    FIELD(finding, library),
    TYPED("calls", finding, calls, &calls_type),
    TYPED("may_be", finding, may_be, &kind_type),
    FIELD(finding, message),
    FIELD(finding, explanation),
    FIELD(finding, ranks),
    FIELD(finding, pids),
    FIELD(finding, processes),
    TYPED("folded", finding, folded, LIST_OF(frame_type), INTERNAL),
    TYPED(NULL, finding, unknown_fields, &unknown_type))};

static const struct type process_type = {STRUCT(process,
    FIELD(process, pid),
    FIELD(process, program),
    FIELD(process, host),
    FIELD(process, rank),
    FIELD(process, job_id),
    FIELD(process, job_size),
    FIELD(process, running),
    FIELD(process, signal),
    FIELD(process, status),
    FIELD(process, command),
    FIELD(process, test),
    FIELD(process, directory),
    FIELD(process, began),
    FIELD(process, ended))};

static const struct type totals_type = {STRUCT(totals,
    FIELD(totals, allocations),
    FIELD(totals, frees),
    FIELD(totals, copies),
    FIELD(totals, memsets),
    FIELD(totals, launches),
    FIELD(totals, launches_checked),
    FIELD(totals, resources))};

static const struct type strict_counts_type = {STRUCT(strict_counts,
    FIELD(strict_counts, guarded),
    FIELD(strict_counts, zoned),
    FIELD(strict_counts, plain))};

static const struct type unchecked_kernel_type = {STRUCT(unchecked_kernel,
    FIELD(unchecked_kernel, kernel, REQUIRED),
    FIELD(unchecked_kernel, reason, REQUIRED),
    FIELD(unchecked_kernel, launches))};

static const struct type summary_type = {STRUCT(summary,
    KEYED("errors", summary, counts[SEVERITY_ERROR]),
    KEYED("warnings", summary, counts[SEVERITY_WARNING]),
    KEYED("advice", summary, counts[SEVERITY_ADVICE]),
    KEYED("notes", summary, counts[SEVERITY_NOTE]),
    FIELD(summary, leaked_bytes),
    FIELD(summary, leaked_blocks))};

static const struct type verdict_type = {STRUCT(verdict,
    FIELD(verdict, passed, REQUIRED),
    FIELD(verdict, reasons, ALWAYS))};

static const struct type suppression_type = {STRUCT(suppression,
    FIELD(suppression, kind, REQUIRED),
    FIELD(suppression, pattern, REQUIRED),
    FIELD(suppression, count),
    FIELD(suppression, bytes))};

static const struct type launcher_type = {STRUCT(launcher,
    FIELD(launcher, id, ALWAYS),
    FIELD(launcher, size),
    FIELD(launcher, ranks))};

static const struct type spread_type = {STRUCT(spread,
    FIELD(spread, name, REQUIRED),
    FIELD(spread, minimum),
    FIELD(spread, median),
    FIELD(spread, maximum),
    FIELD(spread, outlier))};

static const struct type job_member_type = {STRUCT(job_member,
    FIELD(job_member, name, REQUIRED),
    FIELD(job_member, rank),
    FIELD(job_member, pid),
    FIELD(job_member, host),
    FIELD(job_member, status),
    FIELD(job_member, signal),
    FIELD(job_member, device_peak),
    FIELD(job_member, managed_peak),
    FIELD(job_member, pinned_peak),
    FIELD(job_member, copied))};

static const struct type job_type = {STRUCT(job,
    FIELD(job, crashes),
    FIELD(job, processes),
    FIELD(job, ranks),
    TYPED("launchers", job, launchers, LIST_OF(launcher_type)),
    FIELD(job, missing_ranks),
    TYPED("spread", job, spread, LIST_OF(spread_type)),
    TYPED("members", job, members, LIST_OF(job_member_type)))};

const struct type report_type = {STRUCT(report,
    FIELD(report, schema),
    FIELD(report, version),
    FIELD(report, complete, ALWAYS),
    TYPED("process", report, process, &process_type),
    FIELD(report, notices, ALWAYS),
    TYPED("totals", report, totals, &totals_type),
    TYPED("verdict", report, verdict, POINTER_TO(verdict_type)),
    TYPED("summary", report, summary, &summary_type),
    TYPED("findings", report, findings, LIST_OF(finding_type), REQUIRED),
    TYPED("memory", report, memory, LIST_OF(usage_type), ALWAYS),
    TYPED("traffic", report, traffic[TRAFFIC_BY_SPACE], LIST_OF(traffic_type), ALWAYS),
    TYPED("job", report, job, POINTER_TO(job_type)),
    FIELD(report, failures),
    TYPED("mode", report, mode, &mode_type),
    FIELD(report, checks),
    TYPED("strict", report, strict, POINTER_TO(strict_counts_type)),
    TYPED("unchecked_kernels", report, unchecked_kernels, LIST_OF(unchecked_kernel_type)),
    TYPED("traffic_by_device", report, traffic[TRAFFIC_BY_DEVICE], LIST_OF(traffic_type)),
    TYPED("traffic_by_label", report, traffic[TRAFFIC_BY_LABEL], LIST_OF(traffic_type)),
    TYPED("prefetches", report, traffic[TRAFFIC_OF_PREFETCHES], LIST_OF(traffic_type)),
    TYPED("messages", report, traffic[TRAFFIC_OF_MESSAGES], LIST_OF(traffic_type)),
    TYPED("traffic_sites", report, traffic_sites, LIST_OF(traffic_site_type)),
    TYPED("suppressions", report, suppressions, LIST_OF(suppression_type)),
    TYPED(NULL, report, unknown_fields, &unknown_type))};

static const struct type changed_figure_type = {STRUCT(changed_figure,
    FIELD(changed_figure, old),
    FIELD(changed_figure, new),
    FIELD(changed_figure, name))};

static const struct type grown_site_type = {STRUCT(grown_site,
    FIELD(grown_site, old),
    FIELD(grown_site, new),
    TYPED(NULL, grown_site, holder, &holder_type))};

const struct type changes_type = {STRUCT(changes,
    FIELD(changes, regressions, ALWAYS),
    TYPED("new", changes, new, LIST_OF(finding_type), ALWAYS),
    TYPED("worse", changes, worse, LIST_OF(finding_type), ALWAYS),
    TYPED("fixed", changes, fixed, LIST_OF(finding_type), ALWAYS),
    TYPED("unchecked", changes, unchecked, LIST_OF(finding_type), ALWAYS),
    TYPED("figures", changes, figures, LIST_OF(changed_figure_type), ALWAYS),
    TYPED("grown", changes, grown, LIST_OF(grown_site_type), ALWAYS))};
/* clang-format on */

struct report *report_copy(const struct report *report)
{
    struct storage *storage = storage_new();
    struct report *copy = storage_copy(storage, report, sizeof *report);
    copy->storage = storage;
    type_relocate(storage, &report_type, copy);
    return copy;
}
