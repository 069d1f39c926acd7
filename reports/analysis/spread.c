/* The minimum, median and maximum of each figure, and who lies farthest out. */
#include "reports/analysis/spread.h"

#include <stdlib.h>

enum { MOST_LISTED = 256 };

static const struct {
    const char *name;
    enum space space; /* whose peak it is */
} figures[FIGURES] = {
    [FIGURE_DEVICE_PEAK] = {"peak of device", SPACE_DEVICE},
    [FIGURE_MANAGED_PEAK] = {"peak of managed", SPACE_MANAGED},
    [FIGURE_PINNED_PEAK] = {"peak of pinned", SPACE_PINNED},
    [FIGURE_COPIED] = {"copied", SPACE_COUNT},
};

struct member member_of(const struct report *report)
{
    const struct process *process = &report->process;
    struct member member = {.id = process->rank.is_set ? process->rank.value : process->pid,
                            .is_rank = process->rank.is_set,
                            .figures[FIGURE_COPIED] = report_copied_bytes(report)};
    FOR_EACH(usage, report->memory) {
        for (enum figure figure = 0; figure < FIGURES; figure++)
            if (usage->place.space == figures[figure].space && usage->peak > member.figures[figure])
                member.figures[figure] = usage->peak;
    }
    return member;
}

const char *member_name(struct storage *storage, const struct member *member)
{
    return storage_format(storage, "%s %lld", member->is_rank ? "rank" : "process", member->id);
}

static int by_figure(const void *first, const void *second, void *figure)
{
    const struct member *a = first, *b = second;
    return -descending(a->figures[*(enum figure *)figure], b->figures[*(enum figure *)figure]);
}

static int by_id(const void *first, const void *second)
{
    const struct member *a = first, *b = second;
    return -descending(a->id, b->id);
}

static struct spread spread_of(struct storage *storage, struct members members, enum figure figure)
{
    qsort_r(members.items, members.count, sizeof *members.items, by_figure, &figure);
    const struct member *least = members.items, *most = &members.items[members.count - 1];
    struct spread spread = {.name = figures[figure].name,
                            .minimum = least->figures[figure],
                            .median = members.items[(members.count - 1) / 2].figures[figure],
                            .maximum = most->figures[figure]};
    bool is_most_farther = spread.maximum - spread.median >= spread.median - spread.minimum;
    if (spread.minimum != spread.maximum)
        spread.outlier = member_name(storage, is_most_farther ? most : least);
    return spread;
}

void spread_describe(struct storage *storage, struct job *job, struct members members)
{
    for (enum figure figure = 0; members.count && figure < FIGURES; figure++) {
        struct spread spread = spread_of(storage, members, figure);
        if (spread.maximum)
            APPEND(storage, job->spread, spread);
    }
    if (members.count > MOST_LISTED)
        return;
    SORT(members, by_id);
    FOR_EACH(member, members) {
        APPEND(storage, job->members,
               (struct job_member){member_name(storage, member),
                                   member->figures[FIGURE_DEVICE_PEAK],
                                   member->figures[FIGURE_COPIED]});
    }
}
