/* The minimum, median and maximum of each figure, and who lies farthest out. */
#include "reports/analysis/spread.h"

#include "reports/analysis/tables.h"
#include "reports/support/fail.h"
#include "reports/support/json.h"

#include <stddef.h>

enum { MOST_LISTED = 256, FIGURES = 4 };
static const char *const spaces[] = {"device", "managed", "pinned"};
static const char *const names[FIGURES] = {"peak of device", "peak of managed", "peak of pinned",
                                           "copied"};

struct member member_of(const json_t *report)
{
    const json_t *process = json_object_get(report, "process");
    struct member member = {number_of(process, has(process, "rank") ? "rank" : "pid"),
                            has(process, "rank"), .copied = tables_copied_bytes(report)};
    FOR_EACH(usage, json_object_get(report, "memory")) {
        for (int i = 0; i < FIGURES - 1; i++)
            if (field_is(usage, "space", spaces[i]) && number_of(usage, "peak") > member.peaks[i])
                member.peaks[i] = number_of(usage, "peak");
    }
    return member;
}

/* Past the last figure comes the id. */
static json_int_t figure(const struct member *member, int index)
{
    return index < FIGURES - 1 ? member->peaks[index]
           : index < FIGURES   ? member->copied
                               : member->id;
}

static int by_figure(const void *first, const void *second, void *index)
{
    json_int_t a = figure(first, *(int *)index), b = figure(second, *(int *)index);
    return (a > b) - (a < b);
}

static json_t *name_of(const struct member *member)
{
    return json_sprintf("%s %lld", member->is_rank ? "rank" : "process", member->id);
}

void spread_describe(json_t *job, struct member *members, size_t count)
{
    for (int index = 0; count && index <= FIGURES; index++) {
        qsort_r(members, count, sizeof *members, by_figure, &index);
        const struct member *least = members, *most = &members[count - 1];
        json_int_t minimum = figure(least, index),
                   median = figure(&members[(count - 1) / 2], index), maximum = figure(most, index);
        if (index == FIGURES || !maximum)
            continue;
        json_t *row = json_pack("{sssIsIsI}", "name", names[index], "minimum", minimum, "median",
                                median, "maximum", maximum);
        if (minimum != maximum)
            json_object_set_new(row, "outlier",
                                name_of(maximum - median >= median - minimum ? most : least));
        json_array_append_new(array_in(job, "spread"), row);
    }
    for (size_t i = 0; i < count && count <= MOST_LISTED; i++)
        json_array_append_new(array_in(job, "members"),
                              json_pack("{sosIsI}", "name", name_of(&members[i]), "device_peak",
                                        members[i].peaks[0], "copied", members[i].copied));
}
