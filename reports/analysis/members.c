/* Processes that have the same rank are one member. */
#include "reports/analysis/members.h"

#include "reports/support/fail.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 80, MOST_NAMES = 3 };

/* Without the program's folder, which only makes names long and alike. */
static const char *short_command(struct storage *storage, const char *command)
{
    const char *slash = *command == '\'' ? NULL : memrchr(command, '/', strcspn(command, " "));
    const char *name = slash ? slash + 1 : command;
    return storage_format(storage, "%.*s%s", LONGEST_NAME, name,
                          strlen(name) > LONGEST_NAME ? "..." : "");
}

const char *member_name(struct storage *storage, const struct process *process)
{
    if (process->rank.is_set)
        return storage_format(storage, "rank %lld", process->rank.value);
    const char *command = process->command ? process->command : process->program;
    if (!*or_empty(command))
        return storage_format(storage, "process %lld", process->pid);
    return storage_format(storage, "%s%s%s", or_empty(process->test),
                          *or_empty(process->test) ? ": " : "", short_command(storage, command));
}

static long long peak_of(const struct report *report, enum space space)
{
    long long peak = 0;
    FOR_EACH(usage, report->memory) {
        if (usage->place.space == space)
            peak = larger_of(peak, usage->peak);
    }
    return peak;
}

static struct job_member member_of(const struct report *report)
{
    const struct process *process = &report->process;
    struct job_member member = {.name = member_name(report->storage, process),
                                .host = process->host,
                                .rank = process->rank,
                                .pid = {!process->rank.is_set, process->pid},
                                .signal = process->signal,
                                .device_peak = peak_of(report, SPACE_DEVICE),
                                .managed_peak = peak_of(report, SPACE_MANAGED),
                                .pinned_peak = peak_of(report, SPACE_PINNED),
                                .copied = report_copied_bytes(report)};
    if (process->status.value)
        member.status = process->status;
    return member;
}

static void add_member(struct storage *storage, struct members *members, struct job_member part)
{
    char *key = part.rank.is_set
                    ? format("%lld", part.rank.value)
                    : format("%s %lld %s", or_empty(part.host), part.pid.value, part.name);
    size_t at = index_enter(&members->index, key);
    if (at == members->list.count) {
        part.name = storage_text(storage, part.name);
        part.host = storage_text(storage, part.host);
        APPEND(storage, members->list, part);
        return;
    }
    struct job_member *sum = &members->list.items[at];
    sum->device_peak = larger_of(sum->device_peak, part.device_peak);
    sum->managed_peak = larger_of(sum->managed_peak, part.managed_peak);
    sum->pinned_peak = larger_of(sum->pinned_peak, part.pinned_peak);
    sum->copied = sum_of(sum->copied, part.copied);
    sum->status = sum->status.is_set ? sum->status : part.status;
    sum->signal = sum->signal.is_set ? sum->signal : part.signal;
}

void members_add(struct storage *storage, struct members *members, const struct report *report)
{
    struct job_members listed = report->job ? report->job->members : (struct job_members){0};
    if (!listed.count || !(listed.items->rank.is_set || listed.items->pid.is_set)) {
        add_member(storage, members, member_of(report));
        return;
    }
    FOR_EACH(member, listed) {
        add_member(storage, members, *member);
    }
}

static int by_number(const void *first, const void *second)
{
    const struct job_member *a = first, *b = second;
    if (a->rank.is_set != b->rank.is_set)
        return a->rank.is_set ? -1 : 1;
    return a->rank.is_set ? ascending(a->rank.value, b->rank.value)
                          : ascending(a->pid.value, b->pid.value);
}

/* Forked workers all have their parent's command. */
static void tell_namesakes_apart(struct storage *storage, struct job_members members)
{
    struct index names = {0};
    FOR_EACH(member, members) {
        if (!index_add(&names, format("%s", member->name)))
            member->name =
                storage_format(storage, "%s (process %lld)", member->name, member->pid.value);
    }
    index_clear(&names);
}

struct job_members members_end(struct storage *storage, struct members *members)
{
    index_clear(&members->index);
    SORT(members->list, by_number);
    tell_namesakes_apart(storage, members->list);
    return members->list;
}

struct texts members_names(struct storage *storage, struct job_members members,
                           struct number_set pids)
{
    struct texts names = {0};
    FOR_EACH(run, pids) {
        for (long long i = 0; i <= run->last - run->first && names.count < MOST_NAMES; i++) {
            struct job_member key = {.pid = optional_of(run->first + i)};
            const struct job_member *member =
                members.count ? bsearch(&key, members.items, members.count, sizeof key, by_number)
                              : NULL;
            APPEND(storage, names,
                   member ? member->name : storage_format(storage, "process %lld", key.pid.value));
        }
    }
    return names;
}
