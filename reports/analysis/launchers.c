/* A job is known by its launcher's id and by its size. */
#include "reports/analysis/launchers.h"

#include "reports/support/fail.h"
#include "reports/support/json.h"
#include "reports/support/number_sets.h"

#include <stdlib.h>

enum { LONGEST_RUN = 1 << 20 }; /* bounds the time that a damaged file can take */

void add_numbers_in(json_t *set, const char *text)
{
    for (char *end = NULL; *text >= '0' && *text <= '9'; text = end + (*end == ',')) {
        json_int_t first = strtoll(text, &end, 10);
        json_int_t last = *end == '-' ? strtoll(end + 1, &end, 10) : first;
        for (json_int_t i = 0; last >= first && i <= last - first && i < LONGEST_RUN; i++)
            number_set_add(set, first + i);
    }
}

static json_t *ranks_of(json_t *launchers, const char *id, json_int_t size)
{
    char *key = format("%lld %s", size, id);
    if (!has(launchers, key))
        json_object_set_new(launchers, key, json_pack("{sssI}", "id", id, "size", size));
    json_t *ranks = array_in(json_object_get(launchers, key), "ranks");
    free(key);
    return ranks;
}

void launchers_add(json_t *launchers, json_t *all_ranks, const json_t *report)
{
    const json_t *process = json_object_get(report, "process"),
                 *job = json_object_get(report, "job");
    if (!job && has(process, "rank")) {
        number_set_add(
            ranks_of(launchers, text_of(process, "job_id"), number_of(process, "job_size")),
            number_of(process, "rank"));
        number_set_add(all_ranks, number_of(process, "rank"));
    }
    add_numbers_in(all_ranks, text_of(job, "ranks"));
    FOR_EACH(row, json_object_get(job, "launchers")) {
        add_numbers_in(ranks_of(launchers, text_of(row, "id"), number_of(row, "size")),
                       text_of(row, "ranks"));
    }
}

json_t *launchers_describe(const json_t *launchers)
{
    json_t *rows = json_array(), *launcher = NULL;
    const char *key = NULL;
    json_object_foreach((json_t *)launchers, key, launcher) {
        json_t *row = json_copy(launcher);
        json_object_set_new(row, "ranks", number_set_text(json_object_get(launcher, "ranks")));
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *launchers_find_missing(const json_t *launchers, json_t *all_missing)
{
    json_t *sentences = json_array(), *launcher = NULL;
    const char *key = NULL;
    json_object_foreach((json_t *)launchers, key, launcher) {
        json_int_t size = number_of(launcher, "size");
        json_t *missing = number_set_complement(json_object_get(launcher, "ranks"), size);
        json_t *text = number_set_text(missing);
        bool is_one_of_many = json_object_size(launchers) > 1 && *text_of(launcher, "id");
        if (json_array_size(missing))
            append_text(sentences, "there is no report of %s %s, of %lld%s%s%s",
                        number_set_size(missing) > 1 ? "ranks" : "rank", string_of(text), size,
                        is_one_of_many ? " in job " : "",
                        is_one_of_many ? text_of(launcher, "id") : "",
                        json_object_size(launchers) > 1 ? "; the files are of different jobs" : "");
        add_numbers_in(all_missing, string_of(text));
        json_decref(text);
        json_decref(missing);
    }
    return sentences;
}
